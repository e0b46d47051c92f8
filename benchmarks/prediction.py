"""Time `pointrank predict` on synthetic surveys: python -m benchmarks.prediction --checkpoint model/ [--millions 5 50]

Each survey is one LAZ file of 14 points per square metre. The whole command is timed, from its start to its exit.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import laspy
import psutil

from pointrank.console import show_table
from pointrank.data.synthetic import towns
from pointrank.workflows import checkpoints

TOWN = towns.Site("test", side=132, density=14, relief=3, noise=0.04, built=0.5, storeys=3)


def write_survey(path: Path, points: int) -> None:
    """Copies of one town, side by side in a square."""
    towns._write_site(path, TOWN, 0)
    town = laspy.read(path)
    copies = math.ceil(points / len(town))
    step, across = round(TOWN.side / town.header.scales[0]), math.ceil(math.sqrt(copies))
    with laspy.open(path, "w", header=town.header) as out:
        for number in range(copies):
            records = town.points[: points - number * len(town)].copy()
            records.X, records.Y = records.X + number % across * step, records.Y + number // across * step
            out.write_points(records)


def measure(checkpoint: Path, survey: Path, device: str) -> tuple[float, float, float]:
    """The command's seconds, those of its work on the file, and its peak resident memory in MB."""
    folder = survey.parent
    options = {"checkpoint": checkpoint, "input": survey, "output": folder / "out.laz", "out": folder, "device": device}
    command = [sys.executable, "-c", "import sys, pointrank.cli; sys.exit(pointrank.cli.main())", "predict"]
    environment = os.environ | {"MLFLOW_TRACKING_URI": f"sqlite:///{(folder / 'mlflow.db').as_posix()}"}
    peak, started = 0, time.perf_counter()
    words = [*command, *(f"--{name}={value}" for name, value in options.items())]
    process = psutil.Popen(words, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.02)
    if process.returncode:
        sys.exit(process.returncode)
    seconds = time.perf_counter() - started
    return seconds, json.loads((folder / "summary.json").read_text())["time/total_s"], peak / 2**20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checkpoint", required=True)
    parser.add_argument("--millions", type=float, nargs="+", default=[5, 50])
    parser.add_argument("--device", default="auto")
    options = parser.parse_args()
    with checkpoints.located(options.checkpoint) as checkpoint, tempfile.TemporaryDirectory() as scratch:
        results = []
        for millions in (0.05, *options.millions):  # the first compiles the kernels and makes the MLflow store
            write_survey(survey := Path(scratch) / "survey.laz", points := round(millions * 1e6))
            results.append((points, *measure(checkpoint.folder, survey, options.device)))
    base_points, base_seconds, _, base_peak = results[1]
    header = ["points", "seconds", "points/s", "without start-up", "peak MB", "size x", "time x", "memory x"]
    rows = [
        [
            *(f"{points:,}", f"{seconds:.1f}", f"{points / seconds:,.0f}", f"{points / work:,.0f}", f"{peak:.0f}"),
            *(f"{ratio:.2f}" for ratio in (points / base_points, seconds / base_seconds, peak / base_peak)),
        ]
        for points, seconds, work, peak in results[1:]
    ]
    show_table(header, rows)


if __name__ == "__main__":
    main()
