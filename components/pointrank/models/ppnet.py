"""PPNet (Liu et al., 2020): PosPool, which has no weights, averages neighbours times sine waves of their offsets."""

from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor, nn

from pointrank import ops
from pointrank.models.blocks import Dense, Norm
from pointrank.models.pyramid import RADIUS, Neighbours, PyramidNetwork, Size
from pointrank.models.spec import ModelSpec

SLOPE = 0.2


class Band(NamedTuple):
    """A geometric series of frequencies, in radians per radius of the neighbourhood."""

    highest: float
    span: float


SIZES = {
    "full": Size(72, (144, 288, 576, 1152, 2304), (288, 576, 1152, 2304), (26, 31, 38, 41, 39), bottleneck=2),
    "quick": Size(48, (60, 96, 96, 192, 192), (96, 96, 192, 192), (20, 24, 24, 24, 24), bottleneck=2),
}
BANDS = {"full": Band(100, 1000), "quick": Band(6, 12)}
"""A narrow network has no channels to spare for waves much shorter than the spacing of its points."""


class PosPool(nn.Module):
    """Each axis has a third of the channels: half of them for the sines of its frequencies, half for the cosines."""

    waves: Tensor

    def __init__(self, width: int, band: Band) -> None:
        super().__init__()
        count = width // 6
        turns = band.highest / band.span ** (torch.arange(count) / count) / (2 * torch.pi * RADIUS)
        phase = torch.tensor([0, 0.25]).repeat_interleave(count).repeat(3)
        self.register_buffer("waves", torch.vstack([torch.block_diag(*[turns.repeat(2)] * 3), phase]), persistent=False)

    def forward(self, x: Tensor, near: Neighbours, norm: Norm) -> Tensor:
        return norm(ops.pospool(x, near.index, near.source, near.queries, self.waves, near.grid), near.queries.mask)


class Stem(nn.Module):
    """Widens the features and pools them. Where there are none, the coordinates stand in."""

    def __init__(self, features: int, width: int, band: Band) -> None:
        super().__init__()
        self.widen = Dense(features or 3, width, SLOPE)
        self.pool = PosPool(width, band)

    def forward(self, x: Tensor, near: Neighbours, norm: Norm) -> Tensor:
        return self.pool(self.widen(x if x.shape[1] else near.source.xyz, near.source.mask), near, norm)


class PPNet(PyramidNetwork):
    def __init__(
        self, spec: ModelSpec, width: int | None = None, depth: int | None = None, neighbours: int | None = None
    ) -> None:
        size, band = SIZES[spec.size].resized(width, depth, neighbours, multiple=12), BANDS[spec.size]
        super().__init__(spec, size, Stem(spec.features, size.stem, band), partial(PosPool, band=band), SLOPE)
