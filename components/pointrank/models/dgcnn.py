"""DGCNN (Wang et al., 2019): layers on the edges to each point's nearest neighbours in feature space."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from pointrank import ops
from pointrank.batch import PackedBatch
from pointrank.models.blocks import Alignment, Dense, Linear, Norm
from pointrank.models.decoder import Head, category_code
from pointrank.models.runtime import PackedNetwork
from pointrank.models.sizes import Scale, first_levels
from pointrank.models.spec import ModelSpec
from pointrank.ops.dense import linear
from pointrank.ops.edges import Edges

SLOPE = 0.2


class Size(NamedTuple):
    width: int
    layers: tuple[int, ...]
    """Those before the maximum in each edge convolution: one or two."""
    summary: int
    neighbours: int
    head: tuple[int, ...]
    dropout: float


SIZES = {
    ("full", False): Size(64, (2, 2, 1), 1024, 20, (512, 256), 0.5),
    ("full", True): Size(64, (2, 2, 1), 1024, 40, (256, 256, 128), 0.5),
    ("quick", False): Size(32, (1, 1, 1), 128, 16, (96, 64), 0.0),
    ("quick", True): Size(32, (1, 1, 1), 128, 16, (96, 64), 0.0),
}
"""By size, and by whether the clouds are shapes."""


class EdgeConvolution(nn.Module):
    """The first layer is linear in (neighbour - point, point), so it multiplies points and not edges."""

    def __init__(self, inputs: int, *widths: int) -> None:
        super().__init__()
        self.linear, self.norm = Linear(2 * inputs, widths[0], bias=False), Norm(widths[0], SLOPE)
        self.second = Dense(widths[0], widths[1], SLOPE) if widths[1:] else None

    def forward(self, x: Tensor, clouds: ops.Clouds, index: Tensor) -> Tensor:
        of_offset, of_point = self.linear.weight.chunk(2, 1)
        theirs, own = linear(x, of_offset), linear(x, of_point - of_offset)
        if self.second is None:
            return self.norm.edge_max(theirs, own, index, clouds).to(own.dtype)
        edges = Edges.from_search(clouds, clouds, index, 1)
        first = self.norm(ops.gather(theirs, edges.rows) + ops.broadcast(own, edges), edges.mask)
        return clouds.masked(self.second.max(first, edges))


class DGCNN(PackedNetwork):
    def __init__(
        self, spec: ModelSpec, width: int | None = None, depth: int | None = None, neighbours: int | None = None
    ) -> None:
        super().__init__()
        size, self.spec = SIZES[spec.size, bool(spec.parts)], spec
        scale, layers = Scale(size.width, width), first_levels(size.layers, depth or len(size.layers))
        width, summary, self.neighbours = scale(size.width), scale(size.summary), neighbours or size.neighbours
        self.convolutions = nn.ModuleList(
            EdgeConvolution(width if level else 3 + spec.features, *[width] * count)
            for level, count in enumerate(layers)
        )
        self.summary = Dense(width * len(layers), summary, SLOPE)
        if spec.parts:
            self.describe = EdgeConvolution(3, *(width, 2 * width)[-layers[0] :])
            self.align = Alignment((2 * width, summary), (summary // 2, summary // 4), 3, SLOPE)
            self.category = Dense(len(spec.parts), width, SLOPE)
        joined = width * (len(layers) + bool(spec.parts)) + summary
        self.head = Head((joined, *scale.each(size.head)), spec.classes, SLOPE, size.dropout)

    def forward(self, batch: PackedBatch) -> Tensor:
        clouds, context, outputs = batch.clouds(), [], []
        xyz, index = clouds.xyz, ops.knn(clouds, clouds, self.neighbours)
        if (code := category_code(batch.category, self.spec)) is not None:
            xyz = ops.cloud_matmul(xyz, self.align(self.describe(xyz, clouds, index), clouds), clouds)
            context.append(self.category(code, clouds.occupied))
        x = torch.cat([xyz, batch.features], 1)
        for level, convolution in enumerate(self.convolutions):
            x = convolution(x, clouds, ops.feature_knn(x, clouds, self.neighbours) if level else index)
            outputs.append(x)
        x = torch.cat(outputs, 1)
        return self.head(x, clouds, torch.cat([self.summary.max(x, clouds), *context], 1))
