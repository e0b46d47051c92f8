"""Limits a shape's prediction to the parts of its category."""

from functools import cache

import torch
from torch import Tensor

from pointrank.batch import PackedBatch
from pointrank.models.spec import ModelSpec

EXCLUDED = -1e4
"""The logit of another category's part: its probability is 0, and a loss on it is still finite."""


@cache
def part_table(spec: ModelSpec, device: torch.device) -> Tensor:
    """bool [categories, C]: the classes that each category may have."""
    return torch.tensor([[label in own for label in range(spec.classes)] for own in spec.parts], device=device)


def restrict_to_parts(logits: Tensor, batch: PackedBatch, spec: ModelSpec) -> Tensor:
    """Exclude from `logits` [R, C] the parts that are foreign to each shape's category. Scenes pass unchanged."""
    if not spec.parts:
        return logits
    return logits.where(part_table(spec, logits.device)[batch.category][batch.clouds().owner], EXCLUDED)
