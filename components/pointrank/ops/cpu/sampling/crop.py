"""The points in a region around each centre."""

import numpy as np
from numpy import ndarray as Array

from pointrank.compiled import njit


@njit()
def crop(
    xyz: Array, centre: Array, first: Array, count: Array, centres: Array, radius: Array, square: bool, vertical: float
) -> tuple[Array, Array]:
    rows, counts, found = np.empty(count.sum() + 1, np.int64), np.zeros(len(centres), np.int64), np.uint64(0)
    for span, own in enumerate(centre):
        cx, cy, cz, limit, before = centres[own, 0], centres[own, 1], centres[own, 2], radius[own] ** 2, found
        for row in range(np.uint64(first[span]), np.uint64(first[span] + count[span])):
            x, y, z = (xyz[row, 0] - cx) ** 2, (xyz[row, 1] - cy) ** 2, (xyz[row, 2] - cz) ** 2
            rows[found] = row
            found += np.uint64((max(x, y) if square else x + y + vertical * z) <= limit)
        counts[own] += np.int64(found - before)
    return rows[:found], counts
