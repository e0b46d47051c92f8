"""PointNet (Qi et al., 2017): layers on each point alone, one maximum over the cloud, and two learned alignments."""

from typing import NamedTuple

import torch
from torch import Tensor

from pointrank import ops
from pointrank.batch import PackedBatch
from pointrank.models.blocks import Alignment, PooledStack, Stack
from pointrank.models.decoder import Head
from pointrank.models.runtime import PackedNetwork
from pointrank.models.sizes import Scale, first_levels
from pointrank.models.spec import ModelSpec

SLOPE = 0.2
ORTHOGONALITY = 0.001
"""The weight in the loss of the feature alignment's distance from a rotation."""


class Size(NamedTuple):
    local: int
    pooled: tuple[int, ...]
    """The layers before each maximum."""
    alignment: tuple[int, ...]
    """An alignment's layers after its maximum."""
    head: tuple[int, ...]

    def resized(self, width: int | None, depth: int | None) -> "Size":
        scale = Scale(self.local, width)
        pooled = *first_levels(self.pooled[:-1], (depth or len(self.pooled)) - 1), self.pooled[-1]
        return Size(scale(self.local), *map(scale.each, (pooled, self.alignment, self.head)))


SIZES = {
    "full": Size(64, (64, 128, 1024), (512, 256), (512, 256, 128)),
    "quick": Size(32, (32, 32, 128), (32,), (96, 64)),
}


class PointNet(PackedNetwork):
    def __init__(self, spec: ModelSpec, width: int | None = None, depth: int | None = None) -> None:
        super().__init__()
        size, inputs = SIZES[spec.size].resized(width, depth), 3 + spec.features
        self.align_xyz = Alignment((inputs, *size.pooled), size.alignment, 3, SLOPE)
        self.local = Stack((inputs, size.local, size.local), SLOPE)
        self.align_features = Alignment((size.local, *size.pooled), size.alignment, size.local, SLOPE)
        self.summary = PooledStack((size.local, *size.pooled), SLOPE)
        self.head = Head((size.local + size.pooled[-1], *size.head), spec.classes, SLOPE)

    def forward(self, batch: PackedBatch) -> Tensor | tuple[Tensor, Tensor]:
        clouds = batch.clouds()
        matrix = self.align_xyz(torch.cat([clouds.xyz, batch.features], 1), clouds)
        x = self.local(torch.cat([ops.cloud_matmul(clouds.xyz, matrix, clouds), batch.features], 1), clouds.mask)
        matrix = self.align_features(x, clouds)
        x = ops.cloud_matmul(x, matrix, clouds)
        logits = self.head(x, clouds, self.summary.pool(x, clouds))
        if not self.training:
            return logits
        error = matrix @ matrix.mT - torch.eye(matrix.shape[1], device=x.device)
        real = clouds.count > 0
        return logits, ORTHOGONALITY * (torch.linalg.matrix_norm(error) * real).sum() / real.sum().clamp(min=1)
