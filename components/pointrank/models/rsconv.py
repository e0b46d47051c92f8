"""RSConv (Liu et al., 2019): each neighbour's channels are gated by weights learned from where it lies."""

import math
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from pointrank import ops
from pointrank.batch import PackedBatch
from pointrank.models.blocks import Dense, Linear, Norm
from pointrank.models.decoder import Decoder, Head, Level, category_code
from pointrank.models.runtime import PackedNetwork
from pointrank.models.sizes import Scale, first_levels
from pointrank.models.spec import ModelSpec
from pointrank.ops.edges import Edges
from pointrank.ops.layers import gated_max, layer
from pointrank.ops.rows import Rows

SLOPE = 0.01
"""After the encoder, which has plain ReLUs."""
LIFTED = 16
"""The channels that the first level makes of each neighbour's offset and input features."""
RATIO = 4
"""Points of one level for each point of the next, after the first."""


class Scales(NamedTuple):
    radii: tuple[float, ...]
    """In multiples of the sample's spacing."""
    neighbours: tuple[int, ...]
    hidden: int
    outputs: int
    """For each radius."""


class Size(NamedTuple):
    ratio: int
    """Points of a full sample for each centre of the first level."""
    levels: tuple[Scales, ...]
    context: int
    decoder: tuple[tuple[int, ...], ...]

    def resized(self, width: int | None, depth: int | None, neighbours: int | None) -> "Size":
        """`neighbours` is for each level's widest ball. A further level has twice the radii."""
        scale, levels = Scale(self.levels[0].outputs, width), list(self.levels[:depth])
        while len(levels) < (depth or 0):
            levels.append(levels[-1]._replace(radii=tuple(2 * radius for radius in levels[-1].radii)))
        scales = tuple(
            Scales(radii, Scale(caps[-1], neighbours).each(caps), scale(hidden), scale(outputs))
            for radii, caps, hidden, outputs in levels
        )
        decoder = first_levels(self.decoder[::-1], len(levels))[::-1]
        return Size(self.ratio, scales, scale(self.context), tuple(map(scale.each, decoder)))


SIZES = {
    "full": Size(
        2,
        (
            Scales((3.75, 5, 6.25), (16, 32, 48), 32, 64),
            Scales((5, 7.5, 10), (16, 48, 64), 32, 128),
            Scales((10, 15, 20), (16, 32, 48), 64, 256),
            Scales((20, 30, 40), (16, 24, 32), 128, 512),
        ),
        128,
        ((512, 512), (512, 512), (256, 256), (128, 128)),
    ),
    "quick": Size(
        3,
        (
            Scales((3,), (16,), 16, 48),
            Scales((6,), (16,), 16, 64),
            Scales((12,), (16,), 16, 96),
            Scales((26,), (16,), 32, 128),
        ),
        32,
        ((128,), (96,), (64,), (48, 48)),
    ),
}


class Norms(nn.Module):
    """One scale's batch norms, each with a ReLU, named after the step that they follow."""

    def __init__(self, scales: Scales, channels: int, lift: bool) -> None:
        super().__init__()
        self.relate, self.pool, self.widen = (Norm(width, 0) for width in (scales.hidden, channels, scales.outputs))
        if lift:
            self.lift = Norm(LIFTED, 0)


class RelationShapeConvolution(nn.Module):
    """One level. Its scales share the linear layers, and each has its own norms."""

    def __init__(self, inputs: int, scales: Scales, spacing: float, lift: bool) -> None:
        super().__init__()
        self.balls = [(radius * spacing, most) for radius, most in zip(scales.radii, scales.neighbours, strict=True)]
        channels = LIFTED if lift else 3 + inputs
        self.lift = Linear(3 + inputs, LIFTED, bias=False) if lift else None
        self.relate = Linear(10, scales.hidden, bias=False)
        self.gate = Linear(scales.hidden, channels)
        self.widen = Linear(channels, scales.outputs, bias=False)
        self.norms: Any = nn.ModuleList(Norms(scales, channels, lift) for _ in self.balls)

    def forward(self, x: Tensor, clouds: ops.Clouds, centres: ops.Clouds) -> Tensor:
        outputs = []
        for (radius, most), norms in zip(self.balls, self.norms, strict=True):
            edges = Edges.from_search(clouds, centres, ops.ball_query(clouds, centres, radius, most), radius)
            values = {"joined": x, "far": edges.rows, "offsets": edges.xyz}
            if self.lift is not None:
                lifted = torch.cat([edges.xyz, ops.gather(x, edges.rows)], 1)
                values = {"joined": _dense(lifted, edges.mask, self.lift, norms.lift)}
            hidden = _dense(edges.relation, edges.mask, self.relate, norms.relate)
            gated = Rows(hidden, edges.mask, self.gate.weight, bias=self.gate.bias, **values)
            outputs.append(_dense(gated_max(gated, edges, norms.pool), centres.mask, self.widen, norms.widen))
        return torch.cat(outputs, 1)


def _dense(x: Tensor, mask: Tensor | None, linear: Linear, norm: Norm) -> Tensor:
    return layer(Rows(x, mask, linear.weight), norm, norm.slope)


class RSConv(PackedNetwork):
    def __init__(
        self, spec: ModelSpec, width: int | None = None, depth: int | None = None, neighbours: int | None = None
    ) -> None:
        super().__init__()
        size, self.spec = SIZES[spec.size].resized(width, depth, neighbours), spec
        self.centres = math.ceil(spec.points / size.ratio)
        skips = [spec.features, *(scales.outputs * len(scales.radii) for scales in size.levels)]
        self.encoder = nn.ModuleList(
            RelationShapeConvolution(skips[depth], scales, spec.spacing, lift=depth == 0)
            for depth, scales in enumerate(size.levels)
        )
        self.contexts = nn.ModuleList(Dense(3 + width, size.context, SLOPE) for width in skips[-2:])
        coarser = [skips[-1], *(widths[-1] for widths in size.decoder)]
        stacks = [(a + skip, *widths) for a, skip, widths in zip(coarser, skips[-2::-1], size.decoder, strict=False)]
        self.decoder = Decoder(stacks, SLOPE, k=3)
        self.head = Head((coarser[-1] + 2 * size.context + len(spec.parts), coarser[-1]), spec.classes, SLOPE)

    def forward(self, batch: PackedBatch) -> Tensor:
        points = batch.clouds()
        levels = [Level(batch.features, points)]
        for depth, convolution in enumerate(self.encoder):
            x, clouds = levels[-1]
            # Farthest points come in an order whose first points are again a farthest-point sample.
            centres, _ = ops.random_subsample(clouds, RATIO) if depth else ops.farthest_points(clouds, self.centres)
            levels.append(Level(convolution(x, clouds, centres), centres))
        context = [
            ops.cloud_mean(dense(torch.cat([clouds.xyz, x], 1), clouds.mask), clouds)
            for dense, (x, clouds) in zip(self.contexts, levels[-2:], strict=True)
        ]
        if (code := category_code(batch.category, self.spec)) is not None:
            context.append(code)
        return self.head(self.decoder(levels), points, torch.cat(context, 1))
