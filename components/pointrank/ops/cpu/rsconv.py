"""Peaks and sums of gated neighbours. A winner is the peak's place among its centre's edges."""

from typing import Any

import numpy as np
import torch
from numba import prange
from numpy import ndarray as Array
from torch import Tensor

from pointrank.ops.clouds import Clouds
from pointrank.ops.cpu.jit import kernel, share
from pointrank.ops.cpu.simd import LANES, load, splat, store, where

CHUNK = 32
"""Centres for each partial sum. It is fixed, so the sums do not depend on the number of threads."""


def forward(gates: Tensor, values: Tensor, rows: Tensor, sign: Tensor, edges: Clouds) -> tuple[Tensor, Tensor, Tensor]:
    centres, channels = len(edges.count), gates.shape[1]
    peaks, winners = torch.empty(centres, channels), torch.empty(centres, channels)
    sums = torch.zeros(-(-centres // CHUNK), 2, channels)
    _gate(edges.start, edges.count, gates, values, rows, sign[None], peaks, winners, sums.flatten(0, 1))
    return peaks, winners, sums


def backward(edges: Clouds, *tensors: Tensor) -> None:
    _gate_backward(torch.get_num_threads(), edges.start, edges.count, *tensors)


@kernel
def _gate(
    start: Array,
    count: Array,
    gates: Array,
    values: Array,
    rows: Array,
    signs: Array,
    peaks: Array,
    winners: Array,
    sums: Array,
) -> None:
    for index in prange(len(sums) // 2):
        chunk: Any = np.int64(index)
        for centre in range(chunk * CHUNK, min((chunk + 1) * CHUNK, len(start))):
            for column in range(0, gates.shape[1], LANES):
                sign, peak, winner = load(signs, 0, column), splat(-np.inf if count[centre] else 0), splat(0)
                total, squares = splat(0), splat(0)
                for place in range(count[centre]):
                    edge = start[centre] + place
                    product = load(gates, edge, column) * load(values, rows[edge], column)
                    total += product
                    squares += product * product
                    wins = product * sign > peak
                    peak, winner = where(wins, product * sign, peak), where(wins, place, winner)
                store(peaks, centre, column, peak * sign)
                store(winners, centre, column, winner)
                store(sums, 2 * chunk, column, load(sums, 2 * chunk, column) + total)
                store(sums, 2 * chunk + 1, column, load(sums, 2 * chunk + 1, column) + squares)


@kernel
def _gate_backward(
    parts: int,
    start: Array,
    count: Array,
    gates: Array,
    values: Array,
    rows: Array,
    winners: Array,
    of_peaks: Array,
    of_sums: Array,
    of_gates: Array,
    of_values: Array,
) -> None:
    """Threads share out the rows of `values`, so every sum has one writer and one order."""
    for part in prange(parts):
        low, high = share(part, parts, len(values))
        for centre in range(len(start)):
            for place in range(count[centre]):
                edge = start[centre] + place
                row = rows[edge]
                if low <= row < high:
                    for column in range(0, gates.shape[1], LANES):
                        gate, value = load(gates, edge, column), load(values, row, column)
                        slope = where(load(winners, centre, column) == place, load(of_peaks, centre, column), 0)
                        slope += load(of_sums, 0, column) + 2 * load(of_sums, 1, column) * gate * value
                        store(of_gates, edge, column, slope * value)
                        store(of_values, row, column, load(of_values, row, column) + slope * gate)
