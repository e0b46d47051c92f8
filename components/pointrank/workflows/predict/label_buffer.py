"""A file's labels on disk, in the file's order: filled area by area, and read row by row."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from pointrank import ops
from pointrank.data import Cloud
from pointrank.data.io.chunk import CHUNK_POINTS
from pointrank.data.io.edit import LABEL
from pointrank.limits import MAX_COORDINATE

NONE = np.array((-1, 0), LABEL)
SEARCHED_POINTS = 1000
"""Around a position, the nearest classified point is looked for among about so many."""


class LabelBuffer:
    """The file is mapped only while it is used, so that it does not add to the resident memory."""

    def __init__(self, path: Path, cloud: Cloud, codes: Sequence[int], on_read: Callable[[int], None]) -> None:
        self._path, self._cloud, self._codes, self._on_read = path, cloud, np.array(codes), on_read
        self._rows = 0
        self.counts = np.zeros(len(codes), np.int64)
        """The rows of each class."""
        path.write_bytes(b"")

    def fill(self, rows: np.ndarray, probabilities: np.ndarray) -> None:
        first, stop = int(rows.min()), int(rows.max()) + 1
        with self._path.open("ab") as file:  # a full disk is an error here, but a crash in a mapping
            for start in range(self._rows, stop, CHUNK_POINTS):
                file.write(np.full(min(CHUNK_POINTS, stop - start), NONE).tobytes())
        self._rows = max(self._rows, stop)
        classes, labels = probabilities.argmax(axis=1), np.empty(len(rows), LABEL)
        labels["code"] = self._codes[classes]
        labels["confidence"] = np.take_along_axis(probabilities, classes[:, None], axis=1)[:, 0]
        self.counts += np.bincount(classes, minlength=len(self._codes))
        window = 4 * CHUNK_POINTS  # the rows of an area may lie all over the file
        for start in range(first, stop, window):
            if len(inside := np.flatnonzero((rows >= start) & (rows < start + window))):
                self._map(start, min(start + window, stop))[rows[inside] - start] = labels[inside].view(np.int64)

    def between(self, start: int, stop: int) -> np.ndarray:
        labels = np.full(stop - start, NONE)
        found = np.fromfile(self._path, LABEL, stop - start, offset=min(start, self._rows) * LABEL.itemsize)
        labels[: len(found)] = found
        self._on_read(int(np.count_nonzero(found["code"] >= 0)))
        return labels

    def nearest(self, xyz: np.ndarray) -> np.ndarray:
        labels = np.full(len(xyz), NONE)
        usable = np.flatnonzero((np.abs(xyz) <= MAX_COORDINATE).all(axis=1))
        side = math.sqrt(SEARCHED_POINTS / self._cloud.density)
        squares = np.floor((xyz[usable, :2] - self._cloud.lower[:2]) / side).view(np.complex128).ravel()
        order = squares.argsort()
        for group in np.split(usable[order], np.flatnonzero(np.diff(squares[order])) + 1) if len(usable) else ():
            lower, upper, margin = xyz[group].min(axis=0), xyz[group].max(axis=0), side / 4
            while not len(near := self._cloud.read(lower - margin, upper + margin, CHUNK_POINTS, attributes=())):
                margin *= 2
            rows = near.index[ops.nearest(near.xyz, xyz[group])[:, 0]]
            labels[group] = self._map(0, self._rows)[rows].view(LABEL)
        return labels

    def _map(self, start: int, stop: int) -> np.ndarray:
        """Each label as one number, which numpy copies far faster than a record."""
        return np.memmap(self._path, np.int64, "r+", start * LABEL.itemsize, (stop - start,))
