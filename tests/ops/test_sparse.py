"""Voxels, their orders and their convolutions, against dictionaries and dense grids."""

from functools import partial
from itertools import product

import numpy as np
import pytest
import torch
from torch.nn import functional

from pointrank import ops
from pointrank.ops.curves import hilbert_keys, swap_xy, z_codes
from pointrank.ops.sparse import Sites, site_mean, sparse_conv
from tests.ops.paths import GPU, NUMBA, as_clouds, every_path, lattice_clouds, on, split
from tests.ops.test_fused import assert_matches

SIDE = 8


def skilling(voxel):
    axes, code, parity = list(voxel), 0, 0
    for bit, axis in product(range(15, -1, -1), range(3)):
        lower = (1 << bit) - 1
        if axes[axis] >> bit & 1:
            axes[0] ^= lower
        else:
            differing = (axes[0] ^ axes[axis]) & lower
            axes[0] ^= differing
            axes[axis] ^= differing
    for bit, axis in product(range(15, -1, -1), range(3)):
        parity ^= axes[axis] >> bit & 1
        code = code << 1 | parity
    return code


def test_the_orders_follow_their_definitions():
    voxels = torch.randint(2**16, (200, 3), generator=torch.Generator().manual_seed(0))
    codes, cloud = z_codes(voxels), 5 << 48
    digits = [zip(*(f"{number:016b}" for number in voxel), strict=True) for voxel in voxels.tolist()]
    assert codes.tolist() == [int("".join(map("".join, triples)), 2) for triples in digits]
    assert torch.equal(swap_xy(codes | cloud), z_codes(voxels[:, [1, 0, 2]]) | cloud)
    assert hilbert_keys(codes | cloud).tolist() == [skilling(voxel) | cloud for voxel in voxels.tolist()]


def test_hilberts_order_steps_from_neighbour_to_neighbour():
    voxels = torch.cartesian_prod(*[torch.arange(32)] * 3) + 4096
    assert (voxels[hilbert_keys(z_codes(voxels)).argsort()].diff(dim=0).abs().sum(1) == 1).all()


@every_path
@pytest.mark.parametrize("static", [True, False])
def test_every_point_has_its_voxel_on_every_grid(device, static):
    arrays = lattice_clouds([200, 1, 30])
    points = as_clouds(arrays, device)
    sites, site = Sites.of_points(points, 1 / 8, static)
    means = site_mean(points.xyz, site, sites)[site]
    for found, xyz in zip(split(means, points), arrays, strict=True):
        same = (np.floor(xyz * 8) == np.floor(xyz * 8)[:, None]).all(2)
        np.testing.assert_allclose(found, same @ xyz / same.sum(1, keepdims=True), atol=1e-6)
    for scale in 8, 4, 2:
        voxels = [np.floor(xyz * scale) for xyz in arrays]
        assert sites.clouds.count.tolist() == [len(np.unique(own, axis=0)) for own in voxels]
        np.testing.assert_array_equal(sites.clouds.xyz[site[:231]].cpu(), np.concatenate(voxels))
        sites, parent, _ = sites.coarser()
        site = parent[site]


def places(sites, side):
    """The cloud and the coordinates of each real site, in a grid of this side around the origin."""
    used = int(sites.used)
    return sites.clouds.owner[:used].cpu().long(), *(sites.clouds.xyz[:used].cpu().long() + side // 2).T


@every_path
@pytest.mark.parametrize(("kind", "inputs", "outputs"), [(3, 40, 20), (5, 3, 8), ("down", 16, 5), ("up", 8, 70)])
def test_sparse_convolution_is_dense_convolution_at_the_sites(device, kind, inputs, outputs):
    torch.manual_seed(0)
    fine, _ = Sites.of_points(as_clouds(lattice_clouds([20 if kind == 5 else 90, 1]), device, 0), 2 / SIDE)
    coarse, _, down = fine.coarser()
    source, target, links = {"down": (fine, coarse, down), "up": (coarse, fine, down.reversed())}.get(kind) or (
        fine,
        fine,
        fine.links(kind),
    )
    side = 2 if isinstance(kind, str) else kind
    first, second = (SIDE if sites is fine else SIDE // 2 for sites in (source, target))

    def reference(x, weight):
        grid = (
            x.new_zeros(2, first, first, first, inputs)
            .index_put(places(source, first), x[: int(source.used)])
            .movedim(4, 1)
        )
        cube = weight.unflatten(0, (side,) * 3).movedim((3, 4), (0, 1))
        if kind == "up":
            dense = functional.conv_transpose3d(grid, cube, stride=2)
        else:
            dense = functional.conv3d(grid, cube.transpose(0, 1), stride=first // second, padding=(side - 1) // 2)
        return functional.pad(
            dense.movedim(1, 4)[places(target, second)], (0, 0, 0, len(target.keys) - int(target.used))
        )

    x, weight = (
        torch.randn(len(source.keys), inputs, device=device),
        torch.randn(side**3, inputs, outputs, device=device),
    )
    assert_matches(lambda x, weight: sparse_conv(x, weight, links), reference, x, weight)


@on(NUMBA, GPU)
def test_a_large_convolution_gives_what_plain_torch_gives(device):
    x, weight = torch.randn(2700, 48, device=device), torch.randn(27, 48, 300, device=device)

    def convolve(x, weight, device):
        sites, site = Sites.of_points(as_clouds(lattice_clouds([2000, 700]), device), 1 / 16)
        rows = functional.pad(x, (0, 0, 0, len(site) - 2700))
        return sparse_conv(site_mean(rows, site, sites), weight, sites.links(3))[: int(sites.used)]

    def reference(x, weight):
        with ops.use_path("plain"):
            return convolve(x, weight, "cpu")

    assert_matches(partial(convolve, device=device), reference, x, weight)
