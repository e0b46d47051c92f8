"""Batch norm with its leaky ReLU in Triton. In each direction one kernel sums the rows, and one applies the sums."""

# Triton reads the annotations of a kernel as types to compile for, so its run-time arguments have none.
# mypy: allow-untyped-defs

from typing import Any

import torch
import triton
import triton.language as tl
from torch import Tensor

from pointrank.ops import statistics
from pointrank.ops.gpu.launch import launch
from pointrank.ops.gpu.tiles import alignment
from pointrank.ops.statistics import Statistics

TILE = 2048
"""The values that a program holds at once."""
LOOPING = 2048
"""The most programs that loop over a table: enough to fill a large GPU, and few for what each does once."""
COUNT, ORIGIN, TOTAL, SQUARES = map(tl.constexpr, range(4))
MEAN, INVERSE, SCALE, SHIFT, SHARE = map(tl.constexpr, range(5))

kernel = triton.jit(do_not_specialize=["rows", "channels"])
settle = triton.jit(statistics.settle_in(tl, tl.constexpr))


def measure(x: Tensor, mask: Tensor | None) -> Tensor:
    _over_rows(_measure, x, mask, sums := x.new_zeros(4, x.shape[1], dtype=torch.float32), least=4)
    return sums


def apply(x: Tensor, mask: Tensor | None, sums: Tensor | None, norm: Statistics, slope: float) -> tuple[Tensor, Tensor]:
    y, table = torch.empty_like(x), x.new_empty(5, x.shape[1], dtype=torch.float32)
    _over_rows(_apply, x, mask, sums, *_tensors(norm), table, y, slope, least=1)
    return y, table


def measure_backward(x: Tensor, mask: Tensor | None, table: Tensor, gradient: Tensor, slope: float) -> Tensor:
    _over_rows(_measure_backward, x, mask, table, gradient, slope, totals := table.new_zeros(2, x.shape[1]), least=4)
    return totals


def apply_backward(
    x: Tensor, mask: Tensor | None, table: Tensor, gradient: Tensor, slope: float, totals: Tensor
) -> Tensor:
    _over_rows(_apply_backward, x, mask, table, gradient, slope, totals, to_x := torch.empty_like(x))
    return to_x


def scale_and_shift(sums: Tensor, norm: Statistics) -> tuple[Tensor, Tensor]:
    return _ScaleAndShift.apply(sums, norm.weight, norm.bias, norm)


class _ScaleAndShift(torch.autograd.Function):
    """One kernel each way. The sums are about the mean."""

    @staticmethod
    def forward(ctx: Any, sums: Tensor, _weight: Tensor, _bias: Tensor, norm: Statistics) -> Any:
        channels = sums.shape[1]
        table, (scale, shift) = sums.new_empty(5, channels), (torch.empty_like(norm.weight) for _ in range(2))
        launch(_fold, (triton.cdiv(channels, 128),), table, channels, sums, *_tensors(norm), scale, shift)
        ctx.save_for_backward(table)
        return scale, shift

    @staticmethod
    def backward(ctx: Any, to_scale: Tensor, to_shift: Tensor) -> tuple[Tensor | None, ...]:
        (table,), channels = ctx.saved_tensors, len(to_scale)
        results, grid = table.new_empty(5, channels), (triton.cdiv(channels, 128),)
        launch(_fold_backward, grid, table, channels, to_scale.contiguous(), to_shift.contiguous(), results)
        return results[:4], results[4], to_shift, None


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
def _settle(sums, weight, bias, running_mean, running_var, table, column, channels, writes):
    """The mean, scale and shift to normalise with. The program that `writes` keeps the statistics and the table.

    The others may read a running statistic as it changes, but use it only where it does not.
    """
    count = tl.zeros(column.shape, tl.float32)
    origin, total, squares = count, count, count
    if sums is not None:
        count, origin = _line(sums, COUNT, column, channels), _line(sums, ORIGIN, column, channels)
        total, squares = _line(sums, TOTAL, column, channels), _line(sums, SQUARES, column, channels)
    old_mean, old_variance = _line(running_mean, 0, column, channels), _line(running_var, 0, column, channels)
    mean, inverse, share, next_mean, next_variance = settle(count, origin, total, squares, old_mean, old_variance)
    scale, shift = _line(weight, 0, column, channels) * inverse, _line(bias, 0, column, channels)
    if writes:
        tl.debug_barrier()  # threads that hold the same column have all read it
        inside = column < channels
        tl.store(running_mean + column, next_mean, inside & (share > 0))
        tl.store(running_var + column, next_variance, inside & (share > 0))
        tl.store(table + MEAN * channels + column, mean, inside)
        tl.store(table + INVERSE * channels + column, inverse, inside)
        tl.store(table + SCALE * channels + column, scale, inside)
        tl.store(table + SHIFT * channels + column, shift, inside)
        tl.store(table + SHARE * channels + column, share, inside)
    return mean, scale, shift


