"""A cloud that stays on disk, from which areas are read as they are needed."""

import io
import mmap
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from pointrank.data.cache.block import ATTRIBUTE_SCALES, KEY_SHIFT, NO_CODE, Block, Column, Lattice
from pointrank.data.cache.indexing import write_block
from pointrank.data.io.chunk import CHUNK_POINTS, Chunk, Findings
from pointrank.data.points import Points
from pointrank.errors import PointrankError

GOLDEN = (5**0.5 - 1) / 2


@dataclass(eq=False)
class Cloud:
    name: str
    source: str
    block: Block = field(repr=False)
    store: str | bytes = field(repr=False)
    """The path of the cache entry that holds the block, or the block itself."""
    class_of_code: np.ndarray = field(repr=False)
    """int16 [65536]: the class index of each label code, or -1."""
    class_count: int = field(repr=False)
    category: int = 0
    subsets: tuple[str, ...] = ()
    span: tuple[int, int] | None = None
    """For an area cut from a larger cloud, the range of that cloud's cells. No read reaches past it."""

    @classmethod
    def from_points(
        cls,
        points: Points,
        name: str = "points",
        *,
        class_count: int | None = None,
        category: int = 0,
        subsets: tuple[str, ...] = (),
    ) -> Self:
        """A cloud held in memory. Colour and intensity are scaled as those of a file are."""
        store = io.BytesIO()
        block = write_block(
            name, [Chunk(points.xyz, points.index, points.labels, points.attributes)], store, Findings()
        )
        class_count = int(points.labels.max()) + 1 if class_count is None else class_count
        class_of_code = np.full(NO_CODE + 1, -1, np.int16)
        class_of_code[:class_count] = np.arange(class_count)
        return cls(name, name, block, store.getvalue(), class_of_code, class_count, category, subsets)

    @property
    def fingerprint(self) -> str:
        """Of the source's coordinates, so a copy in another folder has the same one. Areas share their file's."""
        return self.block.fingerprint

    @property
    def attributes(self) -> tuple[str, ...]:
        return tuple(self.block.attributes)

    @property
    def size(self) -> int:
        return sum(self.code_counts)

    @property
    def density(self) -> float:
        """Points per occupied square metre."""
        first, last = self._cells
        return self.size / ((last - first) * self._lattice.side**2)

    @property
    def lower(self) -> np.ndarray:
        """With `upper`, the bounds in metres. Stray points far from the rest lie outside them."""
        return self._bounds[0]

    @property
    def upper(self) -> np.ndarray:
        return self._bounds[1]

    @property
    def code_counts(self) -> list[int]:
        """The points with each of `block.codes`."""
        return self.block.counts if self.span is None else self._area_counts

    @cached_property
    def class_counts(self) -> np.ndarray:
        """int64 [classes]: the points of each class."""
        counts = np.zeros(self.class_count + 1, np.int64)
        for code, count in zip(self.block.codes, self.code_counts, strict=True):
            counts[self.class_of_code[code]] += count
        return counts[:-1]

    def read(
        self,
        lower: np.ndarray | None = None,
        upper: np.ndarray | None = None,
        limit: int | None = None,
        attributes: Collection[str] | None = None,
    ) -> Points:
        """All points, or those of the cells that the xy box touches; with `limit`, a fixed uniform share of them.

        `attributes` names the ones to read; by default, all that the cloud has.
        """
        stored = self._open()
        first, last = self._cells
        cells = np.arange(first, last) if lower is None or upper is None else self._touched(stored, lower, upper)
        starts = stored["start"].take(cells)
        counts = stored["start"].take(cells + 1) - starts
        if limit is not None and limit < (total := counts.sum()):
            counts = (counts * (limit / total) + cells * GOLDEN % 1).astype(np.int64)  # rounds up or down, unbiased
        rows = np.repeat(starts - counts.cumsum() + counts, counts)
        rows += np.arange(len(rows))
        return Points(
            stored["xyz"].take(rows, axis=0),
            self.class_of_code.take(stored["code"].take(rows)),
            stored["index"].take(rows),
            {
                name: stored[name].take(rows, axis=0) * np.float32(ATTRIBUTE_SCALES[name])
                for name in self.block.attributes
                if attributes is None or name in attributes
            },
        )

    def pick(self, rng: np.random.Generator, label: int | None = None) -> np.ndarray:
        """The position of a random labelled point, or of a random point of class `label`."""
        classes = self.class_of_code[self.block.codes]
        ends = np.where(classes >= 0 if label is None else classes == label, self.code_counts, 0).cumsum()
        if not ends[-1]:
            raise ValueError(f"{self.name} has no such labelled point")
        draw = rng.integers(ends[-1])
        which = ends.searchsorted(draw, "right")
        stored = self._open()
        before = stored["before"][which]
        rank = before[self._cells[1]] - (ends[which] - draw)
        cell = before.searchsorted(rank, "right") - 1
        start, stop = stored["start"][cell : cell + 2]
        row = start + np.flatnonzero(stored["code"][start:stop] == self.block.codes[which])[rank - before[cell]]
        return stored["xyz"][row].copy()

    def tiles(self, side: float) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The occupied squares of a lattice that starts at `lower`. Each point has `lower <= xy < upper` in one."""
        corner = self.lower[:2]
        start, stop = self._open()["start"][list(self._cells)]
        occupied: set[complex] = set()
        for begin in range(start, stop, CHUNK_POINTS):
            xy = self._open()["xyz"][begin : min(begin + CHUNK_POINTS, stop), :2]
            steps = np.floor((xy - corner) / side)
            steps -= xy < corner + steps * side  # a point on an edge may have been rounded across it
            steps += xy >= corner + (steps + 1) * side
            squares = steps.view(np.complex128).ravel()
            occupied.update(np.unique(squares[np.r_[True, squares[1:] != squares[:-1]]]).tolist())
        for step in sorted((square.real, square.imag) for square in occupied):
            yield corner + np.array(step) * side, corner + (np.array(step) + 1) * side

    def strips(self) -> tuple[np.ndarray, np.ndarray]:
        """Where the cloud can be cut across its longer side: cell numbers, and the class counts before each."""
        stored = self._open()
        first, last = self._cells
        cuts = np.r_[first, first + 1 + np.flatnonzero(np.diff(stored["key"][first:last] >> KEY_SHIFT)), last]
        counts = np.zeros((self.class_count + 1, len(cuts)), np.int64)
        np.add.at(counts, self.class_of_code[self.block.codes], stored["before"][:, cuts])
        return cuts, (counts[:-1] - counts[:-1, :1]).T

    def area(self, first: int, last: int) -> Self:
        """The cells between two of the cuts of `strips`, as a cloud of their own."""
        return replace(self, span=(int(first), int(last)))

    @property
    def _cells(self) -> tuple[int, int]:
        return self.span or (0, self.block.cells)

    @cached_property
    def _lattice(self) -> Lattice:
        return Lattice(*self.block.lattice)

    @cached_property
    def _columns(self) -> dict[str, Column]:
        return self.block.columns()

    @cached_property
    def _area_counts(self) -> list[int]:
        return np.diff(self._open()["before"][:, list(self._cells)])[:, 0].tolist()

    @cached_property
    def _bounds(self) -> np.ndarray:
        bounds = np.array([self.block.lower, self.block.upper])
        if self.span:
            axis, side = self._lattice.axis, self._lattice.side
            first, last = self._open()["key"][[self.span[0], self.span[1] - 1]] >> KEY_SHIFT
            edges = (self._lattice.x, self._lattice.y)[axis] + np.array([first - 1e-6, last + 1 + 1e-6]) * side
            bounds[:, axis] = edges.clip(*bounds[:, axis])
        return bounds

    def _touched(self, stored: dict[str, np.ndarray], lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
        columns, rows = self._lattice.cells(np.array([lower[:2], upper[:2]], np.float64))
        first, last = self._cells
        begin, end = first + stored["key"][first:last].searchsorted(np.add(columns, (0, 1)) << KEY_SHIFT)
        row = stored["key"][begin:end] & (2**KEY_SHIFT - 1)
        return begin + np.flatnonzero((row >= rows[0]) & (row <= rows[1]))

    def _open(self) -> dict[str, np.ndarray]:
        """Views of the columns. The mapping ends with them, so neither memory nor open files add up."""
        buffer: Any = self.store
        if isinstance(self.store, str):
            try:
                with open(self.store, "rb", buffering=0) as file:
                    buffer = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            except FileNotFoundError:
                raise PointrankError(
                    f"The cached copy of {self.source} was deleted while in use. Run the command again to rebuild it."
                ) from None
        return {name: column.view(buffer) for name, column in self._columns.items()}
