from dataclasses import replace

import numpy as np
import pytest

from pointrank.inference.predictor import Prediction, Region
from pointrank.workflows.predict.heights import classify_with_heights, over_ground

WRONG_TERRAIN = 100.0


def hillside(side=80, seed=0):
    """Points on and over a slope, and their heights over it."""
    rng = np.random.default_rng(seed)
    xy = rng.uniform(0, side, (4 * side * side, 2))
    height = rng.choice([0, 0, 0.3, 1, 12], len(xy))
    return np.column_stack([xy, xy @ (0.5, -0.2) + height]), height


class Oracle:
    """Knows the classes of `hillside`, and has a terrain that is far off."""

    def __init__(self, *classes):
        self.classes = classes

    def classify(self, regions, height):
        for region in regions:
            over = region.attributes["over"][: region.core, 0]
            yield Prediction((over > 0).astype(np.uint8), over, noise=over < 0, height=over + WRONG_TERRAIN)


def region_of(xyz, height, core):
    order = np.argsort(~core, kind="stable")
    bounds = np.array([xyz.min(axis=0), xyz.max(axis=0)])
    return Region(xyz[order], int(core.sum()), {"over": height[order, None]}, bounds[0], bounds)


@pytest.mark.parametrize("seed", range(3))
def test_the_ground_spans_a_closed_canopy_whatever_the_terrain_says(seed):
    xyz, height = hillside(seed=seed)
    canopy = np.hypot(*(xyz[:, :2] - 40).T) < 6
    found = over_ground(xyz, (height == 0) & ~canopy, height + WRONG_TERRAIN)
    assert found[canopy] == pytest.approx(height[canopy], abs=0.01)
    assert np.quantile(np.abs(found - height), 0.99) < 0.05


def test_the_terrain_takes_over_gradually_where_no_ground_is_near():
    xyz, height = hillside()
    x, over_terrain = xyz[:, 0], height + WRONG_TERRAIN
    share = (over_ground(xyz, (height == 0) & (x < 30), over_terrain) - height) / WRONG_TERRAIN
    assert share == pytest.approx(((x - 37.5) / 8).clip(0, 1), abs=0.15)
    assert share[x > 47] == pytest.approx(1, abs=1e-4)
    assert np.array_equal(over_ground(xyz, x < 0, over_terrain), over_terrain)


@pytest.mark.parametrize("ground", [[(0, 0, 0)], [(x, 0, 0) for x in range(9)], np.argwhere(np.ones((9, 9, 1)))])
def test_ground_that_is_a_point_a_line_or_a_lattice(ground):
    xyz = np.vstack([ground, [(1, 1, 2)]]).astype(float)
    assert over_ground(xyz, xyz[:, 2] == 0, np.full(len(xyz), WRONG_TERRAIN)) == pytest.approx(xyz[:, 2], abs=1e-3)


def test_a_tile_without_ground_has_that_of_its_neighbours_and_noise_is_no_ground():
    xyz, height = hillside()
    tile = (np.abs(xyz[:, :2] - 40) < 5).all(axis=1)
    height[::50], xyz[::50, 2] = -1, -60
    kept = ~tile | (height > 0)
    region = region_of(xyz[kept], height[kept], tile[kept])
    found, alone = classify_with_heights(Oracle("Bare earth", "tree"), [region, replace(region, xyz=xyz[tile & kept])])
    assert np.array_equal(found.confidence, height[tile & kept])
    assert found.height == pytest.approx(height[tile & kept], abs=0.01)
    assert alone.height == pytest.approx(height[tile & kept] + WRONG_TERRAIN)


def test_a_model_without_a_ground_class_measures_from_the_terrain():
    xyz, height = hillside(20)
    (found,) = classify_with_heights(Oracle("other", "tree"), [region_of(xyz, height, west := xyz[:, 0] < 10)])
    assert found.height == pytest.approx(height[west] + WRONG_TERRAIN)
