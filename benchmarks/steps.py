"""Time the full-size networks' training step and forward pass, beside the peers' where their program is given.

    python -m benchmarks.steps [MODEL ...] [--peers-folder DIR [--peers-program peers.py --peers-python PYTHON]]

A step is neighbour search, forward pass, loss, backward pass and Adam. Each model runs on a synthetic batch and,
with the peers' folder, on the real batch that it holds. The ratios compare the two sides on the real batch.
"""

import argparse
import gc
import statistics
import sys

import torch

from benchmarks.peers import Row, describe, markdown, median_ms, peer_parser, run_peers, write_json
from benchmarks.products import count_products, peak_flops
from benchmarks.step_workloads import Workload, real_workload, synthetic_workload
from pointrank.models import build_model
from pointrank.models.runtime import pick_device
from pointrank.networks import NETWORKS
from pointrank.training.trainer import Trainer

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


def measure(name: str, workload: Workload, device: torch.device, peak: float) -> Row:
    """Our side, for one model and one batch."""
    torch.manual_seed(0)
    network, batch = build_model(name, workload.spec), workload.batch.packed().to(device)

    def trainer(steps: int) -> Trainer:
        return Trainer(network, workload.spec, device, steps=steps)

    flops = count_products(lambda: trainer(1).train(batch, 1e-3))
    if device.type == "cuda":
        gc.collect()  # a trainer and its graphs refer to each other
        torch.cuda.reset_peak_memory_stats()  # before the capture, which is when a graph takes its memory
    timed = trainer(sys.maxsize)
    row: Row = {"model": name, "train_ms": median_ms(lambda: timed.train(batch, 1e-3), device)}
    if device.type == "cuda":
        row["peak_mib"] = torch.cuda.max_memory_allocated() / 2**20
    row["forward_ms"] = median_ms(lambda: timed.evaluate(batch), device)
    row["peak_share"] = flops / (row["train_ms"] / 1e3) / peak
    return row | {"parameters": sum(value.numel() for value in network.parameters()), "gflop": flops / 1e9}


def compare(ours: Row, name: str, options: argparse.Namespace) -> Row:
    """The peer's figures at its faster precision, and the ratios."""
    timed = [result for result in run_peers(name, options) if "train_ms" in result]
    peer = min(timed, key=lambda result: result["train_ms"]) | {"forward_ms": min(row["forward_ms"] for row in timed)}
    row = {f"peer_{key}": value for key, value in peer.items() if key != "name"}
    row |= {f"{work}_ratio": peer[f"{work}_ms"] / ours[f"{work}_ms"] for work in ("train", "forward")}
    return row | ({"memory_share": ours["peak_mib"] / peer["peak_mib"]} if "peak_mib" in ours else {})


def main(arguments: list[str] | None = None) -> None:
    parser = peer_parser(__doc__)
    parser.add_argument("models", nargs="*", default=list(NETWORKS)[:6], help="by default, the six that have peers")
    options = parser.parse_args(arguments)
    if options.peers_program and not options.peers_folder:
        parser.error("--peers-program needs --peers-folder")

    device = pick_device()
    peak = peak_flops(device)
    rows: list[Row] = []
    for name in options.models:
        print(f"Timing {name}", file=sys.stderr)
        if options.peers_folder:
            row = measure(name, real_workload(name, device, options.peers_folder / "workloads.npz"), device, peak)
            rows.append({"batch": "real"} | row | (compare(row, name, options) if options.peers_program else {}))
        rows.append({"batch": "synthetic"} | measure(name, synthetic_workload(name, device), device, peak))

    print(f"{describe(device)}; matrix-product peak {peak / 1e9:,.0f} GFLOP/s\n\n{markdown(rows, COLUMNS)}")
    if ratios := [row["train_ratio"] for row in rows if "train_ratio" in row]:
        print(f"\nGeometric mean of the step ratios: {statistics.geometric_mean(ratios):.1f}x")
    report = {"hardware": describe(device), "torch": torch.__version__, "peak_gflops": peak / 1e9, "rows": rows}
    write_json(report, options.json)


if __name__ == "__main__":
    main()
