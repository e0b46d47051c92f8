"""From an encoder's levels back to every point, and on to logits."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from pointrank import ops
from pointrank.models.blocks import Dense, Joined, Linear, Stack
from pointrank.models.spec import ModelSpec
from pointrank.ops.layers import folded


class Level(NamedTuple):
    """The features [P, C] of some clouds' points."""

    features: Tensor
    clouds: ops.Clouds


class Decoder(nn.Module):
    """At each level: interpolate the coarser one from its k nearest points, join the skip, and apply a stack."""

    def __init__(self, stacks: Sequence[Sequence[int]], slope: float, k: int) -> None:
        """`stacks` are widths, coarsest first; each starts with the joined width."""
        super().__init__()
        self.k = k
        self.stacks = nn.ModuleList(Stack(widths, slope) for widths in stacks)

    def forward(self, levels: Sequence[Level]) -> Tensor:
        """`levels` are finest first, one more than there are stacks. Returns the finest level's features."""
        x, coarse = levels[-1]
        for stack, (skip, fine) in zip(self.stacks, reversed(levels[:-1]), strict=True):
            spread = partial(ops.interpolate, source=coarse, queries=fine, k=self.k)
            joined = Joined(x, spread if self.k > 1 else ops.knn(coarse, fine, 1)[:, 0])
            x, coarse = stack(skip, fine.mask, joined), fine
        return x


class Dropout(nn.Dropout):
    """A CPU draws its random numbers one by one. For a rate of a half, one of them decides for eight values."""

    def forward(self, x: Tensor) -> Tensor:
        if not (self.training and x.is_cpu and self.p == 0.5):
            return super().forward(x)
        draws = torch.empty(-(-x.numel() // 8), dtype=torch.int64).random_()
        return x * (draws.view(torch.uint8)[: x.numel()] & 2).view_as(x).to(x.dtype)


class Head(nn.Module):
    """A stack, dropout and a linear layer to logits [R, C]. The first width counts the context too."""

    def __init__(self, widths: Sequence[int], classes: int, slope: float, dropout: float = 0.0) -> None:
        super().__init__()
        self.stack = Stack(widths, slope)
        self.dropout = Dropout(dropout)
        self.logits = Linear(widths[-1], classes)

    def forward(self, x: Tensor, clouds: ops.Clouds, context: Tensor | None = None) -> Tensor:
        """`context` [B, K] is joined to each point of its cloud."""
        joined = None if context is None else Joined(context, clouds.owner)
        return self.logits(self.dropout(self.stack(x, clouds.mask, joined)))


def category_code(category: Tensor, spec: ModelSpec) -> Tensor | None:
    """A shape's category, one-hot [B, len(spec.parts)], as a head's context; None in scenes."""
    if not spec.parts:
        return None
    return (category[:, None] == torch.arange(len(spec.parts), device=category.device)).float()


class PartHead(nn.Module):
    """Logits [R, C] for shapes, from a hidden layer and a classifier of each category's own."""

    slots: Tensor

    def __init__(self, width: int, spec: ModelSpec, slope: float) -> None:
        super().__init__()
        categories, most = len(spec.parts), max(map(len, spec.parts))
        self.hidden = Dense(width, categories * width, slope)
        self.weight = nn.Parameter(torch.empty(categories, width, most).uniform_(-(width**-0.5), width**-0.5))
        self.bias = nn.Parameter(torch.zeros(most))
        slots = torch.zeros(categories, most, spec.classes)
        for category, parts in enumerate(spec.parts):
            slots[category, range(len(parts)), parts] = 1
        self.register_buffer("slots", slots, persistent=False)

    def forward(self, x: Tensor, clouds: ops.Clouds, category: Tensor) -> Tensor:
        weight, bias = (
            value.unflatten(0, (len(self.slots), -1)).index_select(0, category)
            for value in folded(x, clouds.mask, self.hidden.linear.weight, self.hidden.norm)
        )
        hidden = functional.leaky_relu(ops.cloud_matmul(x, weight.mT, clouds, bias), self.hidden.norm.slope)
        slots = self.slots[category]
        with torch.autocast("cuda" if x.is_cuda else "cpu", enabled=False):  # these only move values to their classes
            weight, bias = self.weight.index_select(0, category) @ slots, self.bias @ slots
        return ops.cloud_matmul(hidden, weight, clouds, bias)
