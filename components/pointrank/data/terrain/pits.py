"""Pits: lowest points that lie far under what is around them, and so may be low noise.

Ground under a canopy is no pit, since a canopy is not smooth and there is more ground nearby. Nor is a ditch, which
goes on to either side; nor a hollow, over which there are no points.
"""

import numpy as np

from pointrank.compiled import njit
from pointrank.data.terrain.grid import AXES, Links, link, lowest_per_cell

SIZES_M = (1.0, 2.0, 4.0, 8.0)
RANKS = 5
"""How many of a cell's lowest points are looked at."""


def find_pits(nodes: np.ndarray, z: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """Which of the lowest points of 1 m cells are in a pit. `z` and `cells` are those of all points.

    Looks from fine to coarse: a cluster is one pit in a coarse grid, and there a forest's ground is smooth.
    """
    floors, tops = _floors_and_tops(nodes, z, cells)
    pits, rows = np.zeros(len(nodes), bool), np.arange(len(nodes))
    for size in SIZES_M:
        lowest, cells = lowest_per_cell(nodes, size)
        xyz = nodes.take(lowest, axis=0)
        links = link(xyz, size)
        planes = _ceilings(xyz, floors[lowest] if size == 1 else xyz[:, 2].copy(), links, size)
        if size > 2:
            _ring_ceilings(xyz, links, size, planes)
        ceilings = _evaluate(planes, cells, nodes)
        sparse = (np.bincount(cells) < 0.7 * size**2)[cells]  # where a lack of points over a pit says nothing
        found = (nodes[:, 2] < ceilings) & (sparse | (tops[rows] > ceilings))
        pits[rows[found]] = True
        nodes, rows = nodes.compress(~found, axis=0), rows[~found]
    return pits


@njit()
def _floors_and_tops(nodes: np.ndarray, z: np.ndarray, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each cell, a low z that stays on the ground when many cells hold noise; and the highest, if it tells."""
    counts, lows, tops = np.zeros(len(nodes), np.int32), np.empty((len(nodes), RANKS)), nodes[:, 2].copy()
    for i, cell in enumerate(cells):
        place = min(counts[cell], RANKS)
        while place and z[i] < lows[cell, place - 1]:
            if place < RANKS:
                lows[cell, place] = lows[cell, place - 1]
            place -= 1
        if place < RANKS:
            lows[cell, place] = z[i]
        counts[cell], tops[cell] = counts[cell] + 1, max(tops[cell], z[i])
    floors = nodes[:, 2].copy()
    for cell, count in enumerate(counts):
        if count < 3:
            tops[cell] = np.inf
        else:
            floors[cell] = lows[cell, min(1 + int(count) // 12, RANKS - 1)]
    return floors, tops


@njit()
def _evaluate(planes: np.ndarray, cells: np.ndarray, xyz: np.ndarray) -> np.ndarray:
    z = np.empty(len(xyz))
    for i, cell in enumerate(cells):
        z[i] = planes[cell, 0] * xyz[i, 0] + planes[cell, 1] * xyz[i, 1] + planes[cell, 2]
    return z


@njit()
def _ring_ceilings(xyz: np.ndarray, links: Links, size: float, planes: np.ndarray) -> None:
    """Give a level ceiling to cells that lie far under all but one of those 1.5 to 4 cells away, smooth or not."""
    before, after, depth = links.before, links.after, 0.6 + 0.2 * size
    for i in range(len(xyz)):
        lowest, second, count = np.inf, np.inf, 0
        for side in range(2 * AXES):
            j = i
            while second > xyz[i, 2] + depth:
                j = before[j, side] if side < AXES else after[j, side - AXES]
                distance = (xyz[j, 0] - xyz[i, 0]) ** 2 + (xyz[j, 1] - xyz[i, 1]) ** 2
                if j < 0 or distance > (4 * size) ** 2:
                    break
                if distance > (1.5 * size) ** 2:
                    lowest, second, count = min(lowest, xyz[j, 2]), min(second, max(lowest, xyz[j, 2])), count + 1
        own = planes[i, 0] * xyz[i, 0] + planes[i, 1] * xyz[i, 1] + planes[i, 2]
        if count > 5 and second - depth > max(xyz[i, 2], own):
            planes[i, 0], planes[i, 1], planes[i, 2] = 0, 0, second - depth


@njit()
def _ceilings(xyz: np.ndarray, floors: np.ndarray, links: Links, size: float) -> np.ndarray:
    """For each cell, the plane z = ax + by + c under which its points are in a pit of its neighbours' smooth floors."""
    before, after, least = links.before, links.after, 0.15 + 0.2 * size
    planes, around = np.zeros((len(xyz), 3)), np.empty((2 * AXES, 3))
    for i in range(len(xyz)):
        planes[i, 2], hollow, count, level = -np.inf, 0, 0, False
        for axis in range(AXES):
            j, k = before[i, axis], after[i, axis]
            hollow += (j < 0) | (k < 0) | (floors[j] + floors[k] - 2 * xyz[i, 2] > least)
        if hollow < 2:
            continue
        for side in range(2 * AXES):
            j = before[i, side] if side < AXES else after[i, side - AXES]
            x, y, z = xyz[j, 0] - xyz[i, 0], xyz[j, 1] - xyz[i, 1], floors[j] - xyz[i, 2]
            around[count, 0], around[count, 1], around[count, 2] = x, y, z
            usable = (j >= 0) & (x * x + y * y > (0.6 * size) ** 2) & (x * x + y * y < (4 * size) ** 2)
            count += usable  # nearer ones may be of its own cluster
            level |= usable & (abs(z) < 0.3 * least)
        if level:
            continue
        for used in range(count, max(count - 3, 4), -1):  # two neighbours may be off the plane
            a, b, depth, scatter, worst = _fit_plane(around, used)
            if depth > least + 5 * scatter:
                nearest = np.inf
                for n in range(count):
                    nearest = min(nearest, abs(around[n, 2]), abs(around[n, 2] - a * around[n, 0] - b * around[n, 1]))
                if nearest >= 0.3 * depth:
                    ceiling = xyz[i, 2] + depth - least - 5 * scatter
                    planes[i, 0], planes[i, 1], planes[i, 2] = a, b, ceiling - a * xyz[i, 0] - b * xyz[i, 1]
                break
            for n in range(3):
                around[worst, n], around[used - 1, n] = around[used - 1, n], around[worst, n]
    return planes


@njit()
def _fit_plane(xyz: np.ndarray, count: int) -> tuple[float, float, float, float, int]:
    """a, b and c of z = ax + by + c through the first points, their scatter about it, and the one that fits worst."""
    x = y = z = xx = xy = yy = xz = yz = 0.0
    for n in range(count):
        u, v, w = xyz[n, 0], xyz[n, 1], xyz[n, 2]
        x, y, z, xx, xy, yy, xz, yz = x + u, y + v, z + w, xx + u * u, xy + u * v, yy + v * v, xz + u * w, yz + v * w
    x, y, z = x / count, y / count, z / count
    xx, xy, yy = xx - count * x * x + 1e-3, xy - count * x * y, yy - count * y * y + 1e-3
    xz, yz = xz - count * x * z, yz - count * y * z
    a, b = (xz * yy - yz * xy) / (xx * yy - xy * xy), (yz * xx - xz * xy) / (xx * yy - xy * xy)
    c, squares, largest, worst = z - a * x - b * y, 0.0, 0.0, 0
    for n in range(count):
        square = (xyz[n, 2] - a * xyz[n, 0] - b * xyz[n, 1] - c) ** 2
        squares += square
        if square > largest:
            largest, worst = square, n
    return a, b, c, np.sqrt(squares / (count - 3)), worst
