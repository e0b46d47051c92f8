"""Pits: lowest points that lie far under a smooth surface around them, and so may be low noise.

Ground under a canopy is no pit, since a canopy is not smooth; nor is a ditch, which goes on to either side.
"""

import numpy as np

from pointrank.compiled import njit
from pointrank.data.terrain.grid import AXES, link, lowest_per_cell

P = dict(sizes=(1.0, 2.0, 4.0, 8.0, 16.0), least=0.15, per=0.2, rough=5.0, level=0.3, comp=1, trim=3, top=16.0)


def find_pits(xyz: np.ndarray, sizes, raised) -> np.ndarray:
    """Looks from fine to coarse: a cluster is one pit in a coarse grid, and there a forest's ground is smooth."""
    pits, rows = np.zeros(len(xyz), bool), np.arange(len(xyz))
    for size in sizes:
        lowest, cells = lowest_per_cell(xyz, size)
        low = ~raised[rows[lowest]]
        nodes = xyz.take(lowest[low], axis=0)
        planes = np.full((len(lowest), 3), (0, 0, -np.inf))
        planes[low] = (_ceilings(nodes, link(nodes, size), size, P["least"] + P["per"] * size, P["rough"], P["level"], P["comp"], P["trim"]))
        found = _under(xyz, cells, planes)
        pits[rows[found]] = True
        xyz, rows = xyz.compress(~found, axis=0), rows[~found]
    return pits


@njit()
def _under(xyz: np.ndarray, cells: np.ndarray, planes: np.ndarray) -> np.ndarray:
    under = np.empty(len(xyz), np.bool_)
    for i, cell in enumerate(cells):
        under[i] = xyz[i, 2] < planes[cell, 0] * xyz[i, 0] + planes[cell, 1] * xyz[i, 1] + planes[cell, 2]
    return under


@njit()
def _ceilings(xyz: np.ndarray, links: np.ndarray, size: float, least: float, rough: float, level: float, comp: int, trim: int) -> np.ndarray:
    """For each cell, the plane z = ax + by + c under which its points are in a pit."""
    planes = np.zeros((len(xyz), 3))
    planes[:, 2] = -np.inf
    around = np.empty((2 * AXES, 3))
    for i in range(len(xyz)):
        hollow = 0
        for axis in range(AXES):
            j, k = links[i, axis], links[i, AXES + axis]
            hollow += j < 0 or k < 0 or xyz[j, 2] + xyz[k, 2] - 2 * xyz[i, 2] > least
        if hollow < 2:
            continue
        count = 0
        for side in range(2 * AXES):
            j = links[i, side]
            x, y = xyz[j, 0] - xyz[i, 0], xyz[j, 1] - xyz[i, 1]
            if j >= 0 and (0.6 * size) ** 2 < x * x + y * y < (4 * size) ** 2:  # nearer ones may be of its cluster
                around[count, 0], around[count, 1], around[count, 2] = x, y, xyz[j, 2] - xyz[i, 2]
                count += 1
        for used in range(count, max(count - trim, 4), -1):
            a, b, depth, scatter, worst = _fit_plane(around, used)
            if depth > least + rough * scatter:
                company = 0
                for n in range(count):
                    along = around[n, 2] - a * around[n, 0] - b * around[n, 1]
                    company += min(abs(along), abs(around[n, 2])) < level * depth
                if company < comp:
                    c = xyz[i, 2] + depth - least - rough * scatter - a * xyz[i, 0] - b * xyz[i, 1]
                    planes[i, 0], planes[i, 1], planes[i, 2] = a, b, c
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
