"""The stored form of one cloud: columns of points, sorted by the square cell that they lie in.

Within a cell the points are shuffled, so a prefix of each cell is a uniform share of the cloud.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from pointrank.data.points import ATTRIBUTE_WIDTHS

NO_CODE = 2**16 - 1
"""Stands for a missing label, and for one that is negative or too large to store."""
KEY_SHIFT = 31
"""A cell's key is `column << KEY_SHIFT | row`, so the cells of a strip across the cloud are stored together."""
ATTRIBUTE_TYPES = {"rgb": "u1", "normals": "<f4", "intensity": "u1", "returns": "u1"}
ATTRIBUTE_SCALES = {"rgb": 1 / 255, "normals": 1.0, "intensity": 1 / 255, "returns": 1.0}


class Lattice(NamedTuple):
    """Square cells from a corner. Columns follow one another along `axis`, which is the cloud's longer side."""

    x: float
    y: float
    side: float
    axis: int

    def cells(self, xy: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The column and the row of each position."""
        column, row = (
            np.clip((xy[..., axis] - self[axis]) / self.side, 0, 2**KEY_SHIFT - 1).astype(np.int64)
            for axis in (self.axis, 1 - self.axis)
        )
        return column, row

    def keys(self, xy: np.ndarray) -> np.ndarray:
        column, row = self.cells(xy)
        return column << KEY_SHIFT | row


class Column(NamedTuple):
    offset: int
    dtype: str
    shape: tuple[int, ...]

    @property
    def end(self) -> int:
        """Where the next column starts, at a multiple of 8 bytes."""
        return self.offset + -(-math.prod(self.shape) * np.dtype(self.dtype).itemsize // 8) * 8

    def view(self, buffer: Any) -> np.ndarray:
        return np.ndarray(self.shape, self.dtype, buffer, self.offset)


class Block(NamedTuple):
    """Where a cloud lies in its file, and all that is known of it without reading its points. Plain JSON data."""

    offset: int
    size: int
    cells: int
    lattice: list[Any]
    lower: list[float]
    upper: list[float]
    codes: list[int]
    """The label codes that occur."""
    counts: list[int]
    """The points with each of those codes."""
    attributes: list[str]
    fingerprint: str
    """Of the coordinates."""
    contents: str
    """Of the label codes and attributes."""
    units: str
    notes: list[str]
    duplicates: int = 0
    """Points at the very position of another."""

    def columns(self) -> dict[str, Column]:
        """`start` is each cell's first point, and `before` counts the points with each code in earlier cells."""
        shapes: dict[str, tuple[str, tuple[int, ...]]] = {
            "key": ("<i8", (self.cells,)),
            "start": ("<i8", (self.cells + 1,)),
            "before": ("<i8", (len(self.codes), self.cells + 1)),
            "xyz": ("<f8", (self.size, 3)),
            "index": ("<i8", (self.size,)),
            "code": ("<u2", (self.size,)),
            **{name: (ATTRIBUTE_TYPES[name], (self.size, ATTRIBUTE_WIDTHS[name])) for name in self.attributes},
        }
        columns, offset = {}, self.offset
        for name, (dtype, shape) in shapes.items():
            columns[name] = Column(offset, dtype, shape)
            offset = columns[name].end
        return columns
