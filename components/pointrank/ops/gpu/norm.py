"""Batch norm with its leaky ReLU in Triton. Each direction sums blocks of rows, adds those up, and applies them."""

# Triton reads the annotations of a kernel as types to compile for, so its run-time arguments have none.
# mypy: allow-untyped-defs

import torch
import triton
import triton.language as tl
from torch import Tensor

from pointrank.ops.gpu.launch import launch
from pointrank.ops.norm import EPSILON, FLAT, MOMENTUM, Statistics

TILE = 2048
"""The values that a program holds at once."""
STEPS = 4
"""The tiles that a program adds up."""


def forward(x: Tensor, mask: Tensor | None, norm: Statistics, slope: float) -> tuple[Tensor, Tensor]:
    """The output, and for `backward` a table of the mean, inverse deviation, scale, shift and share of a row."""
    y, table = torch.empty_like(x), x.new_empty(5, x.shape[1], dtype=torch.float32)
    if norm.training:
        parts = table.new_empty(_grid(x, STEPS)[0], 3, x.shape[1])
        launch(_measure, _grid(x, STEPS), x, mask, parts, *x.shape, STEPS=STEPS, **_tile(x))
        sums = parts.sum(0)
    else:
        sums = table.new_zeros(3, x.shape[1])
    tensors = norm.weight, norm.bias, norm.running_mean, norm.running_var
    launch(
        _settle,
        (triton.cdiv(x.shape[1], 128),),
        x,
        sums,
        *tensors,
        table,
        x.shape[1],
        MOMENTUM,
        EPSILON,
        FLAT,
        COLUMNS=128,
    )
    launch(_apply, _grid(x, 1), x, mask, table, y, *x.shape, float(slope), **_tile(x))
    return y, table


def backward(
    x: Tensor, mask: Tensor | None, table: Tensor, gradient: Tensor, slope: float
) -> tuple[Tensor, Tensor, Tensor]:
    """The gradients of `x`, the weight and the bias."""
    to_x, parts = torch.empty_like(x), table.new_empty(_grid(x, STEPS)[0], 2, x.shape[1])
    launch(
        _measure_backward,
        _grid(x, STEPS),
        x,
        mask,
        table,
        gradient,
        parts,
        *x.shape,
        float(slope),
        STEPS=STEPS,
        **_tile(x),
    )
    sums = parts.sum(0)
    launch(_apply_backward, _grid(x, 1), x, mask, table, gradient, sums, to_x, *x.shape, float(slope), **_tile(x))
    return to_x, sums[1], sums[0]


