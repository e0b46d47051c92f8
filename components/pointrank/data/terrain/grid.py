"""Sparse grids: the lowest point of each occupied cell, and its neighbours along rows, columns and diagonals.

Time and memory follow the occupied cells, so a corridor or a stray point costs no more than its points.
"""

import numpy as np

from pointrank.compiled import njit

AXES = 4
"""Rows, columns and the two diagonals. `links[i, axis]` lies before point i, and `links[i, AXES + axis]` after it."""
FARTHEST_LINK_M = 400.0
_LINES = 1 << 14  # lines this many cells apart share a slot, and are told apart by distance


def lowest_per_cell(xyz: np.ndarray, size: float) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the cells' lowest points, in the grid's row order; and each point's place among them."""
    keys, rows, cells = _hash_cells(xyz, size)
    order = keys.argsort()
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


@njit()
def link(xyz: np.ndarray, size: float) -> np.ndarray:
    """For points in row order, one to a cell: the next point in each of eight directions, or -1."""
    links = np.full((len(xyz), 2 * AXES), -1, np.int32)
    latest = np.full((AXES, _LINES), -1, np.int32)
    for i in range(len(xyz)):
        column, row = int(np.floor(xyz[i, 0] / size)), int(np.floor(xyz[i, 1] / size))
        for axis, line in enumerate((row, column, row + column, row - column)):
            j = latest[axis, line & (_LINES - 1)]
            latest[axis, line & (_LINES - 1)] = i
            if j >= 0 and (xyz[i, 0] - xyz[j, 0]) ** 2 + (xyz[i, 1] - xyz[j, 1]) ** 2 < FARTHEST_LINK_M**2:
                links[i, axis], links[j, AXES + axis] = j, i
    return links
