"""The maximum over neighbours."""

import torch
from numba import prange
from numpy import ndarray as Array
from torch import Tensor

from pointrank.ops.cpu.jit import kernel, share
from pointrank.ops.cpu.simd import LANES, load, store, where


def gather_max(features: Tensor, index: Tensor) -> tuple[Tensor, Tensor]:
    out = torch.empty(len(index), features.shape[1])
    winners = torch.empty_like(out)
    _gather_max(features.float(), index, index.view(torch.float32), out, winners)
    return out.to(features.dtype), winners.view(torch.int32)


def scatter_max(gradient: Tensor, winners: Tensor, out: Tensor) -> None:
    _scatter_max(gradient.float(), winners, out, torch.get_num_threads())


@kernel
def _gather_max(features: Array, index: Array, index_bits: Array, out: Array, winners: Array) -> None:
    """Rows are only ever moved, so they travel as floats."""
    for query in prange(len(index)):
        for column in range(0, out.shape[1], LANES):
            store(out, query, column, 0)
            store(winners, query, column, index_bits[query, 0])
        unset = (1 << LANES) - 1
        for slot in range(index.shape[1]):
            if index[query, slot] >= 0:
                for column in range(0, out.shape[1], LANES):
                    value, held = load(features, index[query, slot], column), load(out, query, column)
                    wins = (value > held) | unset
                    store(out, query, column, where(wins, value, held))
                    store(winners, query, column, where(wins, index_bits[query, slot], load(winners, query, column)))
                unset = 0


@kernel
def _scatter_max(gradient: Array, winners: Array, out: Array, parts: int) -> None:
    """Threads share out the channels, by whole cache lines, so every sum has one writer and one order."""
    channels = out.shape[1]
    for part in prange(parts):
        low, high = share(part, parts, (channels + LANES - 1) // LANES)
        for query in range(len(gradient)):
            for column in range(low * LANES, min(high * LANES, channels)):
                if winners[query, column] >= 0:
                    out[winners[query, column], column] += gradient[query, column]