def _tile(x: Tensor) -> dict[str, int]:
    columns = min(64, max(8, triton.next_power_of_2(x.shape[1])))
    return {"ROWS": TILE // columns, "COLUMNS": columns}


def _grid(x: Tensor, steps: int) -> tuple[int, int]:
    tile = _tile(x)
    return triton.cdiv(len(x), tile["ROWS"] * steps), triton.cdiv(x.shape[1], tile["COLUMNS"])


@triton.jit
def _locate(mask, block, rows, channels, ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    """A tile's offsets, which of them lie in the tensor, and which of those are real."""
    row = block.to(tl.int64) * ROWS + tl.arange(0, ROWS)[:, None]
    column = tl.program_id(1) * COLUMNS + tl.arange(0, COLUMNS)[None, :]
    inside = (row < rows) & (column < channels)
    real = inside
    if mask is not None:
        real = inside & (tl.load(mask + row, row < rows, other=0) != 0)
    return row * channels + column, inside, real


@triton.jit
def _line(table, line, channels, COLUMNS: tl.constexpr):
    """[1, COLUMNS]: this program's part of one line of a table."""
    column = tl.program_id(1) * COLUMNS + tl.arange(0, COLUMNS)[None, :]
    return tl.load(table + line * channels + column, column < channels, other=0.0).to(tl.float32)


@triton.jit
def _store_sum(parts, line, values, channels, COLUMNS: tl.constexpr):
    column = tl.program_id(1) * COLUMNS + tl.arange(0, COLUMNS)
    tl.store(parts + line * channels + column, tl.sum(values, 0), column < channels)


@triton.jit(do_not_specialize=["rows"])
def _measure(x, mask, parts, rows, channels, STEPS: tl.constexpr, ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    origin = _line(x, 0, channels, COLUMNS)  # sums about a typical value keep the variance exact
    count = tl.zeros((ROWS, COLUMNS), tl.float32)
    total = tl.zeros((ROWS, COLUMNS), tl.float32)
    squares = tl.zeros((ROWS, COLUMNS), tl.float32)
    for step in range(STEPS):
        offsets, _, real = _locate(mask, tl.program_id(0) * STEPS + step, rows, channels, ROWS, COLUMNS)
        value = tl.where(real, tl.load(x + offsets, real, other=0.0).to(tl.float32) - origin, 0.0)
        count += real.to(tl.float32)
        total += value
        squares += value * value
    _store_sum(parts, 3 * tl.program_id(0), count, channels, COLUMNS)
    _store_sum(parts, 3 * tl.program_id(0) + 1, total, channels, COLUMNS)
    _store_sum(parts, 3 * tl.program_id(0) + 2, squares, channels, COLUMNS)


@triton.jit
def _settle(
    x, sums, weight, bias, running_mean, running_var, table, channels, momentum, epsilon, flat, COLUMNS: tl.constexpr
):
    column = tl.program_id(0) * COLUMNS + tl.arange(0, COLUMNS)
    inside = column < channels
    count = tl.maximum(tl.load(sums + column, inside, other=0.0), 1.0)
    moment = tl.load(sums + channels + column, inside, other=0.0) / count
    spread = tl.load(sums + 2 * channels + column, inside, other=0.0) / count - moment * moment
    measured = inside & ~(spread <= flat)  # a NaN must come through
    unbiased = spread * count / tl.maximum(count - 1, 1.0)
    old_mean = tl.load(running_mean + column, inside, other=0.0)
    old_variance = tl.load(running_var + column, inside, other=1.0)
    mean = tl.where(measured, tl.load(x + column, inside, other=0.0).to(tl.float32) + moment, old_mean)
    inverse = 1 / tl.sqrt(tl.where(measured, spread, old_variance) + epsilon)
    tl.store(running_mean + column, old_mean + momentum * (mean - old_mean), measured)
    tl.store(running_var + column, old_variance + momentum * (unbiased - old_variance), measured)
    tl.store(table + column, mean, inside)
    tl.store(table + channels + column, inverse, inside)
    tl.store(table + 2 * channels + column, tl.load(weight + column, inside, other=0.0) * inverse, inside)
    tl.store(table + 3 * channels + column, tl.load(bias + column, inside, other=0.0), inside)
    tl.store(table + 4 * channels + column, tl.where(measured, 1 / count, 0.0), inside)


@triton.jit
def _normalise(x, table, offsets, real, channels, COLUMNS: tl.constexpr):
    """A tile in standard units, and after the scale and shift."""
    centred = tl.load(x + offsets, real, other=0.0).to(tl.float32) - _line(table, 0, channels, COLUMNS)
    value = centred * _line(table, 2, channels, COLUMNS) + _line(table, 3, channels, COLUMNS)
    return centred * _line(table, 1, channels, COLUMNS), value


@triton.jit(do_not_specialize=["rows"])
def _apply(x, mask, table, y, rows, channels, slope, ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    offsets, inside, real = _locate(mask, tl.program_id(0), rows, channels, ROWS, COLUMNS)
    _, value = _normalise(x, table, offsets, real, channels, COLUMNS)
    tl.store(y + offsets, tl.where(real, tl.where(value > 0, value, value * slope), 0.0), inside)


@triton.jit(do_not_specialize=["rows"])
def _measure_backward(
    x,
    mask,
    table,
    gradient,
    parts,
    rows,
    channels,
    slope,
    STEPS: tl.constexpr,
    ROWS: tl.constexpr,
    COLUMNS: tl.constexpr,
):
    total = tl.zeros((ROWS, COLUMNS), tl.float32)
    weighted = tl.zeros((ROWS, COLUMNS), tl.float32)
    for step in range(STEPS):
        offsets, _, real = _locate(mask, tl.program_id(0) * STEPS + step, rows, channels, ROWS, COLUMNS)
        standard, value = _normalise(x, table, offsets, real, channels, COLUMNS)
        passed = tl.load(gradient + offsets, real, other=0.0).to(tl.float32) * tl.where(value > 0, 1.0, slope)
        total += passed
        weighted += passed * standard
    _store_sum(parts, 2 * tl.program_id(0), total, channels, COLUMNS)
    _store_sum(parts, 2 * tl.program_id(0) + 1, weighted, channels, COLUMNS)


@triton.jit(do_not_specialize=["rows"])
def _apply_backward(
    x, mask, table, gradient, sums, to_x, rows, channels, slope, ROWS: tl.constexpr, COLUMNS: tl.constexpr
):
    offsets, inside, real = _locate(mask, tl.program_id(0), rows, channels, ROWS, COLUMNS)
    standard, value = _normalise(x, table, offsets, real, channels, COLUMNS)
    passed = tl.load(gradient + offsets, real, other=0.0).to(tl.float32) * tl.where(value > 0, 1.0, slope)
    common = _line(sums, 0, channels, COLUMNS) + standard * _line(sums, 1, channels, COLUMNS)
    result = (passed - common * _line(table, 4, channels, COLUMNS)) * _line(table, 2, channels, COLUMNS)
    tl.store(to_x + offsets, tl.where(real, result, 0.0), inside)
