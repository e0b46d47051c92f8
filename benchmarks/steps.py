"""Time the full-size networks' training step and forward pass, beside the peers' where their program is given.

    python -m benchmarks.steps [MODEL ...] [--peers-folder DIR [--peers-program peers.py --peers-python PYTHON]]

A step is neighbour search, forward pass, loss, backward pass and Adam. Each model runs on a synthetic batch and,
with the peers' folder, on the real batch that it holds. The ratios compare the two sides on the real batch.
"""

import argparse
import gc
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from benchmarks.products import count_products, peak_flops
from benchmarks.step_workloads import Workload, real_workload, synthetic_workload
from pointrank.models import build_model
from pointrank.models.registry import NETWORKS
from pointrank.models.runtime import pick_device
from pointrank.training.step import Stepper

Row = dict[str, Any]

SAME_ALLOCATOR = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(2**31 - 1)}
"""What `pick_device` sets in this process, for the peers' process."""
COLUMNS = {
    "model": ("Model", "{}"),
    "batch": ("Batch", "{}"),
    "train_ms": ("Step, ms", "{:,.1f}"),
    "peer_train_ms": ("Peer's step, ms", "{:,.1f}"),
    "train_ratio": ("Step ratio", "{:.1f}x"),
    "forward_ms": ("Forward, ms", "{:,.1f}"),
    "peer_forward_ms": ("Peer's forward, ms", "{:,.1f}"),
    "forward_ratio": ("Forward ratio", "{:.1f}x"),
    "peak_mib": ("Peak, MiB", "{:,.0f}"),
    "peer_peak_mib": ("Peer's peak, MiB", "{:,.0f}"),
    "memory_share": ("Share of peer's memory", "{:.0%}"),
    "peak_share": ("Share of product peak", "{:.0%}"),
}


def median_ms(call: Callable[[], object], device: torch.device) -> float:
    """After a warm-up, as the peers do it: of 15 calls on a GPU, and of 3 on a CPU."""
    warm_up, repeats = (3, 15) if device.type == "cuda" else (1, 3)
    times = []
    for _ in range(warm_up + repeats):
        start = time.perf_counter()
        call()
        torch.get_device_module(device).synchronize()
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times[warm_up:])


def measure(name: str, workload: Workload, device: torch.device, peak: float) -> Row:
    """Our side, for one model and one batch."""
    torch.manual_seed(0)
    network, batch = build_model(name, workload.spec), workload.batch.to(device)

    def stepper(steps: int) -> Stepper:
        return Stepper(network, workload.spec, device, class_weights=None, smoothing=0, weight_decay=0, steps=steps)

    flops = count_products(lambda: stepper(1).train(batch, 1e-3))
    if device.type == "cuda":
        gc.collect()  # a stepper and its graphs refer to each other
        torch.cuda.reset_peak_memory_stats()  # before the capture, which is when a graph takes its memory
    timed = stepper(sys.maxsize)
    row: Row = {"train_ms": median_ms(lambda: timed.train(batch, 1e-3), device)}
    if device.type == "cuda":
        row["peak_mib"] = torch.cuda.max_memory_allocated() / 2**20
    row["forward_ms"] = median_ms(lambda: timed.evaluate(batch), device)
    row["peak_share"] = flops / (row["train_ms"] / 1e3) / peak
    return row | {"parameters": sum(value.numel() for value in network.parameters()), "gflop": flops / 1e9}


def measure_peer(name: str, python: str, program: Path, folder: Path) -> Row:
    """The peer's figures at its faster precision."""
    environment = os.environ | SAME_ALLOCATOR | {"OMP_NUM_THREADS": str(torch.get_num_threads())}
    command = [python, str(program), "time", str(folder), name]
    output = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout
    results = [json.loads(line) for line in output.splitlines() if line.startswith("{")]
    timed = [result for result in results if "train_ms" in result]
    best = min(timed, key=lambda result: result["train_ms"])
    best["forward_ms"] = min(result["forward_ms"] for result in timed)
    return {f"peer_{key}": value for key, value in best.items() if key != "name"}


def with_ratios(row: Row) -> Row:
    ratios = {f"{work}_ratio": row[f"peer_{work}_ms"] / row[f"{work}_ms"] for work in ("train", "forward")}
    return row | ratios | ({"memory_share": row["peak_mib"] / row["peer_peak_mib"]} if "peak_mib" in row else {})


def markdown(rows: list[Row]) -> str:
    columns = {key: column for key, column in COLUMNS.items() if any(key in row for row in rows)}
    lines = [[title for title, _ in columns.values()], ["---"] * len(columns)]
    lines += [[form.format(row[key]) if key in row else "" for key, (_, form) in columns.items()] for row in rows]
    table = "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
    if ratios := [row["train_ratio"] for row in rows if "train_ratio" in row]:
        table += f"\n\nGeometric mean of the step ratios: {statistics.geometric_mean(ratios):.1f}x"
    return table


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", nargs="*", default=list(NETWORKS), help="all six by default")
    parser.add_argument("--peers-folder", type=Path, help="where the peers are built; it holds workloads.npz")
    parser.add_argument("--peers-program", type=Path, help="the peers' peers.py")
    parser.add_argument("--peers-python", default=sys.executable, help="the interpreter that runs it")
    parser.add_argument("--json", type=Path, help="write the JSON to this file, instead of after the table")
    options = parser.parse_args(arguments)
    if options.peers_program and not options.peers_folder:
        parser.error("--peers-program needs --peers-folder")

    device = pick_device()
    peak, rows = peak_flops(lambda call: median_ms(call, device), device), []
    for name in options.models:
        print(f"Timing {name}", file=sys.stderr)
        if options.peers_folder:
            workload = real_workload(name, device, options.peers_folder / "workloads.npz")
            row = {"model": name, "batch": "real"} | measure(name, workload, device, peak)
            if options.peers_program:
                torch.cuda.empty_cache()
                row = with_ratios(
                    row | measure_peer(name, options.peers_python, options.peers_program, options.peers_folder)
                )
            rows.append(row)
        rows.append(
            {"model": name, "batch": "synthetic"} | measure(name, synthetic_workload(name, device), device, peak)
        )

    hardware = torch.cuda.get_device_name() if device.type == "cuda" else f"CPU, {torch.get_num_threads()} threads"
    print(f"{hardware}; matrix-product peak {peak / 1e9:,.0f} GFLOP/s\n\n{markdown(rows)}\n")
    report = json.dumps({"hardware": hardware, "torch": torch.__version__, "peak_gflops": peak / 1e9, "rows": rows})
    if options.json:
        options.json.write_text(report, encoding="utf-8")
    else:
        print(report)


if __name__ == "__main__":
    main()
