"""Time `pointrank predict` on synthetic surveys: python -m benchmarks.prediction [large small smrf tiles host]

Each function returns its figures by name. "Warm" is the command within a process that has run it before, so without
imports and compilation; "whole" is the command from its start to its exit.
"""

import argparse
import math
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any
from unittest import mock

import laspy
import numpy as np
import psutil
import pyproj

import pointrank
from benchmarks.commands import workspace
from pointrank.data.synthetic.surveys import Contents, make_survey
from pointrank.inference.classifier import Classifier
from pointrank.inference.predictor import Prediction, Region
from pointrank.tracking import store
from pointrank.workflows.predict import summary

TOWN = Contents(side=130, density=11)
CHECKPOINT, TILE_M = "builtin:aerial", 10

Figures = dict[str, float]


def large_file(device: str = "auto", checkpoint: str = CHECKPOINT, millions: float = 50) -> Figures:
    """One LAZ file, beside laspy's reading and writing of it."""
    with _scratch(device, checkpoint) as (folder, predict):
        survey = _write_survey(folder / "survey.laz", round(millions * 1e6))
        laspy_s, _ = _timed(_copy, survey)
        warm_s, _ = _timed(predict, survey)
        whole_s, peak = _whole_command(survey, device, checkpoint)
    figures = {"laspy_s": laspy_s, "warm_s": warm_s, "whole_s": whole_s, "points_per_s": millions * 1e6 / warm_s}
    return figures | {"warm_over_laspy": warm_s / laspy_s, "whole_over_laspy": whole_s / laspy_s, "peak_mb": peak}


def small_file(device: str = "auto", checkpoint: str = CHECKPOINT, millions: float = 0.025) -> Figures:
    """The median of three whole commands, beside importing torch and nothing else."""
    with _scratch(device, checkpoint) as (folder, _):
        survey = _write_survey(folder / "survey.laz", round(millions * 1e6))
        whole_s = statistics.median(_whole_command(survey, device, checkpoint)[0] for _ in range(3))
    import_s, _ = _timed(subprocess.check_call, [sys.executable, "-c", "import os, torch; os._exit(0)"])
    return {"whole_s": whole_s, "import_torch_s": import_s}


def beside_smrf(device: str = "auto", checkpoint: str = CHECKPOINT, millions: float = 5) -> Figures:
    """The whole command, beside PDAL's ground filter from LAZ to LAZ. That finds only the ground, on one core."""
    with _scratch(device, checkpoint) as (folder, _):
        survey = _write_survey(folder / "survey.laz", round(millions * 1e6))
        smrf_s, _ = _timed(subprocess.check_call, ["pdal", "translate", survey, folder / "ground.laz", "smrf"])
        whole_s, _ = _whole_command(survey, device, checkpoint)
    return {"smrf_s": smrf_s, "whole_s": whole_s, "whole_over_smrf": whole_s / smrf_s}


def small_tiles(device: str = "auto", checkpoint: str = CHECKPOINT, tiles: int = 2000) -> Figures:
    """Tiles of 10 m, beside the same points in one file."""
    with _scratch(device, checkpoint) as (folder, predict):
        points = math.ceil(tiles * len(_town()) * (TILE_M / TOWN.side) ** 2)
        las = laspy.read(_write_survey(folder / "all.laz", points + len(_town())))
        cells = np.array([las.x - las.header.offsets[0], las.y - las.header.offsets[1]]) // TILE_M
        order = (keys := cells[0] * 2**20 + cells[1]).argsort(kind="stable")
        groups = np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)[:tiles]
        (folder / "tiles").mkdir()
        for path, rows in [
            *zip((f"tiles/{number}.laz" for number in range(tiles)), groups, strict=True),
            ("one.laz", np.concatenate(groups)),
        ]:
            with laspy.open(folder / path, "w", header=las.header) as out:
                out.write_points(las.points[rows])
        one_s, tiles_s = (_timed(predict, folder / name)[0] for name in ("one.laz", "tiles"))
    return {
        "points": sum(map(len, groups)),
        "one_file_s": one_s,
        "tiles_s": tiles_s,
        "tiles_over_one_file": tiles_s / one_s,
    }


