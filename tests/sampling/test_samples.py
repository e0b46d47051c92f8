from dataclasses import replace

import numpy as np
import pytest

from pointrank.data import Points
from pointrank.sampling import Augmentation, SampleSpec, collate, make_sample
from pointrank.sampling.inputs import input_width
from tests.sampling.scenes import ORIGIN, village

SPEC = SampleSpec("aerial", "radius", 15.0, 512, context="terrain")


def sample(points, spec=SPEC, seed=0, centre=ORIGIN + np.array([20, 20, 2]), **options):  # noqa: B008
    bounds = (points.xyz.min(axis=0), points.xyz.max(axis=0))
    return make_sample(spec, points, centre, np.random.default_rng(seed), bounds=bounds, **options)


def test_a_sparse_sample_is_padded_and_masked():
    points = village(density=0.2)
    cut = sample(points)
    batch = collate([cut, sample(village())], SPEC)
    assert batch.counts[0] == len(set(cut.rows)) < 200
    assert batch.xyz.shape == (2, 512, 3)
    assert (batch.labels[~batch.mask] == -1).all()
    assert np.array_equal(batch.labels[0][batch.mask[0]], points.labels[cut.rows])


def test_filling_duplicates_are_mixed_in_and_never_scored():
    points = village(density=0.2)
    masked, filled = sample(points), sample(points, replace(SPEC, fill="duplicate"))
    assert len(filled.rows) == 512
    assert sorted(filled.rows[filled.labels >= 0]) == sorted(masked.rows)
    assert (filled.rows[filled.labels < 0] == -1).all()
    assert (filled.labels[:50] < 0).any()


def test_a_dense_strip_is_thinned_evenly_unless_the_paper_is_followed():
    points = village(density=40)
    points = points.take(np.flatnonzero((points.xyz[:, 1] > ORIGIN[1] + 20) | (points.index % 20 == 0)))
    assert 0.45 < (sample(points).xyz[:, 1] > 0).mean() < 0.75
    assert (sample(points, replace(SPEC, published=True)).xyz[:, 1] > 0).mean() > 0.9


def test_a_sample_is_the_same_at_utm_coordinates_and_near_the_origin():
    points = village()
    far, near = sample(points), sample(replace(points, xyz=points.xyz - ORIGIN), centre=np.array([20.0, 20, 2]))
    assert np.array_equal(far.rows, near.rows)
    np.testing.assert_allclose(far.xyz, near.xyz, atol=1e-6)


@pytest.mark.parametrize("context", ["none", "terrain", "room", "room_xyz", "xyz"])
@pytest.mark.parametrize("count", [1, 400])
def test_inputs_are_finite_and_a_missing_feature_is_zero(context, count):
    spec = replace(SPEC, context=context, features=("rgb", "returns"))
    points = village(returns=(1, 2)).take(np.arange(count))
    features = sample(points, spec, centre=points.xyz[0]).features
    assert features.shape[1] == input_width(spec)
    assert np.isfinite(features).all()
    assert (features[:, :5] == (0, 0, 0, 1, -1)).all()


def test_normals_stay_perpendicular_to_their_surface():
    xy = np.random.default_rng(0).uniform(-1, 1, (200, 2))
    normals = np.tile(np.float32([-1, 0, 1]) / np.float32(2**0.5), (200, 1))
    plane = Points(np.column_stack([xy, xy[:, 0]]), np.zeros(200, np.int16), np.arange(200), {"normals": normals})
    spec = SampleSpec("shapes", "shape", 1.0, 200, features=("normals",))
    cut = sample(plane, spec, augmentation=Augmentation(rotate=True, mirror=True, stretch=0.3))
    assert np.abs((cut.xyz - cut.xyz[0]) @ cut.features[0]).max() < 1e-5
    assert np.abs(sample(plane, spec).xyz).max() == pytest.approx(1)


def test_the_papers_augmentation_drops_up_to_nine_tenths_and_adds_half_a_metre_of_noise():
    points, spec = village(), replace(SPEC, published=True)
    cuts = [sample(points, spec, seed, augmentation=Augmentation(True, noise=0.5, drop=0.9)) for seed in range(40)]
    sizes = [len(cut.rows) for cut in cuts]
    assert 51 <= min(sizes) < 120
    assert 450 < max(sizes) <= 512
    errors = np.concatenate([15 * cut.xyz[:, 2] - (points.xyz[cut.rows, 2] - ORIGIN[2] - 2) for cut in cuts])
    assert errors.std() == pytest.approx(0.5, rel=0.05)
