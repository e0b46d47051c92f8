"""Sparse grids: the lowest point of each occupied cell, and its neighbours along rows, columns and diagonals.

Time and memory follow the occupied cells, so a corridor or a stray point costs no more than its points.
"""

from typing import NamedTuple

import numpy as np

from pointrank.compiled import njit

AXES = 4
"""Rows, columns and the two diagonals."""
FARTHEST_LINK_M = 400.0
_LINES = 1 << 14  # lines this many cells apart share a slot, and are told apart by distance


def lowest_per_cell(xyz: np.ndarray, size: float) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the cells' lowest points, in the grid's row order; and each point's place among them."""
    keys, rows, cells = _hash_cells(xyz, size)
    order = keys.argsort(kind="stable")  # which is quick on the long runs of a finer grid's cells
    places = np.empty(len(order), np.int32)
    places[order] = np.arange(len(order), dtype=np.int32)
    return rows[order], places[cells]


@njit()
def _hash_cells(xyz: np.ndarray, size: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    count, slots = 0, 64
    while slots < 2 * len(xyz):
        slots *= 2
    table = np.zeros(slots, np.int32)  # a cell's number plus one
    keys, rows, cells = np.empty(len(xyz), np.int64), np.empty(len(xyz), np.int32), np.empty(len(xyz), np.int32)
    for i in range(len(xyz)):
        x, y, z = xyz[i, 0], xyz[i, 1], xyz[i, 2]
        column, row = int(np.floor(x / size)), int(np.floor(y / size))
        key = (row << 32) + column
        block = ((row >> 2) * 73856093 + (column >> 2)) * 0x1E3779B97F4A7C15 >> 32
        slot = ((block << 4) + ((row & 3) << 2) + (column & 3)) & (slots - 1)  # 4 x 4 cells share a cache line
        while table[slot] and keys[table[slot] - 1] != key:
            slot = (slot + 17) & (slots - 1)
        if not table[slot]:
            keys[count], rows[count] = key, i
            count += 1
            table[slot] = count
        cell = cells[i] = table[slot] - 1
        best = rows[cell]
        if z < xyz[best, 2] or (z == xyz[best, 2] and (x, y) < (xyz[best, 0], xyz[best, 1])):
            rows[cell] = i
    return keys[:count], rows[:count], cells


class Links(NamedTuple):
    """Each point's links to the points before and after it on every axis, however far they are. All are [n, AXES]."""

    before: np.ndarray
    after: np.ndarray
    """Rows, or -1 where there is none."""
    lengths: np.ndarray
    slopes: np.ndarray
    """Of the link to the point before; 0 where there is none."""


def link(xyz: np.ndarray, size: float) -> Links:
    """For points in the grid's row order, one to a cell."""
    return Links(*_link(xyz, size))


@njit()
def _link(xyz: np.ndarray, size: float) -> tuple[np.ndarray, ...]:
    shape = len(xyz), AXES
    before, after = np.empty(shape, np.int32), np.empty(shape, np.int32)
    lengths, slopes = np.empty(shape, np.float32), np.empty(shape, np.float32)
    latest = np.full((AXES, _LINES), -1, np.int32)
    for i in range(len(xyz)):
        column, row = int(np.floor(xyz[i, 0] / size)), int(np.floor(xyz[i, 1] / size))
        for axis in range(AXES):
            line = (column if axis == 1 else row + (axis == 2) * column - (axis == 3) * column) & (_LINES - 1)
            j = latest[axis, line]
            length = np.sqrt((xyz[i, 0] - xyz[j, 0]) ** 2 + (xyz[i, 1] - xyz[j, 1]) ** 2)
            latest[axis, line], after[i, axis] = i, -1
            if j >= 0 and length < FARTHEST_LINK_M:
                before[i, axis], after[j, axis] = j, i
                lengths[i, axis], slopes[i, axis] = length, (xyz[i, 2] - xyz[j, 2]) / length
            else:
                before[i, axis], lengths[i, axis], slopes[i, axis] = -1, 0, 0
    return before, after, lengths, slopes