def host_work(device: str = "cpu", checkpoint: str = CHECKPOINT, millions: float = 50) -> Figures:
    """Core-seconds for a million points, in all processes, when the device takes no time at all."""

    def instant(_: Classifier, regions: Iterable[Region], **__: bool) -> Iterator[Prediction]:
        for region in regions:
            yield Prediction(np.zeros(region.core, np.uint8), np.full(region.core, 0.9, np.float32))

    with mock.patch.object(Classifier, "classify", instant), _scratch("cpu", checkpoint) as (folder, predict):
        survey = _write_survey(folder / "survey.laz", round(millions * 1e6))
        laspy_s = _timed(_copy, survey)[1] / millions
        with mock.patch.object(summary, "write_review", side_effect=summary.write_review) as review:
            host_s = _timed(predict, survey)[1] / millions
        review_s = _timed(summary.write_review, folder, *review.call_args.args[1:])[1] / millions
    return {"laspy_core_s": laspy_s, "beyond_laspy_core_s": host_s - laspy_s, "review_core_s": review_s}


@cache
def _town() -> laspy.LasData:
    """With the fields that a scanner fills, in its order, so that it compresses as slowly as a real one."""
    survey, rng = make_survey(TOWN), np.random.default_rng(0)
    inside = np.flatnonzero(((survey.xyz[:, :2] > 0.01) & (survey.xyz[:, :2] < TOWN.side - 0.01)).all(axis=1))
    rows = inside[np.lexsort((survey.xyz[inside, 0], survey.xyz[inside, 1] // 0.5))]
    header = laspy.LasHeader(point_format=6, version="1.4")
    header.scales, header.offsets = np.full(3, 0.01), np.array([500_000.0, 5_400_000.0, 0.0])
    header.add_crs(pyproj.CRS.from_epsg(32632))
    las = laspy.LasData(header)
    las.xyz = survey.xyz[rows] + header.offsets
    las.return_number, las.number_of_returns = survey.return_number[rows], survey.number_of_returns[rows]
    las.intensity, las.gps_time = rng.integers(500, 1500, len(rows)), 3e8 + np.arange(len(rows)) * 2e-6
    return las


def _write_survey(path: Path, points: int) -> Path:
    """Copies of one town, side by side in a square."""
    town = _town()
    step, across = round(TOWN.side / town.header.scales[0]), math.ceil(math.sqrt(points / len(town)))
    with laspy.open(path, "w", header=town.header) as out:
        for row in range(across):
            if (count := min(across * len(town), points - row * across * len(town))) > 0:
                records = town.points[np.arange(count) % len(town)]
                records.X, records.Y = records.X + np.arange(count) // len(town) * step, records.Y + row * step
                out.write_points(records)
    return path


def _copy(survey: Path) -> None:
    with laspy.open(survey) as reader, laspy.open(survey.with_name("copy.laz"), "w", header=reader.header) as out:
        for records in reader.chunk_iterator(5_000_000):
            out.write_points(records)


@contextmanager
def _scratch(device: str, checkpoint: str) -> Iterator[tuple[Path, Callable[[Path], object]]]:
    """A working folder, and a warm `predict` that writes beside its input."""

    def predict(source: Path) -> object:
        output = source.with_name(f"warm_{source.name}")
        return pointrank.run("predict", checkpoint=checkpoint, device=device, input=source, output=output)

    with workspace() as folder:
        store.client()
        predict(_write_survey(folder / "first.laz", len(_town())))
        yield folder, predict


def _timed(function: Callable[..., object], *arguments: Any) -> tuple[float, float]:
    """Seconds on the clock, and on the cores of this process and of those that it ends meanwhile."""
    started, used = time.perf_counter(), sum(os.times()[:4])
    function(*arguments)
    return time.perf_counter() - started, sum(os.times()[:4]) - used


def _whole_command(survey: Path, device: str, checkpoint: str) -> tuple[float, float]:
    """Its seconds, and the peak resident memory of its own process in MB."""
    options = {"checkpoint": checkpoint, "input": survey, "output": survey.with_name("whole.laz"), "device": device}
    words = [sys.executable, "-m", "pointrank", "predict", *(f"--{name}={value}" for name, value in options.items())]
    peak, started = 0, time.perf_counter()
    process = psutil.Popen([*words, "--overwrite"], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.02)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, words)
    return time.perf_counter() - started, peak / 2**20


def main() -> None:
    timings = {"large": large_file, "small": small_file, "smrf": beside_smrf, "tiles": small_tiles, "host": host_work}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("timings", nargs="*", default=list(timings), help=f"Any of {', '.join(timings)}.")
    parser.add_argument("--checkpoint", default=CHECKPOINT, help="A folder is named by its absolute path.")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--millions", type=float, help="Of points in a file, in place of each timing's own number.")
    parser.add_argument("--tiles", type=int)
    options = parser.parse_args()
    for name in options.timings:
        size = options.tiles if name == "tiles" else options.millions
        figures = timings[name](options.device, options.checkpoint, *filter(None, [size]))
        print(f"{name}: " + ", ".join(f"{key} {value:,.2f}" for key, value in figures.items()), flush=True)


if __name__ == "__main__":
    main()
