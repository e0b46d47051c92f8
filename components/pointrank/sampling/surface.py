"""The shape of the surface around each point, from the covariance of its nearest neighbours."""

import math

import numpy as np

from pointrank import ops
from pointrank.compiled import njit

NEIGHBOURS = 10
WIDTH = 4


def surface(xyz: np.ndarray, spacing: float) -> np.ndarray:
    """Each point's roughness, flatness to the horizon, neighbourhood size, and offset from the plane that fits it."""
    xyz = xyz / np.float32(spacing)
    roughness, upward, size, offset = _fit_planes(xyz, ops.nearest(xyz, xyz, min(NEIGHBOURS, len(xyz))))
    channels = [np.log1p(25 * roughness) - 1.3, 2 * upward - 1, np.log1p(2.5 * size) - 1.2, np.tanh(3.5 * offset)]
    return np.stack(channels, axis=1)


@njit()
def _fit_planes(xyz: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """[4, n]: the least standard deviation, |z| of its direction, the greatest one, and the point's offset along it."""
    planes, share = np.empty((WIDTH, len(xyz)), np.float32), 1 / neighbours.shape[1]
    for row in range(len(xyz)):
        mx = my = mz = xx = xy = xz = yy = yz = zz = 0.0
        for other in neighbours[row]:
            x = float(xyz[other, 0] - xyz[row, 0])
            y = float(xyz[other, 1] - xyz[row, 1])
            z = float(xyz[other, 2] - xyz[row, 2])
            mx, my, mz = mx + x * share, my + y * share, mz + z * share
            xx, xy, xz, yy, yz, zz = xx + x * x, xy + x * y, xz + x * z, yy + y * y, yz + y * z, zz + z * z
        xx, yy, zz = xx * share - mx * mx, yy * share - my * my, zz * share - mz * mz
        xy, xz, yz = xy * share - mx * my, xz * share - mx * mz, yz * share - my * mz

        # The eigenvalues of a symmetric 3 x 3 matrix are the roots of a cubic, which has a trigonometric solution.
        mean = (xx + yy + zz) / 3
        a, b, c = xx - mean, yy - mean, zz - mean
        spread = math.sqrt((a * a + b * b + c * c + 2 * (xy * xy + xz * xz + yz * yz)) / 6) + 1e-30
        determinant = a * (b * c - yz * yz) - xy * (xy * c - yz * xz) + xz * (xy * yz - b * xz)
        angle = math.acos(min(1.0, max(-1.0, determinant / (2 * spread**3)))) / 3
        least, most = mean + 2 * spread * math.cos(angle + 2 * math.pi / 3), mean + 2 * spread * math.cos(angle)

        # The adjugate of (covariance - least) is a multiple of normal x normal: its last column is nz * normal.
        a, b, c = xx - least, yy - least, zz - least
        nx, ny, nz = xy * yz - xz * b, xy * xz - a * yz, a * b - xy * xy
        trace = nz + b * c - yz * yz + a * c - xz * xz + 1e-12
        planes[0, row], planes[2, row] = math.sqrt(max(least, 0.0)), math.sqrt(max(most, 0.0))
        planes[1, row] = math.sqrt(min(1.0, max(0.0, nz / trace)))
        planes[3, row] = -(mx * nx + my * ny + mz * nz) / trace  # fades out on walls, which have no upper side
    return planes
