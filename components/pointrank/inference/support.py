"""The thinned points that the network sees, and the way from their votes back to every original point."""

from collections.abc import Sequence

import numpy as np

from pointrank import ops
from pointrank.compiled import njit
from pointrank.data import Points
from pointrank.sampling import thin

NEIGHBOURS = 3


def join(parts: Sequence[Points]) -> Points:
    """One set of points from several. Each must have the same attributes."""
    attributes = {name: np.concatenate([part.attributes[name] for part in parts]) for name in parts[0].attributes}
    xyz, labels, index = (
        np.concatenate([getattr(part, name) for part in parts]) for name in ("xyz", "labels", "index")
    )
    return Points(xyz, labels, index, attributes)


def thin_and_shuffle(points: Points, voxel: float, limit: int | None = None) -> Points:
    """One point for each voxel, in an order that looks random but depends on the voxels alone.

    So the result does not follow the order of the file or how it was cut into tiles, and overlapping samples that
    take the first so many of their points take the same ones.
    """
    rows = thin(points.xyz, voxel)
    return points.take(rows[_scramble(points.xyz, rows, voxel).argsort()[:limit]])


@njit()
def _scramble(xyz: np.ndarray, rows: np.ndarray, voxel: float) -> np.ndarray:
    keys = np.empty(len(rows), np.uint64)
    for place, row in enumerate(rows):
        key = np.uint64(1)
        for axis in range(3):
            key = (key + np.uint64(np.int64(np.floor(xyz[row, axis] / voxel)))) * np.uint64(0xBF58476D1CE4E5B9)
            key = (key ^ (key >> np.uint64(29))) * np.uint64(0x94D049BB133111EB)
            key ^= key >> np.uint64(32)
        keys[place] = key
    return keys


class Support:
    """Points from `thin_and_shuffle`, and the weighted class probabilities that they have collected."""

    def __init__(self, points: Points, classes: int, voxel: float) -> None:
        self.points, self._voxel = points, voxel
        self.votes = np.zeros((len(points), classes), np.float32)
        self._by_x = points.xyz[:, 0].argsort()
        self._x, self._y = points.xyz[self._by_x, 0], points.xyz[self._by_x, 1]

    def within(self, lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
        """The rows inside an xy box, in order."""
        strip = slice(self._x.searchsorted(lower[0]), self._x.searchsorted(upper[0], "right"))
        y = self._y[strip]
        return np.sort(self._by_x[strip][(y >= lower[1]) & (y <= upper[1])])

    def interpolate(self, xyz: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """float32 [n, C]: probabilities at `xyz`, from the nearest of `rows` that have votes."""
        votes = self.votes.take(rows, axis=0)
        voted = np.flatnonzero(votes @ np.ones(votes.shape[1], np.float32))
        known = self.points.xyz.take(rows[voted], axis=0)
        return _blend(xyz, known, votes.take(voted, axis=0), ops.nearest(known, xyz, NEIGHBOURS), self._voxel / 10)


@njit()
def _blend(xyz: np.ndarray, known: np.ndarray, votes: np.ndarray, nearest: np.ndarray, softening: float) -> np.ndarray:
    """Votes keep their weight, so a neighbour that was seen only from the rim of a sample counts for little."""
    blended = np.empty((len(xyz), votes.shape[1]), np.float32)
    sums = np.empty(votes.shape[1])
    for point in range(len(xyz)):
        sums[:] = 0
        for row in nearest[point]:
            if row >= 0:
                distance = softening**2
                for axis in range(3):
                    distance += (xyz[point, axis] - known[row, axis]) ** 2
                for label in range(len(sums)):
                    sums[label] += votes[row, label] / distance
        total = sums.sum()
        for label in range(len(sums)):
            blended[point, label] = sums[label] / total
    return blended
