"""Batch norm over the real rows alone, fused with a leaky ReLU."""

from collections.abc import Callable
from typing import Any, Protocol

import torch
from torch import Tensor
from torch.nn import functional

from pointrank.ops.backend import kernels, path_for
from pointrank.ops.dense import require_shape

MOMENTUM = 0.1
EPSILON = 1e-5
FLAT = 1e-10
"""A channel with no more variance than this, as in a batch of one row, takes the running statistics.

Its own would multiply the gradient by EPSILON^-1/2 at every layer, until it overflows.
"""


class Statistics(Protocol):
    """A batch norm's tensors, each float32 [C]."""

    weight: Tensor
    bias: Tensor
    running_mean: Tensor
    running_var: Tensor
    training: bool


def batch_norm(x: Tensor, mask: Tensor | None, norm: Statistics, slope: float) -> Tensor:
    """Normalise and activate `x` [R, C]. Rows outside `mask` [R] count for nothing and come out as zero."""
    require_shape(x, len(x if mask is None else mask), len(norm.weight))
    if len(x) and (path_for(x) == "triton" or (path_for(x) == "numba" and mask is None)):
        return _Fused.apply(x.contiguous(), norm.weight, norm.bias, mask, norm, slope)
    real = x.new_ones(len(x), 1, dtype=torch.bool) if mask is None else mask[:, None]
    rows = x.float().where(real, 0)

    def moments(count: Tensor) -> tuple[Tensor, Tensor]:
        mean = rows.sum(0) / count
        return mean, (rows - mean).square().where(real, 0).sum(0) / count

    scale, shift = scale_and_shift(norm, x, mask, moments)
    return functional.leaky_relu(rows * scale + shift, slope).to(x.dtype).where(real, 0)


def scale_and_shift(
    norm: Statistics, x: Tensor, mask: Tensor | None, moments: Callable[[Tensor], tuple[Tensor, Tensor]]
) -> tuple[Tensor, Tensor]:
    """The norm as a scale and a shift [C], for a table that has the rows of `x` and need not be made.

    In training, `moments` gets the number of real rows and gives their mean and biased variance, which also
    enter the running statistics.
    """
    if not norm.training:
        return affine(norm, norm.running_mean, norm.running_var)
    count = x.new_full((), len(x), dtype=torch.float32) if mask is None else mask.sum(dtype=torch.float32)
    mean, variance = moments(count)
    if path_for(x) == "triton":
        return kernels(x, "norm").ScaleAndShift.apply(mean, variance, norm.weight, norm.bias, count, norm)
    flat = (variance <= FLAT) | (count < 2)
    mean, variance = norm.running_mean.where(flat, mean), norm.running_var.where(flat, variance)
    with torch.no_grad():
        norm.running_mean.lerp_(mean, MOMENTUM)
        norm.running_var.lerp_(variance.where(flat, variance * count / (count - 1)), MOMENTUM)
    return affine(norm, mean, variance)


def affine(norm: Statistics, mean: Tensor, variance: Tensor) -> tuple[Tensor, Tensor]:
    """The scale and shift [C] that normalise with these statistics."""
    scale = norm.weight * (variance + EPSILON).rsqrt()
    return scale, norm.bias - mean * scale


class _Fused(torch.autograd.Function):
    """Keeps only its input for the backward pass, which works out the activation again."""

    @staticmethod
    def forward(
        ctx: Any, x: Tensor, _weight: Tensor, _bias: Tensor, mask: Tensor | None, norm: Statistics, slope: float
    ) -> Tensor:
        ctx.kernels, ctx.slope = kernels(x, "norm"), slope
        y, table = ctx.kernels.forward(x, mask, norm, slope)
        ctx.save_for_backward(x, mask, table)
        return y

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        return *ctx.kernels.backward(*ctx.saved_tensors, gradient.contiguous(), ctx.slope), None, None, None
