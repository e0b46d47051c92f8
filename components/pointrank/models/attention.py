"""Attention within patches: runs of sites along a space-filling curve."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

from pointrank import ops
from pointrank.models.blocks import Linear
from pointrank.ops.curves import hilbert_keys, swap_xy
from pointrank.ops.sparse import Sites

ROTATION_BASE = 100
BACKENDS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
"""cuDNN's plans again for each new shape."""


class Patches(NamedTuple):
    rows: Tensor
    """int32 [N, size]: the sites of each patch; -1 past the end of a cloud that is smaller than a patch."""
    places: Tensor
    """int32 [R]: where in all of those each site's result is; -1 at padding."""

    @classmethod
    def cut(cls, sites: Sites, order: int, size: int) -> "Patches":
        """`order` is Z, Z with x and y exchanged, or Hilbert's two. A last patch borrows from the one before."""
        clouds, size = sites.clouds, min(size, sites.clouds.width)
        keys = swap_xy(sites.keys) if order % 2 else sites.keys
        ranked = (hilbert_keys(keys) if order > 1 else keys).argsort()
        capacity = len(keys) // size + len(clouds.count) if sites.static else None
        patches = ops.Clouds.empty((clouds.count + (size - 1)) // size, -(-clouds.width // size), capacity)
        count, place = patches.masked(clouds.count[patches.owner]), torch.arange(size, device=keys.device)
        first = clouds.start[patches.owner] + (patches.place * size).minimum(count - size).clamp(min=0)
        rows = ranked[(first[:, None] + place).clamp(max=len(keys) - 1)].int().where(place < count[:, None], -1)
        own = clouds.masked(patches.start[clouds.owner] + clouds.place // size)
        places = clouds.masked(own * size + clouds.numbers - first[own], -1)
        return cls(rows, torch.empty_like(places).scatter_(0, ranked, places))


class PatchAttention(nn.Module):
    """With `rotary`, a third of each head's queries and keys is turned by each of a site's coordinates."""

    def __init__(self, width: int, head: int, rotary: bool) -> None:
        super().__init__()
        self.head, self.rotary = head, rotary
        self.inputs, self.output = Linear(width, 3 * width), Linear(width, width)

    def forward(self, x: Tensor, patches: Patches, voxels: Tensor) -> Tensor:
        inputs = self.inputs(x).unflatten(1, (3, -1, self.head))
        if self.rotary:
            inputs = torch.cat([rotate(inputs[:, :2], voxels), inputs[:, 2:]], 1)
        if self.head % 8:  # a GPU's fused attention takes multiples of 8
            inputs = functional.pad(inputs, (0, -self.head % 8))
        gathered = ops.gather(inputs.flatten(1), patches.rows).unflatten(2, inputs.shape[1:])
        real = functional.pad(patches.rows[:, None, None, 1:] >= 0, (1, 0), value=True)  # no softmax may be empty
        with sdpa_kernel(BACKENDS):
            query, key, value = (part.transpose(1, 2) for part in gathered.unbind(2))
            mixed = functional.scaled_dot_product_attention(query, key, value, real, scale=self.head**-0.5)
        return self.output(ops.gather(mixed[..., : self.head].transpose(1, 2).reshape(-1, x.shape[1]), patches.places))


def rotate(heads: Tensor, voxels: Tensor) -> Tensor:
    """`heads` [R, 2, H, D], with each axis's pairs (j, j + D / 6) turned by its coordinate times base^(-6 j / D)."""
    pairs = heads.shape[3] // 6
    angle = voxels[:, None, None, :, None] * ROTATION_BASE ** (-torch.arange(pairs, device=heads.device) / pairs)
    (u, v), cos, sin = heads.unflatten(3, (3, 2, pairs)).unbind(4), angle.cos(), angle.sin()
    return torch.stack([u * cos - v * sin, v * cos + u * sin], 4).flatten(3).to(heads.dtype)
