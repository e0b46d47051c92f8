"""Batch norm with its leaky ReLU in Triton. In each direction one kernel sums the rows, and one applies the sums."""

# Triton reads the annotations of a kernel as types to compile for, so its run-time arguments have none.
# mypy: allow-untyped-defs

from typing import Any

import torch
import triton
import triton.language as tl
from torch import Tensor

from pointrank.ops import norm as constants
from pointrank.ops.gpu.launch import launch
from pointrank.ops.gpu.tiles import alignment
from pointrank.ops.norm import Statistics

MOMENTUM, EPSILON, FLAT = map(tl.constexpr, (constants.MOMENTUM, constants.EPSILON, constants.FLAT))
TILE = 2048
"""The values that a program holds at once."""
LOOPING = 2048
"""The most programs that loop over a table: enough to fill a large GPU, and few for what each does once."""
MEAN, INVERSE, SCALE, SHIFT, SHARE = map(tl.constexpr, range(5))
"""The rows of the table that the forward pass leaves for the backward pass. SHARE is a row's in the mean."""

kernel = triton.jit(do_not_specialize=["rows", "channels"])


def forward(x: Tensor, mask: Tensor | None, norm: Statistics, slope: float) -> tuple[Tensor, Tensor]:
    """The output, and the table for `backward`."""
    y, table, sums = torch.empty_like(x), x.new_empty(5, x.shape[1], dtype=torch.float32), None
    if norm.training:
        _over_rows(_measure, x, mask, sums := table.new_zeros(3, x.shape[1]), least=4)
    _over_rows(_apply, x, mask, sums, *_tensors(norm), table, y, float(slope), least=1)
    return y, table


def backward(
    x: Tensor, mask: Tensor | None, table: Tensor, gradient: Tensor, slope: float
) -> tuple[Tensor, Tensor, Tensor]:
    """The gradients of `x`, the weight and the bias."""
    to_x, sums = torch.empty_like(x), table.new_zeros(2, x.shape[1])
    _over_rows(_measure_backward, x, mask, table, gradient, float(slope), sums, least=4)
    _over_rows(_apply_backward, x, mask, table, gradient, float(slope), sums, to_x)
    return to_x, sums[1], sums[0]


class ScaleAndShift(torch.autograd.Function):
    """From a batch's mean and variance [C] and its count of rows, in one kernel each way."""

    @staticmethod
    def forward(
        ctx: Any, mean: Tensor, variance: Tensor, _weight: Tensor, _bias: Tensor, count: Tensor, norm: Statistics
    ) -> Any:
        table, (scale, shift) = mean.new_empty(5, len(mean)), (torch.empty_like(norm.weight) for _ in range(2))
        moments = mean.contiguous(), variance.contiguous(), count
        launch(_fold, (triton.cdiv(len(mean), 128),), table, len(mean), *moments, *_tensors(norm), scale, shift)
        ctx.save_for_backward(table)
        return scale, shift

    @staticmethod
    def backward(ctx: Any, to_scale: Tensor, to_shift: Tensor) -> tuple[Tensor | None, ...]:
        (table,), channels = ctx.saved_tensors, len(to_scale)
        results, grid = table.new_empty(3, channels), (triton.cdiv(channels, 128),)
        launch(_fold_backward, grid, table, channels, to_scale.contiguous(), to_shift.contiguous(), results)
        return *results, to_shift, None, None


def _tensors(norm: Statistics) -> tuple[Tensor, ...]:
    return norm.weight, norm.bias, norm.running_mean, norm.running_var


