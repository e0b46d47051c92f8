"""The passes of a batch norm in plain torch. The kernels of the same names do the same."""

import torch
from torch import Tensor
from torch.nn import functional

from pointrank.ops.statistics import INVERSE, MEAN, SCALE, SHARE, SHIFT, Statistics, settle


def measure(x: Tensor, mask: Tensor | None) -> Tensor:
    """The `sums` of the real rows."""
    count = x.new_full((), len(x), dtype=torch.float32) if mask is None else mask.sum(dtype=torch.float32)
    origin = _real(x.float(), mask).sum(0) / count.clamp(min=1)
    centred = _real(x - origin, mask)
    return torch.stack([count.expand_as(origin), origin, centred.sum(0), centred.square().sum(0)])


def apply(x: Tensor, mask: Tensor | None, sums: Tensor | None, norm: Statistics, slope: float) -> tuple[Tensor, Tensor]:
    """The output and the `table`. Without `sums`, the running statistics normalise."""
    table = _table(sums, norm)
    y = functional.leaky_relu_(table[SHIFT].addcmul(x - table[MEAN], table[SCALE]), slope)
    return _real(y.to(x.dtype), mask), table


def measure_backward(x: Tensor, mask: Tensor | None, table: Tensor, gradient: Tensor, slope: float) -> Tensor:
    """The `totals` [2, C]: the gradients of the bias and of the weight."""
    standard, passed = _passed(x, mask, table, gradient, slope)
    return torch.stack([passed.sum(0), (passed * standard).sum(0)])


def apply_backward(
    x: Tensor, mask: Tensor | None, table: Tensor, gradient: Tensor, slope: float, totals: Tensor
) -> Tensor:
    """The gradient of `x`."""
    (standard, passed), (level, tilt) = _passed(x, mask, table, gradient, slope), totals * table[SHARE]
    return _real(((passed - level.addcmul(standard, tilt)) * table[SCALE]).to(x.dtype), mask)


def from_sums(sums: Tensor, norm: Statistics) -> tuple[Tensor, Tensor]:
    """The scale and the shift, which are differentiable in the `sums` and in the norm's parameters."""
    mean, _, scale, bias, _ = _table(sums, norm)
    return scale, bias - mean * scale


def _table(sums: Tensor | None, norm: Statistics) -> Tensor:
    count, origin, total, squares = norm.weight.new_zeros(4, len(norm.weight)) if sums is None else sums
    running = norm.running_mean, norm.running_var
    mean, inverse, share, next_mean, next_variance = settle(count, origin, total, squares, *running)
    if sums is not None:
        norm.running_mean.copy_(next_mean.detach())
        norm.running_var.copy_(next_variance.detach())
    return torch.stack([mean, inverse, norm.weight * inverse, norm.bias, share])


def _passed(x: Tensor, mask: Tensor | None, table: Tensor, gradient: Tensor, slope: float) -> tuple[Tensor, Tensor]:
    """The rows in standard units, and the gradient that their activation lets through."""
    centred, passed = _real(x - table[MEAN], mask), _real(gradient.float(), mask)
    return centred * table[INVERSE], passed.where(table[SHIFT].addcmul(centred, table[SCALE]) > 0, passed * slope)


def _real(rows: Tensor, mask: Tensor | None) -> Tensor:
    return rows if mask is None else rows.where(mask[:, None], 0)
