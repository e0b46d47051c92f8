"""Peaks and sums of gated neighbours. A winner is the peak's place among its centre's edges."""

# Triton reads the annotations of a kernel as types to compile for, so its run-time arguments have none.
# mypy: allow-untyped-defs

import torch
import triton
import triton.language as tl
from torch import Tensor

from pointrank.ops.clouds import Clouds
from pointrank.ops.gpu.tiles import launch_tiles, tile, tile_shape


def forward(gates: Tensor, values: Tensor, rows: Tensor, sign: Tensor, edges: Clouds) -> tuple[Tensor, Tensor, Tensor]:
    centres, channels = len(edges.count), gates.shape[1]
    peaks = gates.new_empty(centres, channels, dtype=torch.float32)
    winners = torch.empty_like(peaks, dtype=torch.int16)
    sums = peaks.new_empty(triton.cdiv(centres, tile_shape(channels)[0]), 2, channels)
    launch_tiles(_gate, rows.view(centres, -1), channels, gates, values, sign, peaks, winners, sums)
    return peaks, winners, sums


def backward(edges: Clouds, gates: Tensor, values: Tensor, rows: Tensor, *tensors: Tensor) -> None:
    launch_tiles(_gate_backward, rows.view(len(edges.count), -1), gates.shape[1], gates, values, *tensors)


@triton.jit
def _factors(rows, gates, values, edge, exists, column, channels):
    row = tl.load(rows + edge, exists, other=-1).to(tl.int64)
    real = (row >= 0) & (column < channels)
    gate = tl.load(gates + edge * channels + column, real, other=0).to(tl.float32)
    return row, real, gate, tl.load(values + row * channels + column, real, other=0).to(tl.float32)


@triton.jit(do_not_specialize=["size", "channels"])
def _gate(
    rows,
    size,
    k,
    channels,
    gates,
    values,
    signs,
    peaks,
    winners,
    sums,
    ROWS: tl.constexpr,
    COLUMNS: tl.constexpr,
    ALIGN: tl.constexpr,
):
    centre, column, channels, inside = tile(size, channels, ROWS, COLUMNS, ALIGN)
    sign = tl.load(signs + column, column < channels, other=1)
    peak, winner = tl.zeros((ROWS, COLUMNS), tl.float32), tl.full((ROWS, COLUMNS), -1, tl.int32)
    total, squares = tl.zeros((ROWS, COLUMNS), tl.float32), tl.zeros((ROWS, COLUMNS), tl.float32)
    for place in range(k):
        _, real, gate, value = _factors(rows, gates, values, centre * k + place, centre < size, column, channels)
        product = gate * value
        total += product
        squares += product * product
        wins = real & ((product * sign > peak) | (winner < 0))
        peak, winner = tl.where(wins, product * sign, peak), tl.where(wins, place, winner)
    tl.store(peaks + centre * channels + column, peak * sign, inside)
    tl.store(winners + centre * channels + column, winner, inside)
    sums += 2 * tl.program_id(0) * channels + column
    tl.store(sums, tl.sum(total, 0, keep_dims=True), column < channels)
    tl.store(sums + channels, tl.sum(squares, 0, keep_dims=True), column < channels)


@triton.jit(do_not_specialize=["size", "channels"])
def _gate_backward(
    rows,
    size,
    k,
    channels,
    gates,
    values,
    winners,
    of_peaks,
    of_sums,
    of_gates,
    of_values,
    ROWS: tl.constexpr,
    COLUMNS: tl.constexpr,
    ALIGN: tl.constexpr,
):
    centre, column, channels, inside = tile(size, channels, ROWS, COLUMNS, ALIGN)
    winner = tl.load(winners + centre * channels + column, inside, other=-1)
    of_peak = tl.load(of_peaks + centre * channels + column, inside, other=0)
    of_total = tl.load(of_sums + column, column < channels, other=0)
    of_squares = tl.load(of_sums + channels + column, column < channels, other=0)
    for place in range(k):
        edge = centre * k + place
        row, real, gate, value = _factors(rows, gates, values, edge, centre < size, column, channels)
        slope = tl.where(winner == place, of_peak, 0) + of_total + 2 * of_squares * gate * value
        tl.store(of_gates + edge * channels + column, slope * value, inside)
        tl.atomic_add(of_values + row * channels + column, slope * gate, real, sem="relaxed")
