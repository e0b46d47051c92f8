import numpy as np
import pytest
import torch
from scipy import ndimage

from pointrank import ops
from pointrank.data import Points
from pointrank.sampling.features import FEATURES, compute_features, input_width
from pointrank.sampling.features.heights import erode
from pointrank.sampling.features.surface import fit_planes
from pointrank.sampling.samplers import sampler_for
from pointrank.sampling.spec import SampleSpec
from tests.ops.conftest import device  # noqa: F401
from tests.ops.paths import GPU, NUMBA, on
from tests.sampling.scenes import ORIGIN, samples_of, village

MIDDLE = ORIGIN + np.array([20, 20, 2])
EVERYTHING = SampleSpec("aerial", "radius", 15.0, 2048, tuple(FEATURES))


def features(spec, points, centres, where="cpu"):
    samples = samples_of(spec, points, centres, where)
    return samples, compute_features(samples, sampler_for(spec))


@pytest.mark.parametrize("xyz", [np.zeros((1, 3)), np.arange(9)[:, None] * np.ones(3), village().xyz[:400] - MIDDLE])
def test_a_point_a_line_and_a_scene_give_finite_inputs(xyz):
    _, found = features(EVERYTHING, Points(xyz, np.zeros(len(xyz), np.int16), np.arange(len(xyz))), [xyz[0]])
    assert found.shape[1] == input_width(EVERYTHING)
    assert found.isfinite().all()


@on(NUMBA, GPU)
def test_a_sample_has_the_same_inputs_alone_on_a_cpu_and_among_others(device):  # noqa: F811
    points = village(rgb=(0.1, 0.2, 0.9))
    together = features(EVERYTHING, points, [MIDDLE, ORIGIN, MIDDLE + 7], device)[1].cpu()
    with ops.use_path("numba"):
        alone = features(EVERYTHING, points, [MIDDLE + 7])[1]
    assert torch.isclose(together[-len(alone) :], alone, atol=1e-3).all(1).float().mean() > 0.995


def test_a_missing_feature_is_zero():
    spec = SampleSpec("aerial", "radius", 15.0, 512, ("rgb@1", "returns@1"))
    assert (features(spec, village(returns=(1, 2)), [MIDDLE])[1] == torch.tensor([0, 0, 0, 1, -1])).all()


@pytest.mark.parametrize("seed", range(3))
def test_planes_agree_with_an_eigendecomposition(seed):
    xyz = np.random.default_rng(seed).normal(0, (4, 4, 0.5), (300, 3)).astype(np.float32)
    neighbours = np.linalg.norm(xyz[:, None] - xyz, axis=2).argsort(axis=1)[:, :10].astype(np.int32)
    values, vectors = np.linalg.eigh([np.cov(xyz[rows].T, bias=True) for rows in neighbours])
    normals = vectors[:, :, 0]
    offsets = ((xyz - xyz[neighbours].mean(axis=1)) * normals).sum(axis=1) * normals[:, 2]
    expected = [np.sqrt(values[:, 0]), np.abs(normals[:, 2]), np.sqrt(values[:, 2]), offsets]
    np.testing.assert_allclose(
        torch.stack(fit_planes(torch.tensor(xyz), torch.tensor(neighbours))), expected, atol=1e-3
    )


@pytest.mark.parametrize("window", [3, 7, 25])
@pytest.mark.parametrize("shape", [(1, 1), (7, 40), (51, 13)])
def test_erosion_is_scipys_minimum_filter(shape, window):
    grid = np.random.default_rng(0).normal(size=shape).astype(np.float32)
    grid[grid > 0.5] = np.inf
    assert np.array_equal(
        erode(torch.tensor(grid)[None], window)[0], ndimage.minimum_filter(grid, window, mode="nearest")
    )


def test_the_widest_opening_follows_the_slope_and_shows_the_roof():
    samples, found = features(SampleSpec("aerial", "radius", 30.0, 9999, ("local_heights@1",)), village(), [MIDDLE])
    height = torch.expm1(2 * (found[:, 4] + 1)) / 8
    assert height[samples.labels == 0].median() < 0.15
    assert height[samples.labels == 1].median() == pytest.approx(6, abs=1)
