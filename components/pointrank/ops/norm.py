"""Batch norm over the real rows alone, fused with a leaky ReLU, for a table that is stored."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from pointrank.ops import plain_norm
from pointrank.ops.backend import kernels, path_for
from pointrank.ops.statistics import EPSILON, Statistics, reducer, shared_sums, summed


def batch_norm(x: Tensor, mask: Tensor | None, norm: Statistics, slope: float) -> Tensor:
    """Normalise and activate `x` [R, C]. Rows outside `mask` [R] count for nothing and come out as zero."""
    return _Norm.apply(x.contiguous(), norm.weight, norm.bias, mask, norm, slope)


def scale_and_shift(
    norm: Statistics, x: Tensor, mask: Tensor | None, moments: Callable[[Tensor], tuple[Tensor, Tensor]]
) -> tuple[Tensor, Tensor]:
    """The norm as a scale and a shift [C], for a table that has the rows of `x` and need not be made.

    In training, `moments` gets the number of real rows, or 1 for none, and gives their mean and biased variance,
    which also enter the running statistics.
    """
    if not norm.training:
        return running_affine(norm)
    count = x.new_full((), len(x), dtype=torch.float32) if mask is None else mask.sum(dtype=torch.float32)
    mean, variance = moments(count.clamp(min=1))
    sums = torch.stack([count.expand_as(mean), mean, torch.zeros_like(mean), variance * count])
    backend = kernels(x, "layers") if path_for(x) == "triton" else plain_norm
    return backend.from_sums(shared_sums(sums, reducer.get()), norm)


def running_affine(norm: Statistics) -> tuple[Tensor, Tensor]:
    """The scale and shift [C] that normalise with the running statistics."""
    scale = norm.weight * (norm.running_var + EPSILON).rsqrt()
    return scale, norm.bias - norm.running_mean * scale


class _Norm(torch.autograd.Function):
    """Keeps only its input for the backward pass, which works out the activation again."""

    @staticmethod
    def forward(
        ctx: Any, x: Tensor, _weight: Tensor, _bias: Tensor, mask: Tensor | None, norm: Statistics, slope: float
    ) -> Tensor:
        fused = len(x) and path_for(x) == "numba" and mask is None
        ctx.kernels, ctx.slope = kernels(x, "norm") if fused else plain_norm, float(slope)
        ctx.reduce = reducer.get() if norm.training else None
        sums = shared_sums(ctx.kernels.measure(x, mask), ctx.reduce) if norm.training else None
        y, table = ctx.kernels.apply(x, mask, sums, norm, ctx.slope)
        ctx.save_for_backward(x, mask, table)
        return y

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        given = *ctx.saved_tensors, gradient.contiguous(), ctx.slope
        to_bias, to_weight = totals = ctx.kernels.measure_backward(*given)
        return ctx.kernels.apply_backward(*given, summed(totals, ctx.reduce)), to_weight, to_bias, None, None, None
