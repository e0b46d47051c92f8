import numpy as np
import pytest
from scipy.interpolate import LinearNDInterpolator

from pointrank.data.terrain.tin import Tin


def grown(xyz, rng):
    tin = Tin(xyz)
    for rows in np.array_split(rng.permutation(len(xyz)), 3):
        tin.add(rows)
    return tin


@pytest.mark.parametrize("seed", range(3))
def test_heights_are_those_over_scipys_triangulation(seed):
    rng = np.random.default_rng(seed)
    xyz, points = rng.uniform(0, 40, (800, 3)), rng.uniform(5, 35, (500, 3))
    heights = grown(xyz, rng).measure(points, np.full(len(points), -1, np.int32))[0]
    expected = points[:, 2] - LinearNDInterpolator(xyz[:, :2], xyz[:, 2])(points[:, :2])
    np.testing.assert_allclose(heights, expected, atol=1e-4)


def test_a_regular_grid_gives_its_plane_inside_and_just_outside():
    rng = np.random.default_rng(0)
    grid, xy = 4.0 * np.array(list(np.ndindex(12, 12))), rng.uniform(-2, 46, (500, 2))
    tin = grown(np.column_stack([grid, grid @ (0.2, -0.1)]), rng)
    heights = tin.measure(np.column_stack([xy, xy @ (0.2, -0.1)]), np.full(len(xy), -1, np.int32))[0]
    assert np.abs(heights).max() < 0.06
