"""A batch norm's statistics: from sums over the rows to what normalises them, on one worker or across several.

A backend only sums. It compiles `settle` into its own kernels, so that this logic costs no launches.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import FunctionType, ModuleType
from typing import Any, Protocol

import torch
from torch import Tensor

MOMENTUM = 0.1
EPSILON = 1e-5
FLAT = 1e-10
"""A channel with no more variance than this, as in a batch of one row, takes the running statistics.

Its own would multiply the gradient by EPSILON^-1/2 at every layer, until it overflows.
"""
SUMS = COUNT, ORIGIN, TOTAL, SQUARES = range(4)
"""The lines of `sums` [4, C]. Rows are summed about a typical value, the origin, which keeps the variance exact."""
TABLE = MEAN, INVERSE, SCALE, SHIFT, SHARE = range(5)
"""The lines of the `table` [5, C] that a forward pass leaves for the backward pass. SHARE is a row's in the mean."""

Reduce = Callable[[Tensor], Any]

reducer: ContextVar[Reduce | None] = ContextVar("reducer", default=None)
language: Any = torch


class Statistics(Protocol):
    """A batch norm's tensors, each float32 [C]."""

    weight: Tensor
    bias: Tensor
    running_mean: Tensor
    running_var: Tensor
    training: bool


def settle(count, origin, total, squares, old_mean, old_variance):  # type: ignore[no-untyped-def]
    """From sums and the running statistics: the MEAN, INVERSE and SHARE, and the next running mean and variance.

    Triton would read annotations as types to compile for.
    """
    rows = language.where(count < 2, 2.0, count)
    moment = total / rows
    variance = squares / rows - moment * moment
    flat = (variance <= FLAT) | (count < 2)  # a NaN must come through
    mean = language.where(flat, old_mean, origin + moment)
    inverse = 1 / language.sqrt(language.where(flat, old_variance, variance) + EPSILON)
    unbiased = language.where(flat, old_variance, variance * rows / (rows - 1))
    next_mean = old_mean + MOMENTUM * (mean - old_mean)
    next_variance = old_variance + MOMENTUM * (unbiased - old_variance)
    return mean, inverse, language.where(flat, 0.0, 1 / rows), next_mean, next_variance


def settle_in(module: ModuleType, constant: Callable[[float], Any] = float) -> Any:
    """`settle`, for a compiler whose `where` and `sqrt` are in `module`."""
    constants = {name: constant(globals()[name]) for name in ("MOMENTUM", "EPSILON", "FLAT")}
    return FunctionType(settle.__code__, {"__name__": __name__, "language": module} | constants)


@contextmanager
def shared_statistics(reduce: Reduce) -> Iterator[None]:
    """Have each norm that this thread trains use the real rows of all workers, in the backward pass too.

    `reduce` sums a tensor in place over the workers. All must run the same layers forward and backward, also one that
    has only empty clouds. The sum of their gradients is then that of one process with all their clouds.
    """
    token = reducer.set(reduce)
    try:
        yield
    finally:
        reducer.reset(token)


def shared_sums(sums: Tensor, reduce: Reduce | None) -> Tensor:
    """The `sums` of all workers, about their common mean. Each has its own origin, so they travel about zero."""
    if reduce is None:
        return sums
    count, origin, total, squares = sums.double()
    about_zero = count, total + count * origin, squares + origin * (2 * total + count * origin)
    count, total, squares = summed(torch.stack(about_zero), reduce)
    mean = total / count.clamp(min=1)
    return torch.stack([count, mean, torch.zeros_like(mean), squares - mean * total]).float()


def summed(tensor: Tensor, reduce: Reduce | None) -> Tensor:
    """The sum over the workers, which is differentiable."""
    return tensor if reduce is None else _Summed.apply(tensor, reduce)


class _Summed(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, tensor: Tensor, reduce: Reduce) -> Tensor:
        ctx.reduce = reduce
        reduce(total := tensor.clone(memory_format=torch.contiguous_format))
        return total

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return summed(gradient, ctx.reduce), None
