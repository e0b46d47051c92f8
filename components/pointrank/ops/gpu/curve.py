"""Large clouds sorted along a Z-order curve, so that a run of points has a small box and can be skipped whole."""

# Triton reads the annotations of a kernel as types to compile for, so its run-time arguments have none.
# mypy: allow-untyped-defs

from typing import NamedTuple

import torch
import triton
import triton.language as tl
from torch import Tensor

from pointrank.ops.clouds import Clouds

RUN = 32
"""Points in the shortest run, and short runs in a long one."""
FAR = 1e18
"""Bounds the box of a run without points: nothing reaches it, and its squared distance is still finite."""


class Curve(NamedTuple):
    places: Tensor
    """int32 [B, W]: each point's place in its cloud, in the curve's order; then -1, up to whole long runs."""
    xyz: Tensor
    """float32 [B, W, 3], in that order."""

    def boxes(self, run: int) -> Tensor:
        """float32 [B, W / run, 6]: the lower and upper corner of each run."""
        corners = torch.cat([self.xyz, -self.xyz], 2).where(self.places[..., None] >= 0, FAR)
        lower, upper = corners.unflatten(1, (-1, run)).amin(2).chunk(2, 2)
        return torch.cat([lower, -upper], 2)


def build_curve(clouds: Clouds) -> Curve:
    xyz = torch.nn.functional.pad(clouds.unpack(clouds.xyz), (0, 0, 0, -clouds.width % RUN**2))
    real = torch.arange(xyz.shape[1], device=xyz.device) < clouds.count[:, None]
    shifted = xyz - xyz.where(real[..., None], FAR).amin(1, keepdim=True)
    shifted = shifted.where(real[..., None], 0)
    cell = (shifted * (1023 / shifted.amax((1, 2), keepdim=True).clamp(min=1e-20))).int()
    for shift, keep in (16, 0x030000FF), (8, 0x0300F00F), (4, 0x030C30C3), (2, 0x09249249):
        cell = (cell | cell << shift) & keep
    order = (cell[..., 0] | cell[..., 1] << 1 | cell[..., 2] << 2).where(real, 1 << 30).argsort(1)
    return Curve(order.int().where(real, -1), xyz.gather(1, order[..., None].expand_as(xyz)))


@triton.jit
def box_gap(box, x, y, z):
    """The squared distance from points to boxes, less a little, so that rounding never hides a point inside."""
    x = tl.maximum(tl.maximum(tl.load(box) - x, x - tl.load(box + 3)), 0)
    y = tl.maximum(tl.maximum(tl.load(box + 1) - y, y - tl.load(box + 4)), 0)
    z = tl.maximum(tl.maximum(tl.load(box + 2) - z, z - tl.load(box + 5)), 0)
    return (x * x + y * y + z * z) * 0.99999


@triton.jit
def rank_key(distance, low):
    """An int64 that orders by a distance, whose bits keep its order, and then by a non-negative int32."""
    return distance.to(tl.int32, bitcast=True).to(tl.int64) << 32 | low.to(tl.int64)


@triton.jit
def key_distance(key):
    return (key >> 32).to(tl.int32).to(tl.float32, bitcast=True)
