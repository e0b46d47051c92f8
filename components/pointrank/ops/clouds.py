"""A batch of clouds as flat rows."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import torch
from torch import Tensor

from pointrank.ops.backend import path_for

T = TypeVar("T")


@dataclass(frozen=True)
class Clouds:
    """Cloud b is rows `start[b]` to `start[b] + count[b]`.

    On a CPU the rows are packed tight. Elsewhere shapes are static: each cloud has `width` rows, padding last.
    """

    xyz: Tensor
    """float32 [P, 3]; zero at padding."""
    start: Tensor
    """int32 [B]."""
    count: Tensor
    """int32 [B]: at least 1 each."""
    width: int
    """A bound on `count` that is known without reading it."""
    mask: Tensor | None = None
    """bool [P], true for real rows; None when the rows are packed tight."""
    _derived: dict[Any, Any] = field(default_factory=dict, init=False, repr=False, compare=False)

    @classmethod
    def from_padded(cls, xyz: Tensor, counts: Tensor) -> "Clouds":
        """From xyz [B, N, 3], of which each cloud's first `counts` [B] points are real."""
        batch, width, _ = xyz.shape
        xyz, counts = xyz.detach().float().flatten(0, 1), counts.int().clamp(max=width)
        real = _real(counts, width).flatten()
        if path_for(xyz) == "numba":
            tight = xyz.contiguous() if real.all() else xyz[real]
            return cls(tight, counts.cumsum(0, dtype=torch.int32) - counts, counts, width)
        start = torch.arange(batch, dtype=torch.int32, device=xyz.device) * width
        return cls(xyz.where(real[:, None], 0), start, counts, width, real)

    @cached_property
    def owner(self) -> Tensor:
        """int32 [P]: the cloud of each row."""
        if self.mask is None:
            return torch.repeat_interleave(self.count)
        return torch.arange(len(self.xyz), dtype=torch.int32, device=self.xyz.device) // self.width

    def derived(self, build: Callable[["Clouds"], T]) -> T:
        """`build(self)`, made once: all searches among the same clouds share their index."""
        if build not in self._derived:
            self._derived[build] = build(self)
        return self._derived[build]

    def pack(self, padded: Tensor) -> Tensor:
        """[B, width, C] -> [P, C]; rows of padding, where they stay, become zero."""
        rows = padded.flatten(0, 1)
        if self.mask is not None:
            return rows.where(self.mask.view(-1, *[1] * (rows.ndim - 1)), 0)
        return rows if self._full else rows.index_select(0, self._places)

    def unpack(self, rows: Tensor) -> Tensor:
        """[P, C] -> [B, width, C]; what stands at padding has no meaning."""
        if not self._full:
            rows = rows.new_zeros(len(self.count) * self.width, *rows.shape[1:]).index_copy_(0, self._places, rows)
        return rows.unflatten(0, (len(self.count), self.width))

    @property
    def _full(self) -> bool:
        return len(self.xyz) == len(self.count) * self.width

    @cached_property
    def _places(self) -> Tensor:
        return _real(self.count, self.width).flatten().nonzero()[:, 0]


def _real(counts: Tensor, width: int) -> Tensor:
    return torch.arange(width, device=counts.device) < counts[:, None]
