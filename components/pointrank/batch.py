"""A batch of clouds: packed, as samplers make it and built-in networks take it, and padded, for a user's network."""

from dataclasses import dataclass, fields

import torch
from torch import Tensor

from pointrank.ops import Clouds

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
        return Batch(*(getattr(self, field.name).to(device) for field in fields(self)))

    def packed(self) -> "PackedBatch":
        """Tight on a CPU, and elsewhere with room for B x N rows."""
        clouds = Clouds.from_padded(self.xyz, self.counts)
        features, labels = clouds.pack(self.features), clouds.pack(self.labels, UNLABELLED)
        return PackedBatch(clouds.xyz, features, self.counts, labels, self.category, clouds.width)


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
    grids: tuple[int, ...] = ()
    """In a CUDA graph, bounds on the occupied voxels of each of the network's grids."""

    @property
    def tensors(self) -> tuple[Tensor, Tensor, Tensor, Tensor, Tensor]:
        return self.xyz, self.features, self.counts, self.labels, self.category

    def to(self, device: torch.device | str, copy: bool = False) -> "PackedBatch":
        xyz, features, counts, labels, category = (
            tensor.to(device, non_blocking=tensor.is_cpu, copy=copy) for tensor in self.tensors
        )
        return PackedBatch(xyz, features, counts, labels, category, self.width, self.grids)

    def clouds(self) -> Clouds:
        return Clouds.from_packed(self.xyz, self.counts, self.width)

    def padded(self) -> Batch:
        """Each cloud padded to `width` rows."""
        unpack = self.clouds().unpack
        return Batch(
            unpack(self.xyz), unpack(self.features), self.counts, unpack(self.labels, UNLABELLED), self.category
        )
