"""Coarser clouds from finer ones."""

import torch
from torch import Tensor

from pointrank.ops.backend import kernels
from pointrank.ops.clouds import Clouds


def farthest_points(clouds: Clouds, n: int) -> tuple[Clouds, Tensor]:
    """Up to n points of each cloud: its first, then always the one farthest from those taken; and their rows."""
    n = min(n, clouds.width)
    return _select(clouds, kernels(clouds.xyz, "subsample").farthest_points(clouds, n), clouds.count.clamp(max=n))


def prefix(clouds: Clouds, ratio: int) -> tuple[Clouds, Tensor]:
    """The first 1/ratio of each cloud, rounded up, which is a random share of a shuffled cloud; and their rows."""
    places = torch.arange(-(-clouds.width // ratio), dtype=torch.int32, device=clouds.xyz.device)
    return _select(clouds, places[None], (clouds.count + (ratio - 1)) // ratio)


def voxel_grid(clouds: Clouds, cell: float, capacity: int) -> Clouds:
    """The mean point of each occupied cell, in the order of the cells' first points; at most `capacity` a cloud."""
    x, y, z = ((clouds.xyz * (1 / cell)).floor().long() & (1 << 20) - 1).unbind(1)  # wraps a million cells away
    keys = x << 40 | y << 20 | z
    sums, counts = kernels(clouds.xyz, "subsample").cell_sums(clouds, keys, min(capacity, clouds.width))
    return Clouds.from_padded(sums[..., :3] / sums[..., 3:], counts)


def _select(clouds: Clouds, places: Tensor, counts: Tensor) -> tuple[Clouds, Tensor]:
    """The first `counts` [B] of `places` [B, n], which count from each cloud's start."""
    rows = (places + clouds.start[:, None]).clamp(max=len(clouds.xyz) - 1)
    chosen = Clouds.from_padded(clouds.xyz.index_select(0, rows.flatten()).unflatten(0, rows.shape), counts)
    return chosen, chosen.pack(rows + 1) - 1
