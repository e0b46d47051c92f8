import numpy as np
import pytest

from pointrank import ops
from pointrank.sampling.surface import _fit_planes, surface


@pytest.mark.parametrize("seed", range(3))
def test_planes_agree_with_an_eigendecomposition(seed):
    xyz = np.random.default_rng(seed).normal(0, (4, 4, 0.5), (300, 3)).astype(np.float32)
    neighbours = ops.nearest(xyz, xyz, 10)
    middles = xyz[neighbours].mean(axis=1)
    values, vectors = np.linalg.eigh([np.cov(xyz[rows].T, bias=True) for rows in neighbours])
    normals = vectors[:, :, 0]
    offsets = ((xyz - middles) * normals).sum(axis=1) * normals[:, 2]
    expected = [np.sqrt(values[:, 0]), np.abs(normals[:, 2]), np.sqrt(values[:, 2]), offsets]
    np.testing.assert_allclose(_fit_planes(xyz, neighbours), expected, atol=1e-3)


@pytest.mark.parametrize("xyz", [np.zeros((1, 3)), np.ones((20, 3)), np.arange(20)[:, None] * np.ones(3)])
def test_a_point_duplicates_and_a_line_give_finite_inputs(xyz):
    assert np.isfinite(surface(xyz.astype(np.float32), 0.5)).all()
