"""Limits a shape's prediction to the parts of its category."""

from functools import cache

import torch
from torch import Tensor

from pointrank.models.spec import ModelSpec

EXCLUDED = -1e4
"""The logit of another category's part: its probability is 0, and a loss on it is still finite."""


@cache
def part_table(spec: ModelSpec, device: torch.device) -> Tensor:
    """bool [categories, C]: the classes that each category may have. A scene is one category with every class."""
    parts = spec.parts or (range(spec.classes),)
    return torch.tensor([[label in own for label in range(spec.classes)] for own in parts], device=device)


def restrict_to_parts(logits: Tensor, category: Tensor, spec: ModelSpec) -> Tensor:
    """Exclude from `logits` [B, N, C] the parts that are foreign to each `category` [B]. Scenes pass unchanged."""
    if not spec.parts:
        return logits
    return torch.where(part_table(spec, logits.device)[category, None], logits, EXCLUDED)
