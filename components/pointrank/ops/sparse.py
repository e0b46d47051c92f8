"""Occupied voxels in Z order, their neighbour tables, and convolution over those."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from pointrank.ops import plain
from pointrank.ops.backend import kernels, path_for
from pointrank.ops.clouds import Clouds
from pointrank.ops.curves import AXES, CLOUD, CODE_BITS, z_codes
from pointrank.ops.dense import product_dtype, require_shape

REACH = 2**15 - 8
"""The most voxels from the origin along an axis. A point beyond joins the outermost voxel."""


class Table(NamedTuple):
    rows: Tensor
    """int32 [K, Q]: the input that each output has at each offset; -1 for none."""
    used: Tensor
    """The number of outputs before the padding."""


class Links(NamedTuple):
    """Which inputs each output has, and the reverse. No input is that of two outputs at one offset."""

    inputs: Table
    outputs: Table

    def reversed(self) -> "Links":
        return Links(self.outputs, self.inputs)


@dataclass(frozen=True)
class Sites:
    """The occupied voxels of each cloud. There is room for one to each point, so none is ever dropped."""

    clouds: Clouds
    """Its `xyz` are whole numbers."""
    keys: Tensor
    """int64 [R]: ascending Z keys, and `plain.LAST` at padding."""
    static: bool
    """Whether shapes follow from shapes alone. If not, each level waits for the device and takes only what it needs."""

    @classmethod
    def of_points(cls, points: Clouds, cell: float, static: bool = True) -> tuple["Sites", Tensor]:
        """Also gives each point's site, int32 [R]; -1 at padding."""
        voxels = (points.xyz * (1 / cell)).floor().clamp(-REACH, REACH)
        keys, order = points.masked(points.owner.long() << CODE_BITS | z_codes(voxels + 2**15), plain.LAST).sort()
        sites, site = _distinct(points, keys, voxels[order], static)
        return sites, torch.empty_like(site).scatter_(0, order, site)

    def coarser(self) -> tuple["Sites", Tensor, Links]:
        """The sites of twice the size; each of these sites' parent; and the links from the eight children."""
        keys = self.clouds.masked(self.keys & CLOUD | (self.keys & ~CLOUD) >> 3, plain.LAST)
        sites, parent = _distinct(self.clouds, keys, (self.clouds.xyz / 2).floor(), self.static)
        corner, size = self.keys & 7, len(sites.keys)
        slots = (corner * size + parent).where(parent >= 0, 8 * size)
        children = parent.new_full((8 * size + 1,), -1).scatter_(0, slots, self.clouds.numbers)[:-1].view(8, size)
        parents = parent.where(corner == torch.arange(8, device=keys.device)[:, None], -1)
        return sites, parent, Links(Table(children, sites.used), Table(parents, self.used))

    def links(self, side: int) -> Links:
        """From the sites in a cube of this odd side around each. Offsets count up in z, then in y, then in x."""
        rows = kernels(self.keys, "sparse").find_sites(self.keys, _offsets(side, self.keys.device))
        return Links(Table(rows, self.used), Table(rows.flip(0), self.used))

    @cached_property
    def used(self) -> Tensor:
        return self.clouds.count.sum(dtype=torch.int32)


def site_mean(features: Tensor, site: Tensor, sites: Sites) -> Tensor:
    """[sites, C]: the mean of the `features` [R, C] of each site's points."""
    size = len(sites.keys)
    terms = functional.pad(features, (0, 1), value=1).where(site[:, None] >= 0, 0)
    target = site.where(site >= 0, torch.arange(len(site), device=site.device) % size)  # so that no sums collide
    sums = terms.new_zeros(size, terms.shape[1]).index_add(0, target, terms)
    return sums[:, :-1] / sums[:, -1:].clamp(min=1)


def sparse_conv(x: Tensor, weight: Tensor, links: Links) -> Tensor:
    """[Q, O]: the sum over offsets k of the linked row of `x` [P, I] times `weight[k]` [I, O]."""
    require_shape(x, links.outputs.rows.shape[1], weight.shape[1])
    if len(weight) != len(links.inputs.rows):
        raise ValueError(f"The weight has {len(weight)} offsets, and the links have {len(links.inputs.rows)}.")
    if path_for(x) == "plain":
        return plain.gather(x, links.inputs.rows.T).flatten(1) @ weight.flatten(0, 1)
    return _Convolution.apply(x.to(product_dtype(x)).contiguous(), weight, links)


def _distinct(fine: Clouds, keys: Tensor, voxels: Tensor, static: bool) -> tuple[Sites, Tensor]:
    """The sites among ascending `keys` that lie as the rows of `fine` do, and the site of each."""
    opens = fine.masked(functional.pad(keys[1:] != keys[:-1], (1, 0), value=True), False)
    opened = functional.pad(opens.cumsum(0, dtype=torch.int32), (1, 0))
    counts = opened[fine.start + fine.count] - opened[fine.start]
    clouds = Clouds.empty(counts, fine.width if static else int(counts.max()), len(keys) if static else None)
    first = torch.searchsorted(opened[1:], clouds.numbers, right=True).clamp(max=len(keys) - 1)
    clouds.xyz.copy_(clouds.masked(voxels[first]))
    return Sites(clouds, clouds.masked(keys[first], plain.LAST), static), fine.masked(opened[1:] - 1, -1)


@cache
def _offsets(side: int, device: torch.device) -> Tensor:
    """int64 [K, 3]: the part of each offset's Z code that belongs to each axis."""
    steps = torch.arange(side) - side // 2
    return (z_codes(torch.cartesian_prod(steps, steps, steps))[:, None] & torch.tensor(AXES)).to(device)


class _Convolution(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, links: Links) -> Tensor:
        ctx.kernels, ctx.links, weight = kernels(x, "sparse"), links, weight.to(x.dtype)
        ctx.save_for_backward(x, weight)
        return ctx.kernels.convolve(x, weight, links.inputs)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        (x, weight), gradient = ctx.saved_tensors, gradient.contiguous()
        to_x = ctx.kernels.convolve(gradient, weight.mT, ctx.links.outputs) if ctx.needs_input_grad[0] else None
        return to_x, ctx.kernels.weight_gradient(x, gradient, ctx.links.inputs), None
