"""Batch norm with its leaky ReLU: two passes over the rows forward, and two backward."""

import numpy as np
import torch
from numba import prange
from numpy import ndarray as Array
from torch import Tensor

from pointrank.ops.cpu.jit import kernel, serial, share
from pointrank.ops.cpu.simd import LANES, load, maximum, splat, store, where
from pointrank.ops.norm import EPSILON, FLAT, MOMENTUM, Statistics

PARTS = 32
"""The most parts that a sum is cut into. It is fixed, so that results do not depend on the thread count."""
BLOCK = 32
"""Rows that are worked through one vector of channels at a time."""
MEAN, INVERSE, SCALE, SHIFT, SHARE = range(5)
"""The rows of the table that the forward pass leaves for the backward pass. SHARE is a row's in the mean."""


def forward(x: Tensor, mask: None, norm: Statistics, slope: float) -> tuple[Tensor, Tensor]:
    """The output, and the table for `backward`."""
    y, table = torch.empty_like(x), torch.empty(5, x.shape[1])
    tensors = norm.weight, norm.bias, norm.running_mean, norm.running_var
    _forward(x, *tensors, norm.training, float(slope), MOMENTUM, EPSILON, FLAT, _new_sums(x), table, y)
    return y, table


def backward(x: Tensor, mask: None, table: Tensor, gradient: Tensor, slope: float) -> tuple[Tensor, Tensor, Tensor]:
    """The gradients of `x`, the weight and the bias."""
    to_x, totals = torch.empty_like(x), torch.empty(2, x.shape[1])
    _backward(x, table, gradient, float(slope), _new_sums(x), totals, to_x)
    return to_x, totals[1], totals[0]


def _new_sums(x: Tensor) -> Tensor:
    """Two rows for each part, in whole vectors, so that no two threads write to one cache line."""
    return torch.zeros(2 * min(PARTS, len(x) // BLOCK + 1), -(-x.shape[1] // LANES) * LANES)


@serial
def _total(sums: Array, channel: int) -> tuple[float, float]:
    first = second = 0.0
    for row in range(0, len(sums), 2):
        first, second = first + sums[row, channel], second + sums[row + 1, channel]
    return first, second


@kernel
def _forward(
    x: Array,
    weight: Array,
    bias: Array,
    running_mean: Array,
    running_var: Array,
    measure: bool,
    slope: float,
    momentum: float,
    epsilon: float,
    flat: float,
    sums: Array,
    table: Array,
    y: Array,
) -> None:
    rows, channels, parts = len(x), x.shape[1], len(sums) // 2
    for part in prange(parts if measure else 0):  # sums that stay zero make every channel flat
        first, last = share(part, parts, rows)
        for block in range(first, last, BLOCK):
            for column in range(0, channels, LANES):
                total, squares = splat(0.0), splat(0.0)
                origin = load(x, 0, column)  # sums about a typical value keep the variance exact
                for row in range(block, min(block + BLOCK, last)):
                    value = load(x, row, column) - origin
                    total, squares = total + value, squares + value * value
                store(sums, 2 * part, column, load(sums, 2 * part, column) + total)
                store(sums, 2 * part + 1, column, load(sums, 2 * part + 1, column) + squares)
    for channel in range(channels):
        moment, square = _total(sums, channel)
        mean, variance = x[0, channel] + moment / rows, square / rows - (moment / rows) ** 2
        if variance <= flat:
            mean, variance, table[SHARE, channel] = running_mean[channel], running_var[channel], 0
        else:
            table[SHARE, channel] = 1 / rows
            running_mean[channel] += momentum * (mean - running_mean[channel])
            running_var[channel] += momentum * (variance * rows / (rows - 1) - running_var[channel])
        table[MEAN, channel], table[INVERSE, channel] = mean, 1 / np.sqrt(variance + epsilon)
        table[SCALE, channel], table[SHIFT, channel] = weight[channel] * table[INVERSE, channel], bias[channel]
    for part in prange(parts):
        first, last = share(part, parts, rows)
        for row in range(first, last):
            for column in range(0, channels, LANES):
                centred = load(x, row, column) - load(table, MEAN, column)
                value = centred * load(table, SCALE, column) + load(table, SHIFT, column)
                store(y, row, column, maximum(value * slope, value))


@kernel
def _backward(x: Array, table: Array, gradient: Array, slope: float, sums: Array, totals: Array, to_x: Array) -> None:
    rows, channels, parts = len(x), x.shape[1], len(sums) // 2
    for part in prange(parts):
        first, last = share(part, parts, rows)
        for block in range(first, last, BLOCK):
            for column in range(0, channels, LANES):
                mean, scale, shift = load(table, MEAN, column), load(table, SCALE, column), load(table, SHIFT, column)
                total, weighted = splat(0.0), splat(0.0)
                for row in range(block, min(block + BLOCK, last)):
                    centred, passed = load(x, row, column) - mean, load(gradient, row, column)
                    passed = where(centred * scale + shift > 0, passed, passed * slope)
                    total, weighted = total + passed, weighted + passed * centred
                store(sums, 2 * part, column, load(sums, 2 * part, column) + total)
                store(sums, 2 * part + 1, column, load(sums, 2 * part + 1, column) + weighted)
    for channel in range(channels):
        to_bias, to_scale = _total(sums, channel)
        totals[0, channel], totals[1, channel] = to_bias, to_scale * table[INVERSE, channel]
    for part in prange(parts):
        first, last = share(part, parts, rows)
        for block in range(first, last, BLOCK):
            for column in range(0, channels, LANES):
                mean, scale, shift = load(table, MEAN, column), load(table, SCALE, column), load(table, SHIFT, column)
                level = load(totals, 0, column) * load(table, SHARE, column)
                tilt = load(totals, 1, column) * load(table, INVERSE, column) * load(table, SHARE, column)
                for row in range(block, min(block + BLOCK, last)):
                    centred, passed = load(x, row, column) - mean, load(gradient, row, column)
                    passed = where(centred * scale + shift > 0, passed, passed * slope)
                    store(to_x, row, column, (passed - level - centred * tilt) * scale)
