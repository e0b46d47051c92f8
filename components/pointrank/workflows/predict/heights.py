"""Heights over the points that the model calls ground, by which `--codes` splits a class."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace

import numpy as np

from pointrank.data.labels.maps import ground_class
from pointrank.data.terrain.grid import lowest_per_cell
from pointrank.data.terrain.tin import Tin
from pointrank.inference.classifier import Classifier
from pointrank.inference.predictor import Prediction, Region

NEAR_M, FAR_M = 8.0, 16.0
"""From this far from predicted ground to that far, the estimated terrain takes over."""
STEPS_PER_M = 1024
"""Coordinates are rounded to these, so that the TIN's products are exact."""


def classify_with_heights(classifier: Classifier, regions: Iterable[Region]) -> Generator[Prediction]:
    """As `Classifier.classify`, with each point's height over the predicted ground.

    A rim around each core is classified with it, so that the ground is the same on both sides of a cut.
    """
    ground = ground_class(classifier.classes)
    waiting: deque[tuple[Region, int]] = deque()

    def widened() -> Iterator[Region]:
        for region in regions:
            waiting.append((wider := region if ground is None else _with_rim(region), region.core))
            yield wider

    with closing(classifier.classify(widened(), height=True)) as predictions:
        for found in predictions:
            (region, core), height = waiting.popleft(), found.height
            assert height is not None
            is_ground = (found.classes == ground) & (True if found.noise is None else ~found.noise)
            height = over_ground(region.xyz[: region.core] - region.corner, is_ground, height)
            yield Prediction._make(
                None if values is None else values[:core] for values in found._replace(height=height)
            )


def over_ground(xyz: np.ndarray, is_ground: np.ndarray, over_terrain: np.ndarray) -> np.ndarray:
    """float32 [n]: over a TIN through the mean of the ground in each square metre."""
    if not is_ground.any():
        return over_terrain
    xyz = np.rint(xyz * STEPS_PER_M) / STEPS_PER_M
    lowest, cells = lowest_per_cell(xyz, 1.0)
    counts, *sums = (np.bincount(cells[is_ground], weights) for weights in (None, *xyz[is_ground].T))
    nodes = np.floor(np.column_stack(sums)[counts > 0] / counts[counts > 0, None] * STEPS_PER_M) / STEPS_PER_M
    tin = Tin(nodes)
    for cell in (64.0, 16.0, 4.0, 1.0):  # from coarse to fine, few edges are flipped
        rows = lowest_per_cell(nodes, cell)[0]
        tin.add(rows[~tin.is_vertex[rows]])
    nearby = np.full(len(lowest), -1, np.int32)
    tin.measure(xyz.take(lowest, axis=0), nearby)  # in the grid's order, each walk is short
    height, _, distance = tin.measure(xyz, nearby.take(cells))
    return height + ((distance - NEAR_M) / (FAR_M - NEAR_M)).clip(0, 1) * (over_terrain - height)


def _with_rim(region: Region) -> Region:
    """With the context within `FAR_M` of the core's bounds moved to the core's end."""
    core, context = np.split(region.xyz[:, :2], [region.core])
    far = ((context < core.min(axis=0) - FAR_M) | (context > core.max(axis=0) + FAR_M)).any(axis=1)
    if far.all():
        return region
    order = np.r_[: region.core, region.core + far.argsort(kind="stable")]
    attributes = {name: values.take(order, axis=0) for name, values in region.attributes.items()}
    return replace(region, xyz=region.xyz.take(order, axis=0), core=len(order) - int(far.sum()), attributes=attributes)
