"""The stored form of one cloud: columns of points, sorted by the square cell that they lie in.

Within a cell the points are shuffled, so the first points of each cell are a uniform share of the cloud.
"""

import math
from collections.abc import Sequence
from typing import IO, Any, NamedTuple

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

    def write(self, out: IO[bytes], values: np.ndarray, row: int = 0) -> None:
        values = np.ascontiguousarray(values, self.dtype)
        out.seek(self.offset + row * values[:1].nbytes)
        out.write(values.reshape(-1).view(np.uint8).data)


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
    checksum: str
    """Of the coordinates, in the file's order."""
    contents: str
    """Of the label codes and attributes, in that order."""
    findings: dict[str, Any]
    """The fields of the reader's `Findings`."""
    hashes: Sequence[int] = ()
    """For each code, the sum of its points' position hashes, which does not depend on their order."""
    duplicates: int = 0
    """Points at the very position of another."""
    is_selection: bool = False
    """Whether it holds only the `row` numbers of some points of another block."""

    @property
    def units(self) -> str:
        return self.findings["units"]

    @property
    def notes(self) -> list[str]:
        return self.findings["notes"]

    @property
    def has_old_point_format(self) -> bool:
        """Whether it is LAS of point format 0 to 5, where some codes have other meanings."""
        return self.findings["point_format"] in range(6)

    def columns(self) -> dict[str, Column]:
        """`start` is each cell's first point. `before` and `hashed` are `counts` and `hashes` of the earlier cells."""
        shapes: dict[str, tuple[str, tuple[int, ...]]] = {
            "key": ("<i8", (self.cells,)),
            "start": ("<i8", (self.cells + 1,)),
            "before": ("<i8", (len(self.codes), self.cells + 1)),
            "hashed": ("<u8", (len(self.codes), self.cells + 1)),
        }
        if self.is_selection:
            shapes["row"] = ("<i8", (self.size,))
        else:
            shapes |= {"xyz": ("<f8", (self.size, 3)), "index": ("<i8", (self.size,)), "code": ("<u2", (self.size,))}
            shapes |= {name: (ATTRIBUTE_TYPES[name], (self.size, ATTRIBUTE_WIDTHS[name])) for name in self.attributes}
        columns, offset = {}, self.offset
        for name, (dtype, shape) in shapes.items():
            columns[name] = Column(offset, dtype, shape)
            offset = columns[name].end
        return columns


class CellTotals:
    """The count and the hash sum of the points with each code in each cell."""

    def __init__(self, codes: list[int], cells: int) -> None:
        self._codes = codes
        self.counts = np.zeros((len(codes), cells), np.int64)
        self._hashes = np.zeros((len(codes), cells), np.uint64)

    def add(self, cells: np.ndarray, codes: np.ndarray, hashes: np.ndarray) -> None:
        slots = np.searchsorted(self._codes, codes) * self.counts.shape[1] + cells
        np.add.at(self.counts.reshape(-1), slots, 1)
        np.add.at(self._hashes.reshape(-1), slots, hashes)

    def write(self, block: Block, keys: np.ndarray, out: IO[bytes]) -> Block:
        """Write the columns of the occupied cells, and return `block` with their totals."""
        occupied, columns = self.counts.any(axis=0), block.columns()
        before, hashed = (
            np.pad(of[:, occupied], ((0, 0), (1, 0))).cumsum(axis=1) for of in (self.counts, self._hashes)
        )
        for name, values in {"key": keys[occupied], "start": before.sum(0), "before": before, "hashed": hashed}.items():
            columns[name].write(out, values)
        out.seek(max(column.end for column in columns.values()))
        return block._replace(counts=before[:, -1].tolist(), hashes=hashed[:, -1].tolist())