def _over_rows(function: Any, x: Tensor, *arguments: Any, least: int = 0) -> None:
    """A program takes one tile; or with `least`, it loops over at least so many."""
    columns = min(64, max(8, triton.next_power_of_2(x.shape[1])))
    down, across = triton.cdiv(len(x), TILE // columns), triton.cdiv(x.shape[1], columns)
    grid = min(triton.cdiv(down, least), triton.cdiv(LOOPING, across)) if least else down, across
    launch(function, grid, x, *x.shape, *arguments, ROWS=TILE // columns, COLUMNS=columns, ALIGN=alignment(x.shape[1]))


@triton.jit
def _columns(channels, COLUMNS: tl.constexpr, ALIGN: tl.constexpr):
    """This program's columns [1, COLUMNS], and the channels, known as aligned."""
    return tl.program_id(1) * COLUMNS + tl.arange(0, COLUMNS)[None, :], channels // ALIGN * ALIGN


@triton.jit
def _locate(mask, block, rows, column, channels, ROWS: tl.constexpr):
    """A tile's offsets, which of them lie in the tensor, and which of those are real."""
    row = tl.cast(block, tl.int64) * ROWS + tl.arange(0, ROWS)[:, None]
    inside = (row < rows) & (column < channels)
    real = inside
    if mask is not None:
        real = inside & (tl.load(mask + row, row < rows, other=0) != 0)
    return row * channels + column, inside, real


@triton.jit
def _line(table, line, column, channels):
    return tl.load(table + line * channels + column, column < channels, other=0.0).to(tl.float32)


@triton.jit
def _add_sum(sums, line, column, channels, values):
    tl.atomic_add(sums + line * channels + column, tl.sum(values, 0, keep_dims=True), column < channels, sem="relaxed")


@triton.jit
def _settle(mean, variance, count, weight, bias, running_mean, running_var, table, column, channels, writes):
    """The mean, scale and shift to normalise with. The program that `writes` keeps the statistics and the table.

    The others may read a running statistic as it changes, but use it only where it does not.
    """
    measured = ~((variance <= FLAT) | (count < 2))  # a NaN must come through
    old_mean, old_variance = _line(running_mean, 0, column, channels), _line(running_var, 0, column, channels)
    mean = tl.where(measured, mean, old_mean)
    inverse = 1 / tl.sqrt(tl.where(measured, variance, old_variance) + EPSILON)
    scale, shift = _line(weight, 0, column, channels) * inverse, _line(bias, 0, column, channels)
    if writes:
        tl.debug_barrier()  # threads that hold the same column have all read it
        inside, unbiased = column < channels, variance * count / tl.maximum(count - 1, 1.0)
        tl.store(running_mean + column, old_mean + MOMENTUM * (mean - old_mean), inside & measured)
        tl.store(running_var + column, old_variance + MOMENTUM * (unbiased - old_variance), inside & measured)
        tl.store(table + MEAN * channels + column, mean, inside)
        tl.store(table + INVERSE * channels + column, inverse, inside)
        tl.store(table + SCALE * channels + column, scale, inside)
        tl.store(table + SHIFT * channels + column, shift, inside)
        tl.store(table + SHARE * channels + column, tl.where(measured, 1 / tl.maximum(count, 1.0), 0.0), inside)
    return mean, scale, shift


@kernel
def _measure(x, rows, channels, mask, sums, ROWS: tl.constexpr, COLUMNS: tl.constexpr, ALIGN: tl.constexpr):
    column, channels = _columns(channels, COLUMNS, ALIGN)
    origin = _line(x, 0, column, channels)  # sums about a typical value keep the variance exact
    count = tl.zeros((ROWS, COLUMNS), tl.float32)
    total, squares = tl.zeros((ROWS, COLUMNS), tl.float32), tl.zeros((ROWS, COLUMNS), tl.float32)
    for block in range(tl.program_id(0), tl.cdiv(rows, ROWS), tl.num_programs(0)):
        offsets, _, real = _locate(mask, block, rows, column, channels, ROWS)
        value = tl.where(real, tl.load(x + offsets, real, other=0.0).to(tl.float32) - origin, 0.0)
        count, total, squares = count + real.to(tl.float32), total + value, squares + value * value
    _add_sum(sums, 0, column, channels, count)
    _add_sum(sums, 1, column, channels, total)
    _add_sum(sums, 2, column, channels, squares)


@kernel
def _apply(
    x, rows, channels, mask, sums, weight, bias, running_mean, running_var, table, y, slope,
    ROWS: tl.constexpr, COLUMNS: tl.constexpr, ALIGN: tl.constexpr,
):  # fmt: skip
    column, channels = _columns(channels, COLUMNS, ALIGN)
    count = tl.zeros((1, COLUMNS), tl.float32)
    mean, variance = count, count
    if sums is not None:
        count = tl.maximum(_line(sums, 0, column, channels), 1.0)
        moment = _line(sums, 1, column, channels) / count
        mean, variance = (
            _line(x, 0, column, channels) + moment,
            _line(sums, 2, column, channels) / count - moment * moment,
        )
    mean, scale, shift = _settle(
        mean, variance, count, weight, bias, running_mean, running_var, table, column, channels, tl.program_id(0) == 0
    )
    for block in range(tl.program_id(0), tl.cdiv(rows, ROWS), tl.num_programs(0)):
        offsets, inside, real = _locate(mask, block, rows, column, channels, ROWS)
        value = (tl.load(x + offsets, real, other=0.0).to(tl.float32) - mean) * scale + shift
        tl.store(y + offsets, tl.where(real, tl.where(value > 0, value, value * slope), 0.0), inside)


@triton.jit
def _passed(x, table, gradient, slope, offsets, real, column, channels):
    """A tile in standard units, and the gradient that its activation lets through."""
    centred = tl.load(x + offsets, real, other=0.0).to(tl.float32) - _line(table, MEAN, column, channels)
    value = centred * _line(table, SCALE, column, channels) + _line(table, SHIFT, column, channels)
    passed = tl.load(gradient + offsets, real, other=0.0).to(tl.float32) * tl.where(value > 0, 1.0, slope)
    return centred * _line(table, INVERSE, column, channels), passed


@kernel
def _measure_backward(
    x,
    rows,
    channels,
    mask,
    table,
    gradient,
    slope,
    sums,
    ROWS: tl.constexpr,
    COLUMNS: tl.constexpr,
    ALIGN: tl.constexpr,
):
    column, channels = _columns(channels, COLUMNS, ALIGN)
    total, weighted = tl.zeros((ROWS, COLUMNS), tl.float32), tl.zeros((ROWS, COLUMNS), tl.float32)
    for block in range(tl.program_id(0), tl.cdiv(rows, ROWS), tl.num_programs(0)):
        offsets, _, real = _locate(mask, block, rows, column, channels, ROWS)
        standard, passed = _passed(x, table, gradient, slope, offsets, real, column, channels)
        total, weighted = total + passed, weighted + passed * standard
    _add_sum(sums, 0, column, channels, total)
    _add_sum(sums, 1, column, channels, weighted)


@kernel
def _apply_backward(
    x, rows, channels, mask, table, gradient, slope, sums, to_x,
    ROWS: tl.constexpr, COLUMNS: tl.constexpr, ALIGN: tl.constexpr,
):  # fmt: skip
    column, channels = _columns(channels, COLUMNS, ALIGN)
    offsets, inside, real = _locate(mask, tl.program_id(0), rows, column, channels, ROWS)
    standard, passed = _passed(x, table, gradient, slope, offsets, real, column, channels)
    common = _line(sums, 0, column, channels) + standard * _line(sums, 1, column, channels)
    result = (passed - common * _line(table, SHARE, column, channels)) * _line(table, SCALE, column, channels)
    tl.store(to_x + offsets, tl.where(real, result, 0.0), inside)


@triton.jit(do_not_specialize=["channels"])
def _fold(table, channels, means, variances, count, weight, bias, running_mean, running_var, scales, shifts):
    column = tl.program_id(0) * 128 + tl.arange(0, 128)
    count = tl.load(count) + tl.zeros((128,), tl.float32)
    mean, variance = _line(means, 0, column, channels), _line(variances, 0, column, channels)
    mean, scale, shift = _settle(
        mean, variance, count, weight, bias, running_mean, running_var, table, column, channels, channels > 0
    )
    tl.store(scales + column, scale, column < channels)
    tl.store(shifts + column, shift - mean * scale, column < channels)


@triton.jit(do_not_specialize=["channels"])
def _fold_backward(table, channels, to_scales, to_shifts, results):
    """The gradients of the mean, the variance and the weight."""
    column = tl.program_id(0) * 128 + tl.arange(0, 128)
    to_shift, inverse = _line(to_shifts, 0, column, channels), _line(table, INVERSE, column, channels)
    to_weight = (_line(to_scales, 0, column, channels) - to_shift * _line(table, MEAN, column, channels)) * inverse
    scale = tl.where(_line(table, SHARE, column, channels) > 0, _line(table, SCALE, column, channels), 0.0)
    tl.store(results + column, -to_shift * scale, column < channels)
    tl.store(results + channels + column, -0.5 * to_weight * scale * inverse, column < channels)
    tl.store(results + 2 * channels + column, to_weight, column < channels)
