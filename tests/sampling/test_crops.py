import numpy as np
import pytest

from pointrank.sampling import SampleSpec, crop, read_around, thin
from tests.sampling.scenes import ORIGIN, cloud, village

CENTRE = ORIGIN + np.array([12.0, 14.0, 1.2])


@pytest.mark.parametrize(
    ("sampler", "published", "distance"),
    [
        ("radius", False, lambda offsets: np.linalg.norm(offsets[:, :2], axis=1)),
        ("density", True, lambda offsets: np.linalg.norm(offsets, axis=1)),
        ("sphere", False, lambda offsets: np.linalg.norm(offsets, axis=1)),
        ("block", False, lambda offsets: np.abs(offsets[:, :2]).max(axis=1)),
    ],
)
def test_a_crop_holds_exactly_the_points_within_the_radius(sampler, published, distance):
    points, spec = village(), SampleSpec("aerial", sampler, 7.0, 1000, published=published)
    near = read_around(spec, cloud(points), CENTRE)
    assert set(near.index[crop(spec, near, CENTRE)]) == set(np.flatnonzero(distance(points.xyz - CENTRE) <= 7))


@pytest.mark.parametrize("count", [1, 300, 6000, 10_000])
@pytest.mark.parametrize("centre", [CENTRE, ORIGIN])
def test_knn_takes_the_nearest_points_even_at_a_corner(count, centre):
    points, spec = village(), SampleSpec("aerial", "knn", 7.0, count)
    near = read_around(spec, cloud(points), centre)
    expected = np.argsort(np.linalg.norm(points.xyz - centre, axis=1))[:count]
    assert set(near.index[crop(spec, near, centre)]) == set(expected)


@pytest.mark.parametrize("seed", range(8))
def test_thinning_keeps_one_point_of_every_voxel_whatever_the_order(seed):
    rng = np.random.default_rng(seed)
    xyz, cell = rng.normal(0, 3, (rng.integers(0, 3000), 3)), rng.uniform(0.2, 4)
    kept, order = thin(xyz, cell), rng.permutation(len(xyz))
    assert sorted(map(tuple, np.floor(xyz[kept] / cell))) == sorted(set(map(tuple, np.floor(xyz / cell))))
    assert set(order[thin(xyz[order], cell)]) == set(kept)
