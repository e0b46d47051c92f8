"""Synthetic furnished rooms on three floors of a building. Each floor is a fold."""

from itertools import product
from pathlib import Path

import numpy as np

from pointrank.data.synthetic.solids import Box, sample_solids
from pointrank.data.synthetic.writing import write_collection, write_laz

COLOURS = {
    "ceiling": (0.85, 0.85, 0.8),
    "floor": (0.45, 0.4, 0.35),
    "wall": (0.75, 0.7, 0.6),
    "door": (0.5, 0.3, 0.15),
    "table": (0.65, 0.5, 0.3),
    "chair": (0.25, 0.25, 0.4),
    "bookcase": (0.5, 0.4, 0.3),
    "board": (0.95, 0.95, 0.95),
}
CEILING, FLOOR, WALL, DOOR, TABLE, CHAIR, BOOKCASE, BOARD = range(len(COLOURS))
FLOORS, ROOMS, POINTS = 3, 4, 16_000


def _furniture(code: int, x: float, y: float, width: float, depth: float, height: float) -> list[Box]:
    """A slab on four legs."""
    corners = product((x - width / 2, x + width / 2), (y - depth / 2, y + depth / 2))
    legs = [Box(code, (*corner, height / 2), (0.04, 0.04, height)) for corner in corners]
    return [Box(code, (x, y, height), (width, depth, 0.04)), *legs]


def _room(rng: np.random.Generator) -> list[Box]:
    width, depth, height = rng.uniform((3.5, 3.5, 2.5), (6, 5, 3.2))
    boxes = [
        *(Box(code, (width / 2, depth / 2, z), (width, depth, 0)) for code, z in ((FLOOR, 0), (CEILING, height))),
        *(Box(WALL, (x, depth / 2, height / 2), (0, depth, height)) for x in (0, width)),
        *(Box(WALL, (width / 2, y, height / 2), (width, 0, height)) for y in (0, depth)),
        Box(DOOR, (rng.uniform(0.7, width - 0.7), 0.03, 1.05), (0.9, 0.06, 2.1)),
        Box(BOARD, (rng.uniform(1.2, width - 1.2), depth - 0.02, 1.5), (rng.uniform(1.2, 2), 0.04, 1)),
    ]
    along, shelves = rng.uniform(1, depth - 1), rng.integers(3, 7)
    boxes += [Box(BOOKCASE, (0.2, along, 0.35 * shelf), (0.35, 1.2, 0.03)) for shelf in range(1, shelves + 1)]
    boxes += [Box(BOOKCASE, (0.2, along + y, 0.175 * shelves), (0.35, 0.03, 0.35 * shelves)) for y in (-0.6, 0.6)]
    x, y = rng.uniform((1.7, 1.5), (width - 1.2, depth - 1.5))
    boxes += _furniture(TABLE, x, y, rng.uniform(1.2, 1.8), 0.8, 0.74)
    for side, shift in rng.permutation(list(product((-1, 1), (-0.4, 0.4))))[: rng.integers(2, 5)]:
        boxes += _furniture(CHAIR, x + shift, y + 0.7 * side, 0.42, 0.42, 0.45)
        boxes.append(Box(CHAIR, (x + shift, y + 0.91 * side, 0.7), (0.42, 0.04, 0.45)))
    return boxes


def write(folder: Path, size: float) -> None:
    rng = np.random.default_rng(0)
    for floor, room in product(range(1, FLOORS + 1), range(1, ROOMS + 1)):
        boxes = _room(rng)
        xyz, _, owner = sample_solids(boxes, round(POINTS * size), rng)
        codes = np.array([box.code for box in boxes], np.uint8)[owner]
        paint = np.array(list(COLOURS.values())) + rng.normal(0, 0.06, (len(COLOURS), 3))
        xyz = xyz[:, [1, 0, 2]] if room % 2 else xyz
        rgb = paint[codes] + rng.normal(0, 0.04, xyz.shape)
        write_laz(
            folder / f"floor{floor}_room{room}.laz", xyz + rng.normal(0, 0.003 * floor, xyz.shape), codes, rgb, None
        )
    folds = {floor: f"floor{floor}_*.laz" for floor in range(1, FLOORS + 1)}
    labels = {name: code for code, name in enumerate(COLOURS)}
    write_collection(folder, scene="indoor", datasets={"rooms": {"folds": folds, "labels": labels, "units": "m"}})