@kernel
def _measure(x, rows, channels, mask, sums, ROWS: tl.constexpr, COLUMNS: tl.constexpr, ALIGN: tl.constexpr):
    column, channels = _columns(channels, COLUMNS, ALIGN)
    origin = _line(x, 0, column, channels)
    if mask is not None:
        origin = tl.where(tl.load(mask) != 0, origin, 0.0)
    if tl.program_id(0) == 0:
        tl.store(sums + ORIGIN * channels + column, origin, column < channels)
    count = tl.zeros((ROWS, COLUMNS), tl.float32)
    total, squares = tl.zeros((ROWS, COLUMNS), tl.float32), tl.zeros((ROWS, COLUMNS), tl.float32)
    for block in range(tl.program_id(0), tl.cdiv(rows, ROWS), tl.num_programs(0)):
        offsets, _, real = _locate(mask, block, rows, column, channels, ROWS)
        value = tl.where(real, tl.load(x + offsets, real, other=0.0).to(tl.float32) - origin, 0.0)
        count, total, squares = count + real.to(tl.float32), total + value, squares + value * value
    _add_sum(sums, COUNT, column, channels, count)
    _add_sum(sums, TOTAL, column, channels, total)
    _add_sum(sums, SQUARES, column, channels, squares)


@kernel
def _apply(
    x, rows, channels, mask, sums, weight, bias, running_mean, running_var, table, y, slope,
    ROWS: tl.constexpr, COLUMNS: tl.constexpr, ALIGN: tl.constexpr,
):  # fmt: skip
    column, channels = _columns(channels, COLUMNS, ALIGN)
    mean, scale, shift = _settle(
        sums, weight, bias, running_mean, running_var, table, column, channels, tl.program_id(0) == 0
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
def _fold(table, channels, sums, weight, bias, running_mean, running_var, scales, shifts):
    column = tl.program_id(0) * 128 + tl.arange(0, 128)
    mean, scale, shift = _settle(sums, weight, bias, running_mean, running_var, table, column, channels, channels > 0)
    tl.store(scales + column, scale, column < channels)
    tl.store(shifts + column, shift - mean * scale, column < channels)


@triton.jit(do_not_specialize=["channels"])
def _fold_backward(table, channels, to_scales, to_shifts, results):
    """The gradients of the four sums and of the weight."""
    column = tl.program_id(0) * 128 + tl.arange(0, 128)
    to_shift, inverse = _line(to_shifts, 0, column, channels), _line(table, INVERSE, column, channels)
    to_weight = (_line(to_scales, 0, column, channels) - to_shift * _line(table, MEAN, column, channels)) * inverse
    share, inside = _line(table, SHARE, column, channels), column < channels
    scale = tl.where(share > 0, _line(table, SCALE, column, channels), 0.0)
    tl.store(results + COUNT * channels + column, 0.0, inside)
    tl.store(results + ORIGIN * channels + column, -to_shift * scale, inside)
    tl.store(results + TOTAL * channels + column, -to_shift * scale * share, inside)
    tl.store(results + SQUARES * channels + column, -0.5 * to_weight * scale * inverse * share, inside)
    tl.store(results + 4 * channels + column, to_weight, inside)
