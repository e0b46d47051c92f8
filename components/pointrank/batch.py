"""A batch of clouds: packed, as samplers make it and built-in networks take it, and padded, for a user's network."""

from dataclasses import dataclass, fields

import torch
from torch import Tensor

UNLABELLED = -1


@dataclass(frozen=True)
class Batch:
    """B clouds, each padded to N rows. A cloud's real points come first, in random order; it has at least one."""

    xyz: Tensor
    """float32 [B, N, 3]: centred, in units of the sample's radius, z up."""
    features: Tensor
    """float32 [B, N, F]; F may be 0."""
    counts: Tensor
    """int32 [B]: the number of real points in each cloud."""
    labels: Tensor
    """int64 [B, N]: `UNLABELLED` for padding and for points without a class."""
    category: Tensor
    """int64 [B]: a shape's category; 0 in scenes."""

    @property
    def mask(self) -> Tensor:
        """bool [B, N]: true for real points."""
        return torch.arange(self.xyz.shape[1], device=self.xyz.device) < self.counts[:, None]

    def to(self, device: torch.device | str) -> "Batch":
        return Batch(*(getattr(self, field.name).to(device, non_blocking=True) for field in fields(self)))

    def pinned(self) -> "Batch":
        """A copy in page-locked memory, from which a GPU reads while it works."""
        return Batch(*(getattr(self, field.name).pin_memory() for field in fields(self)))


@dataclass(frozen=True)
class PackedBatch:
    """B clouds end to end in R rows, then padding. A cloud's points come in random order; it has at least one."""

    xyz: Tensor
    """float32 [R, 3]: centred, in units of the sample's radius, z up; zero at padding."""
    features: Tensor
    """float32 [R, F]; F may be 0. Zero at padding."""
    counts: Tensor
    """int32 [B]: the number of points in each cloud."""
    labels: Tensor
    """int64 [R]: `UNLABELLED` for padding and for points without a class."""
    category: Tensor
    """int64 [B]: a shape's category; 0 in scenes."""
    width: int
    """A bound on `counts` that is known without reading them."""
