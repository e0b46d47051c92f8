import numpy as np
import pytest
from scipy import ndimage

from pointrank.sampling.terrain import WINDOWS, _erode, heights
from tests.sampling.scenes import ORIGIN, village


@pytest.mark.parametrize("window", WINDOWS)
@pytest.mark.parametrize("shape", [(1, 1), (7, 40), (51, 13)])
def test_erosion_is_scipys_minimum_filter(shape, window):
    grid = np.random.default_rng(0).normal(size=shape).astype(np.float32)
    grid[grid > 0.5] = np.inf
    assert np.array_equal(_erode(grid, window), ndimage.minimum_filter(grid, window, mode="nearest"))


def test_the_widest_opening_follows_the_slope_and_shows_the_roof():
    points = village()
    height = heights(np.float32(points.xyz - ORIGIN))[:, 4]
    assert np.median(height[points.labels == 0]) < 0.15
    assert np.median(height[points.labels == 1]) == pytest.approx(6, abs=1)
