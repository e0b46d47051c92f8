"""What the side-by-side benchmarks share: their options, the call to the peers' program, timing and tables."""

import argparse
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

Row = dict[str, Any]

SAME_ALLOCATOR = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(2**31 - 1)}
"""What `pick_device` sets in this process, for the peers' process."""


def peer_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--peers-folder", type=Path, help="where the peers are built; it holds workloads.npz")
    parser.add_argument("--peers-program", type=Path, help="the peers' peers.py")
    parser.add_argument("--peers-python", default=sys.executable, help="the interpreter that runs it")
    parser.add_argument("--json", type=Path, help="write the JSON to this file, instead of after the table")
    return parser


def run_peers(name: str, options: argparse.Namespace) -> list[Row]:
    """The peers' results for a model or for `ops`, with this process's threads and allocator settings."""
    torch.cuda.empty_cache()
    environment = os.environ | SAME_ALLOCATOR | {"OMP_NUM_THREADS": str(torch.get_num_threads())}
    command = [options.peers_python, str(options.peers_program), "time", str(options.peers_folder), name]
    output = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout
    return [json.loads(line) for line in output.splitlines() if line.startswith("{")]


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


def describe(device: torch.device) -> str:
    return torch.cuda.get_device_name() if device.type == "cuda" else f"CPU, {torch.get_num_threads()} threads"


def markdown(rows: list[Row], columns: dict[str, tuple[str, str]]) -> str:
    """`columns` has each key's title and format. A column that no row has is left out."""
    shown = {key: column for key, column in columns.items() if any(key in row for row in rows)}
    lines = [[title for title, _ in shown.values()], ["---"] * len(shown)]
    lines += [[form.format(row[key]) if key in row else "" for key, (_, form) in shown.items()] for row in rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def write_json(report: Row, file: Path | None) -> None:
    if file:
        file.write_text(json.dumps(report, indent=1), encoding="utf-8")
    else:
        print(f"\n{json.dumps(report)}")
