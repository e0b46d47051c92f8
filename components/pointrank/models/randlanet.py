"""RandLA-Net (Hu et al., 2020): random subsampling, with attention over each point's 16 nearest neighbours."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn

from pointrank import ops
from pointrank.batch import PackedBatch
from pointrank.models.blocks import Dense, Linear
from pointrank.models.decoder import Decoder, Head, Level
from pointrank.models.runtime import PackedNetwork
from pointrank.models.sizes import Scale, first_levels
from pointrank.models.spec import ModelSpec
from pointrank.ops.edges import Edges, attentive_pool

SLOPE = 0.2


class Size(NamedTuple):
    stem: int
    widths: tuple[int, ...]
    """Each level's d; it puts out 2d channels."""
    ratios: tuple[int, ...]
    head: tuple[int, ...]
    dropout: float
    neighbours: int = 16

    def resized(self, width: int | None, depth: int | None, neighbours: int | None) -> "Size":
        scale, depth = Scale(self.widths[0], width, multiple=2), depth or len(self.widths)
        widths, ratios = scale.each(first_levels(self.widths, depth)), first_levels(self.ratios, depth)
        return Size(
            scale(self.stem), widths, ratios, scale.each(self.head), self.dropout, neighbours or self.neighbours
        )


SIZES = {
    "full": Size(8, (16, 64, 128, 256, 512), (4, 4, 4, 4, 2), (64, 32), 0.5),
    "quick": Size(16, (16, 32, 64, 64), (4, 4, 4, 4), (32,), 0.0),
}


class AttentivePooling(nn.Module):
    """Encodes each edge, pools the codes and the neighbours' features by attention, and mixes the result."""

    def __init__(self, code_inputs: int, width: int, outputs: int) -> None:
        super().__init__()
        self.encode = Dense(code_inputs, width // 2, SLOPE)
        self.score = Linear(width, width, bias=False)
        self.mix = Dense(width, outputs, SLOPE)

    def forward(self, x: Tensor, code: Tensor, edges: Edges) -> tuple[Tensor, Tensor]:
        code = self.encode(code, edges.mask)
        return self.mix(attentive_pool(x, code, self.score.weight, edges), edges.centres.mask), code


class ResidualBlock(nn.Module):
    """Two rounds of pooling over the same neighbours, beside a shortcut."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.narrow = Dense(inputs, width // 2, SLOPE)
        self.first = AttentivePooling(10, width, width // 2)
        self.second = AttentivePooling(width // 2, width, width)
        self.widen = Dense(width, 2 * width, SLOPE)
        self.shortcut = Dense(inputs, 2 * width, slope=1)

    def forward(self, x: Tensor, edges: Edges) -> Tensor:
        mask = edges.centres.mask
        y, code = self.first(self.narrow(x, mask), edges.relation, edges)
        y, _ = self.second(y, code, edges)
        return self.widen(y, mask, residual=self.shortcut(x, mask))


class RandLANet(PackedNetwork):
    def __init__(
        self, spec: ModelSpec, width: int | None = None, depth: int | None = None, neighbours: int | None = None
    ) -> None:
        super().__init__()
        size = SIZES[spec.size].resized(width, depth, neighbours)
        self.spacing, self.ratios, self.neighbours = spec.spacing, size.ratios, size.neighbours
        outputs = [2 * width for width in size.widths]
        self.stem = Dense(3 + spec.features, size.stem, SLOPE)
        self.blocks = nn.ModuleList(map(ResidualBlock, [size.stem, *outputs], size.widths))
        self.middle = Dense(outputs[-1], outputs[-1], SLOPE)
        skips = [outputs[0], *outputs[:-1]]
        self.decoder = Decoder([(a + skip, skip) for a, skip in zip(outputs, skips, strict=True)][::-1], SLOPE, k=1)
        self.head = Head((outputs[0], *size.head), spec.classes, SLOPE, size.dropout)

    def forward(self, batch: PackedBatch) -> Tensor:
        clouds = batch.clouds()
        x = self.stem(torch.cat([batch.xyz, batch.features], 1), clouds.mask)
        levels: list[Level] = []
        spacing = self.spacing
        for block, ratio in zip(self.blocks, self.ratios, strict=True):
            index = ops.knn(clouds, clouds, self.neighbours)
            x = block(x, Edges.from_search(clouds, clouds, index, spacing))
            levels = levels or [Level(x, clouds)]
            clouds, kept = ops.random_subsample(clouds, ratio)
            x = ops.gather_max(x, index.index_select(0, kept.clamp(min=0)))
            levels.append(Level(x, clouds))
            spacing *= math.sqrt(ratio)
        levels[-1] = Level(self.middle(x, clouds.mask), clouds)
        return self.head(self.decoder(levels), levels[0].clouds)
