"""Heights over the ground, as far as a sample's lowest points show it."""

import numpy as np

from pointrank.compiled import njit

CELL = 1.0
WINDOWS = (3, 9, 25)
MAX_CELLS = 512
WIDTH = len(WINDOWS) + 3


def heights(xyz: np.ndarray) -> np.ndarray:
    """[n, WIDTH]: each point's depth under its cell's top, and its height over five estimates of the ground.

    They are the cell's lowest point, a morphological opening for each window, and the lowest point in the widest one.
    An opening follows slopes, and removes whatever is narrower than its window.
    """
    x, y, z = np.ascontiguousarray(xyz.T)
    x, y = x - x.min(), y - y.min()
    side = max(CELL, x.max() / MAX_CELLS, y.max() / MAX_CELLS)
    row, column = (x / side).astype(np.intp), (y / side).astype(np.intp)
    shape = (row.max() + 1, column.max() + 1)
    cell = row * shape[1] + column
    low, top = np.full(shape, np.inf, z.dtype), np.full(shape, -np.inf, z.dtype)
    np.minimum.at(low.reshape(-1), cell, z)
    np.maximum.at(top.reshape(-1), cell, z)
    surfaces, occupied = [top, low], np.isfinite(low)
    for window in WINDOWS:
        eroded = _erode(low, window)
        surfaces.append(-_erode(np.where(occupied, -eroded, np.inf), window))
    return np.abs(z - np.array([surface.take(cell) for surface in (*surfaces, eroded)])).T


def _erode(grid: np.ndarray, window: int) -> np.ndarray:
    """SciPy's `minimum_filter`, whose overhead on grids this small was a third of a sample's time."""
    for _ in range(2):
        source, grid = np.ascontiguousarray(grid.T), np.full(grid.T.shape, np.inf, grid.dtype)
        _erode_rows(source, window // 2, grid)
    return grid


@njit()
def _erode_rows(source: np.ndarray, reach: int, out: np.ndarray) -> None:
    for row in range(len(source)):
        for other in range(max(row - reach, 0), min(row + reach + 1, len(source))):
            for column in range(source.shape[1]):
                out[row, column] = min(out[row, column], source[other, column])
