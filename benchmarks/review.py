"""Measure the review that `pointrank predict` writes, with the shipped model.

python -m benchmarks.review errors collection.yaml   the share of each test site's errors in its first areas
python -m benchmarks.review cost survey.laz          its CPU time, beside that of the whole command
python -m benchmarks.review page [10000]             the artifacts' sizes for so many synthetic tiles of 1 km
"""

import argparse
import importlib
import resource
import subprocess
import time
from pathlib import Path

import laspy
import numpy as np

from benchmarks.commands import workspace
from pointrank.data import load_corpus
from pointrank.data.io.units import to_degrees
from pointrank.reporting.review.areas import worst_areas
from pointrank.reporting.review.grid import Grid, WorstPlaces, cells_of, choose_side, totals
from pointrank.reporting.review.tiles import Cells, Model, Tile

CHECKPOINT = "builtin:aerial"
MODEL = Model(CHECKPOINT, ("ground", "building", "vegetation", "other"), (), (), aerial=True, cell=8.0)
CODES = (2, 6, 5, 1)
PART_POINTS = 500_000


def errors(collection: str) -> None:
    """The tenth is of all points, as a user without labels would count it. Only labelled points can be errors."""
    from pointrank.inference.classifier import Classifier
    from pointrank.workflows import checkpoints

    with checkpoints.located(CHECKPOINT) as checkpoint:
        classifier = Classifier.load(checkpoint.folder)
    corpus = load_corpus(Path(collection), purpose="evaluate", classes=classifier.classes)
    print("| Site | Errors | Squares | In the first tenth | If points were ranked |\n|---|---|---|---|---|")
    for site, clouds in corpus.split("test").items():
        pieces = [(own.xyz, own.labels, *found[:2]) for _, own, found in classifier.classify_clouds(clouds)]
        xyz, labels, classes, confidence = map(np.concatenate, zip(*pieces, strict=True))
        wrong = (labels >= 0) & (labels != classes)
        tiles = [_tile(site, xyz, classes, confidence, _side(xyz))]
        areas = worst_areas(tiles, Cells.of(tiles, len(classifier.classes)))
        first = areas.lower[: areas.first(len(xyz))] / areas.side
        inside = np.isin(np.dot((1, 1j), cells_of(xyz[wrong], areas.side)), first @ (1, 1j))
        by_point = wrong[confidence.argsort()[: len(xyz) // 10]].sum() / wrong.sum()
        print(f"| {site} | {wrong.mean():.1%} | {areas.side:g} m | {inside.mean():.0%} | {by_point:.0%} |", flush=True)


def cost(survey: str) -> None:
    """The review's steps are repeated on the command's output, which must be a LAS file in metres."""
    source = Path(survey).absolute()
    with workspace() as folder:
        command = ["pointrank", "predict", f"--input={source}", "--output=out.laz", "--confidence"]
        subprocess.run(command, check=True, capture_output=True)
        whole, las = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), laspy.read("out.laz")
        if crs := las.header.parse_crs():
            to_degrees(crs := crs.to_wkt())  # as the reader has done by then
        order, runs = _runs(las.xyz)
        xyz, confidence = las.xyz[order], np.asarray(las.confidence)[order]
        classes = np.select([np.asarray(las.classification)[order] == code for code in CODES], range(4), 4)
        side, started = _side(xyz), time.process_time()
        places = [place for _, place in WorstPlaces(MODEL.cell).among(xyz, classes, confidence, runs)]
        tile = _tile(source.name, xyz, classes, confidence, side, places=places, crs=crs)
        importlib.import_module("pointrank.reporting.review.page").write_review(folder, tile.name, MODEL, [tile], [[]])
        review = time.process_time() - started
    print(f"{len(xyz):,} points: the command takes {whole:.1f} CPU-s, and its review with imports {review:.2f} CPU-s")
    print(f"The review adds {review / (whole - review):.1%}.")


def page(count: str = "10000") -> None:
    """The classes and the doubt are random and the names long, which makes the page as large as it gets."""
    from pointrank.reporting.review.page import ARTIFACTS, write_review

    across, rng = int(np.ceil(np.sqrt(int(count)))), np.random.default_rng(0)
    lower = np.argwhere(np.ones((across, across, 1)))[: int(count)] * 1000.0
    side = choose_side(np.stack([lower, lower + 999], axis=1), np.full(len(lower), 10**7), MODEL.cell)
    worst, tiles = WorstPlaces(MODEL.cell), []
    for number, corner in enumerate(lower):
        xyz = corner + rng.uniform(0, (999, 999, 30), (500, 3))
        order, runs = _runs(xyz)
        found = xyz[order], rng.integers(0, 4, len(xyz)), rng.uniform(0.3, 1, len(xyz))
        tiles.append(_tile(f"{number:0100}.laz", *found, side, places=[one for _, one in worst.among(*found, runs)]))
    with workspace() as folder:
        started = time.process_time()
        write_review(folder, "survey", MODEL, tiles, [[] for _ in tiles])
        sizes = ", ".join(f"{name} {(folder / name).stat().st_size / 1e6:.1f} MB" for name in ARTIFACTS)
    print(f"{len(tiles):,} tiles: {sizes}, in {time.process_time() - started:.1f} CPU-s")


def _box(xyz: np.ndarray) -> list[list[float]]:
    return [[float(extreme(axis)) for axis in xyz.T] for extreme in (np.min, np.max)]


def _side(xyz: np.ndarray) -> float:
    return choose_side(np.array([_box(xyz)]), np.array([len(xyz)]), MODEL.cell)


def _tile(name: str, xyz: np.ndarray, classes: np.ndarray, confidence: np.ndarray, side: float, **more: object) -> Tile:
    parts = [slice(start, start + PART_POINTS) for start in range(0, len(xyz), PART_POINTS)]
    grid = Grid.merge([Grid.of(xyz[rows], classes[rows], confidence[rows], side) for rows in parts])
    return Tile(name, "classified", "", {"all": len(xyz)}, grid=grid, survey=0, box=_box(xyz), **more)  # type: ignore[arg-type]


def _runs(xyz: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An order that puts the points of a cell together, and those runs, as `predict` has them."""
    (x, y), (counts,) = totals(cells := cells_of(xyz, MODEL.cell), [None])
    return np.lexsort(cells[::-1]), np.rec.fromarrays(
        [x, y, 0 * x, counts], [(name, int) for name in ("x", "y", "file", "count")]
    )


def main() -> None:
    measures = {measure.__name__: measure for measure in (errors, cost, page)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("argument", nargs="?")
    given = parser.parse_args()
    measures[given.measure](*filter(None, [given.argument]))


if __name__ == "__main__":
    main()
