"""A cloud that stays on disk, from which areas are read as they are needed."""

import io
import mmap
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import IO, Any, Self

import numpy as np

from pointrank.data.cache.block import ATTRIBUTE_SCALES, KEY_SHIFT, NO_CODE, Block, CellTotals, Column, Lattice
from pointrank.data.cache.indexing import write_block
from pointrank.data.cache.sources import Source
from pointrank.data.io.chunk import CHUNK_POINTS, Chunk, Findings
from pointrank.data.io.units import Frame
from pointrank.data.points import Points, position_hashes
from pointrank.errors import PointrankError

GOLDEN = (5**0.5 - 1) / 2


@dataclass(eq=False)
class Cloud:
    """The points of a file, or those of them that one split owns. No method reaches any other."""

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
    origin: Source | None = field(default=None, repr=False)
    selection: tuple[str, Block] | None = field(default=None, repr=False)
    """Where it owns only some of the block's points: the entry and the block that list them."""
    span: tuple[int, int] | None = None
    """For a strip cut from a larger cloud, the range of that cloud's cells."""
    squares: tuple[tuple[float, ...], ...] = field(default=(), repr=False)
    """For a cloud that was cut into squares: the points, xmin, ymin, xmax and ymax of each."""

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

    @cached_property
    def fingerprint(self) -> str:
        """Of the positions of its points, in whatever order."""
        return f"{sum(self._totals[1]) % 2**64:016x}"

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
        return self._totals[0]

    @cached_property
    def classes(self) -> list[int]:
        """The class of each of `block.codes`, or -1."""
        return self.class_of_code[self.block.codes].tolist()

    @property
    def is_labelled(self) -> bool:
        return any(label >= 0 and count for label, count in zip(self.classes, self.code_counts, strict=True))

    @cached_property
    def class_counts(self) -> np.ndarray:
        """int64 [classes]: the points of each class."""
        counts = np.zeros(self.class_count + 1, np.int64)
        np.add.at(counts, self.classes, self.code_counts)
        return counts[:-1]

    @property
    def class_hashes(self) -> dict[int, int]:
        """The sum of the position hashes of each class that it has, and under -1 of the unlabelled points."""
        sums: dict[int, int] = {}
        for label, count, value in zip(self.classes, *self._totals, strict=True):
            if count:
                sums[label] = (sums.get(label, 0) + value) % 2**64
        return sums

    @property
    def frame(self) -> Frame:
        return Frame(*self.block.findings["frame"])

    def box_in_file(self, box: Sequence[float]) -> list[float]:
        """From xmin, ymin, xmax and ymax in metres to the same in the file's own coordinates."""
        nudge = GOLDEN * 1e-4  # so that the edge between two strips is rounded the same way for both
        corners = self.frame.to_file(np.array([(x, y, 0) for x in box[::2] for y in box[1::2]]) + nudge)[:, :2]
        return np.r_[corners.min(axis=0), corners.max(axis=0)].round(3 if self.frame.horizontal else 8).tolist()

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
        cells = self._touched(stored, lower, upper)
        counts = stored["start"].take(cells + 1) - stored["start"].take(cells)
        if limit is not None and limit < (total := counts.sum()):
            counts = (counts * (limit / total) + cells * GOLDEN % 1).astype(np.int64)  # rounds up or down, unbiased
        return self._take(stored, _first_rows(stored, cells, counts), attributes)

    def neighbours(self, points: np.ndarray, count: int) -> np.ndarray:
        """[n, count, 3]: the first positions in the cell of each of these points of the cloud, if it has so many."""
        stored = self._open()
        cells = np.unique(stored["key"].searchsorted(self._lattice.keys(points[:, :2])))
        cells = cells[stored["start"].take(cells + 1) - stored["start"].take(cells) >= count]
        return stored["xyz"].take(_first_rows(stored, cells, np.full(len(cells), count)), axis=0).reshape(-1, count, 3)

    def chunks(
        self, lower: np.ndarray | None = None, upper: np.ndarray | None = None, size: int = CHUNK_POINTS
    ) -> Iterator[tuple[np.ndarray, Points]]:
        """What `read` gives, without attributes, in strips of about `size` points, each with its rows in the block."""
        stored = self._open()
        cells = self._touched(stored, lower, upper)
        counts = stored["start"].take(cells + 1) - stored["start"].take(cells)
        cuts = np.flatnonzero(np.diff(counts.cumsum() // size)) + 1
        for some, their_counts in zip(np.split(cells, cuts), np.split(counts, cuts), strict=True):
            if len(some):
                rows = _first_rows(stored := self._open(), some, their_counts)
                yield rows, self._take(stored, rows, ())

    def pick(self, rng: np.random.Generator, label: int | None = None) -> np.ndarray:
        """The position of a random labelled point, or of a random point of class `label`."""
        classes = np.array(self.classes)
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
        rows = stored["row"][start:stop] if self.selection else np.arange(start, stop)
        return stored["xyz"][rows[stored["code"].take(rows) == self.block.codes[which]][rank - before[cell]]].copy()

    def tiles(self, side: float) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The occupied squares of a lattice that starts at `lower`. Each point has `lower <= xy < upper` in one."""
        corner = self.lower[:2]
        occupied: set[complex] = set()
        for _, points in self.chunks():
            xy = points.xyz[:, :2]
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
        np.add.at(counts, self.classes, stored["before"][:, cuts])
        return cuts, (counts[:-1] - counts[:-1, :1]).T

    def area(self, first: int, last: int) -> Self:
        """The cells between two of the cuts of `strips`, as a cloud of their own."""
        return replace(self, span=(int(first), int(last)))

    def write_selection(self, keep: np.ndarray, out: IO[bytes]) -> Block | None:
        """Append a `selection` of the block's rows where `keep` is true, if any is."""
        if not (size := int(np.count_nonzero(keep))):
            return None
        whole = replace(self, selection=None, span=None)
        keys, starts = (whole._open()[name] for name in ("key", "start"))
        cells = int(np.logical_or.reduceat(keep, starts[:-1]).sum())
        block = self.block._replace(offset=out.tell(), size=size, cells=cells, is_selection=True)
        totals, written, corners = CellTotals(block.codes, len(keys)), 0, []
        for begin in range(0, len(keep), CHUNK_POINTS):
            if len(rows := begin + np.flatnonzero(keep[begin : begin + CHUNK_POINTS])):
                xyz, codes = (whole._open()[name].take(rows, axis=0) for name in ("xyz", "code"))
                totals.add(starts.searchsorted(rows, "right") - 1, codes, position_hashes(xyz))
                block.columns()["row"].write(out, rows, written)
                written += len(rows)
                near = xyz[((xyz >= block.lower) & (xyz <= block.upper)).all(axis=1)]
                corners += [near.min(axis=0), near.max(axis=0)] if len(near) else []
        corners = corners or [xyz[0]]  # it has only stray points
        bounded = block._replace(lower=np.min(corners, axis=0).tolist(), upper=np.max(corners, axis=0).tolist())
        return totals.write(bounded, keys, out)

    @property
    def _own(self) -> Block:
        return self.selection[1] if self.selection else self.block

    @property
    def _cells(self) -> tuple[int, int]:
        return self.span or (0, self._own.cells)

    @cached_property
    def _lattice(self) -> Lattice:
        return Lattice(*self.block.lattice)

    @cached_property
    def _columns(self) -> list[tuple[str | bytes, dict[str, Column]]]:
        blocks = [(self.store, self.block), *([self.selection] if self.selection else [])]
        return [(store, block.columns()) for store, block in blocks]

    @cached_property
    def _totals(self) -> tuple[list[int], list[int]]:
        if self.span is None:
            return self._own.counts, list(self._own.hashes)
        counts, hashes = (np.diff(self._open()[name][:, list(self.span)])[:, 0] for name in ("before", "hashed"))
        return counts.tolist(), hashes.tolist()

    @cached_property
    def _bounds(self) -> np.ndarray:
        bounds = np.array([self._own.lower, self._own.upper])
        if self.span:
            axis, side = self._lattice.axis, self._lattice.side
            first, last = self._open()["key"][[self.span[0], self.span[1] - 1]] >> KEY_SHIFT
            edges = (self._lattice.x, self._lattice.y)[axis] + np.array([first - 1e-6, last + 1 + 1e-6]) * side
            bounds[:, axis] = edges.clip(*bounds[:, axis])
        return bounds

    def _touched(self, stored: dict[str, np.ndarray], lower: np.ndarray | None, upper: np.ndarray | None) -> np.ndarray:
        first, last = self._cells
        if lower is None or upper is None:
            return np.arange(first, last)
        columns, rows = self._lattice.cells(np.array([lower[:2], upper[:2]], np.float64))
        begin, end = first + stored["key"][first:last].searchsorted(np.add(columns, (0, 1)) << KEY_SHIFT)
        row = stored["key"][begin:end] & (2**KEY_SHIFT - 1)
        return begin + np.flatnonzero((row >= rows[0]) & (row <= rows[1]))

    def _take(self, stored: dict[str, np.ndarray], rows: np.ndarray, attributes: Collection[str] | None) -> Points:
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

    def _open(self) -> dict[str, np.ndarray]:
        """Views of the columns, with a selection's cells in place of the block's.

        The mapping ends with them, so neither memory nor open files add up.
        """
        views: dict[str, np.ndarray] = {}
        for store, columns in self._columns:
            buffer: Any = store
            if isinstance(store, str):
                try:
                    with open(store, "rb", buffering=0) as file:
                        buffer = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
                except FileNotFoundError:
                    raise PointrankError(
                        f"The cached copy of {self.source} was deleted while in use. "
                        "Run the command again to rebuild it."
                    ) from None
            views |= {name: column.view(buffer) for name, column in columns.items()}
        return views


def _first_rows(stored: dict[str, np.ndarray], cells: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The block's rows of the first `counts` points of each cell."""
    rows = np.repeat(stored["start"].take(cells) - counts.cumsum() + counts, counts)
    rows += np.arange(len(rows))
    return stored["row"].take(rows) if "row" in stored else rows
