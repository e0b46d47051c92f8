"""Attention within patches: runs of sites along a space-filling curve."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

from pointrank import ops
from pointrank.models.blocks import Linear
from pointrank.ops.sparse import Sites

ROTATION_BASE = 100
BACKENDS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
"""cuDNN's plans again for each new shape."""


class Patches(NamedTuple):
    rows: Tensor
    """int32 [N, size]: the sites of each patch; -1 past the end of a cloud that is smaller than a patch."""
    places: Tensor
    """int32 [R]: where in all of those each site's result is; -1 at padding."""
    real: Tensor | None
    """bool [N, 1, 1, size]: what may be attended to; None if all is known to be."""

    @classmethod
    def cut(cls, sites: Sites, order: int, size: int) -> "Patches":
        """`order` is Z, Z with x and y exchanged, or Hilbert's two. A last patch borrows from the one before."""
        clouds, size = sites.clouds, min(size, sites.clouds.width)
        ranked = sites.ranked(swapped=order % 2 == 1, hilbert=order > 1)
        capacity = len(ranked) // size + len(clouds.count) if sites.capacities else None
        patches = ops.Clouds.empty((clouds.count + (size - 1)) // size, -(-clouds.width // size), capacity)
        count, place = patches.masked(clouds.count[patches.owner]), torch.arange(size, device=ranked.device)
        first = clouds.start[patches.owner] + (patches.place * size).minimum(count - size).clamp(min=0)
        rows = ranked[(first[:, None] + place).clamp(max=len(ranked) - 1)].int().where(place < count[:, None], -1)
        own = clouds.masked(patches.start[clouds.owner] + clouds.place // size)
        places = clouds.masked(own * size + clouds.numbers - first[own], -1)
        whole = not sites.capacities and clouds.count.min() >= size
        real = None if whole else place < count.clamp(min=1)[:, None, None, None]  # no softmax may be empty
        return cls(rows, torch.empty_like(places).scatter_(0, ranked, places), real)


class PatchAttention(nn.Module):
    def __init__(self, width: int, head: int) -> None:
        super().__init__()
        self.head, self.inputs, self.output = head, Linear(width, 3 * width), Linear(width, width)

    def forward(self, x: Tensor, patches: Patches, phases: Tensor | None) -> Tensor:
        """`phases` turn the pairs of channels in each head's queries, keys and values."""
        inputs = self.inputs(x).unflatten(1, (3, -1, self.head))
        if phases is not None:
            pairs = torch.view_as_complex(inputs.float().unflatten(3, (-1, 2)))
            inputs = torch.view_as_real(pairs * phases).flatten(3).to(inputs.dtype)
        if self.head % 8 and not x.is_cpu:  # a GPU's fused attention takes multiples of 8
            inputs = functional.pad(inputs, (0, -self.head % 8))
        gathered = ops.gather(inputs.flatten(1), patches.rows).unflatten(2, inputs.shape[1:])
        with sdpa_kernel(BACKENDS):
            query, key, value = (part.transpose(1, 2) for part in gathered.unbind(2))
            mixed = functional.scaled_dot_product_attention(query, key, value, patches.real, scale=self.head**-0.5)
        return self.output(ops.gather(mixed[..., : self.head].transpose(1, 2).reshape(-1, x.shape[1]), patches.places))


def rotary_phases(voxels: Tensor, head: int) -> Tensor:
    """complex [R, 3, 1, head / 2]. An axis turns its j-th pair by its coordinate times base^(-6 j / head); no value."""
    pairs = head // 6
    angle = (voxels[:, :, None] * ROTATION_BASE ** (-torch.arange(pairs, device=voxels.device) / pairs)).flatten(1)
    angle = torch.stack([angle, angle, torch.zeros_like(angle)], 1)[:, :, None]
    return torch.complex(angle.cos(), angle.sin())
