"""Neighbour tables through a hash table, and sparse convolution on the rows where they lie."""

from typing import Any

import numpy as np
import torch
from numba import prange
from numpy import ndarray as Array
from torch import Tensor
from torch.nn import functional

from pointrank.ops.cpu.gemm import (
    DEPTH,
    PAIRED,
    PANEL,
    TILE,
    multiply,
    multiply_tile,
    new_panels,
    read_tile,
    tile_rows,
    write_tile,
)
from pointrank.ops.cpu.jit import kernel, serial, share
from pointrank.ops.cpu.sampling.voxels import mix
from pointrank.ops.cpu.simd import LANES, load, store
from pointrank.ops.curves import AXES, CLOUD
from pointrank.ops.plain import LAST
from pointrank.ops.sparse import Table

BLOCK = 384
"""Outputs that stay in the cache while every offset adds to them."""


def find_sites(keys: Tensor, offsets: Tensor) -> Tensor:
    rows = torch.full((len(offsets), len(keys)), -1, dtype=torch.int32)
    _find(keys, offsets, torch.full((4 << len(keys).bit_length(),), -1, dtype=torch.int32), rows)
    return rows


def convolve(x: Tensor, weight: Tensor, table: Table) -> Tensor:
    out = torch.zeros(table.rows.shape[1], weight.shape[2])
    panels = functional.pad(weight, (0, -out.shape[1] % PANEL)).unflatten(2, (-1, PANEL)).transpose(1, 2).contiguous()
    _convolve(x.view(-1), panels, table.rows, _new_pairs(), out)
    return out


def weight_gradient(x: Tensor, gradient: Tensor, table: Table) -> Tensor:
    out, panels = torch.zeros(len(table.rows), x.shape[1], gradient.shape[1]), new_panels(DEPTH)
    gathered = (torch.empty(len(panels), BLOCK, side.shape[1]) for side in (x, gradient))
    _weight_gradient(x, gradient, table.rows, _new_pairs(), *gathered, panels, out)
    return out


def _new_pairs() -> Tensor:
    return torch.empty(torch.get_num_threads(), 2, BLOCK, dtype=torch.int64)


@serial
def _slot(slots: Array, keys: Array, key: int) -> Any:
    """Where `key` is, or would be, in an open-addressed table of rows."""
    slot = np.int64(mix(np.uint64(1), key)) & len(slots) - 1
    while slots[slot] >= 0 and keys[slots[slot]] != key:
        slot = slot + 1 & len(slots) - 1
    return slot


@kernel
def _find(keys: Array, offsets: Array, slots: Array, rows: Array) -> None:
    """A site that is found at an offset has its finder at the opposite one, so half are looked for."""
    used = 0
    while used < len(keys) and keys[used] != LAST:
        slots[_slot(slots, keys, keys[used])] = used
        used += 1
    for index in prange(len(offsets) // 2 + 1):
        offset = np.int64(index)
        for row in range(used):
            wanted = keys[row] & CLOUD
            for axis in range(3):
                wanted |= (keys[row] | ~AXES[axis]) + offsets[offset, axis] & AXES[axis]
            found = slots[_slot(slots, keys, wanted)]
            if found >= 0:
                rows[offset, row], rows[len(offsets) - 1 - offset, found] = found, row


@serial
def _list_pairs(table: Array, offset: int, first: int, pairs: Array) -> int:
    """The inputs and the outputs that an offset links in a block, and their number."""
    size = 0
    for row in range(first, min(first + BLOCK, table.shape[1])):
        pairs[0, size], pairs[1, size] = table[offset, row], row
        size += table[offset, row] >= 0
    return size


@serial
def _pick(rows: Array, at: Any) -> Any:
    return rows[at[0]], rows[at[1]], rows[at[2]], rows[at[3]], rows[at[4]], rows[at[5]]


@kernel
def _convolve(x: Array, panels: Array, table: Array, lists: Array, out: Array) -> None:
    depth, add = panels.shape[2], out[:0]
    for thread in prange(len(lists)):
        pairs = lists[thread]
        for block in range(*share(thread, len(lists), -(-len(out) // BLOCK))):
            for offset in range(len(table)):
                size = _list_pairs(table, offset, block * BLOCK, pairs)
                for column in range(0, out.shape[1], PANEL):
                    panel, paired = panels[offset, column // PANEL], PAIRED and column + LANES < out.shape[1]
                    for first in range(0, size, TILE):
                        at = tile_rows(first, size)
                        inputs, outputs = _pick(pairs[0], at), _pick(pairs[1], at)
                        left = read_tile(out, outputs, column, add)
                        right = read_tile(out, outputs, column + LANES, add) if paired else left
                        left, right = multiply_tile(left, right, paired, x, inputs, (depth, 1), 0, panel, depth)
                        write_tile(out, outputs, column, left, 1.0)
                        if paired:
                            write_tile(out, outputs, column + LANES, right, 1.0)


@serial
def _gather(source: Array, rows: Array, size: int, target: Array) -> None:
    for row in range(size):
        for column in range(0, source.shape[1], LANES):
            store(target, row, column, load(source, rows[row], column))


@kernel
def _weight_gradient(
    x: Array, gradient: Array, table: Array, lists: Array, lefts: Array, rights: Array, panels: Array, out: Array
) -> None:
    """Threads take turns at the offsets, so every sum has one writer and one order."""
    steps, columns, add = (1, x.shape[1]), (0, gradient.shape[1]), gradient[:0]
    for thread in prange(len(lists)):
        pairs, left, right = lists[thread], lefts[thread], rights[thread]
        for first in range(0, len(gradient), BLOCK):
            for offset in range(np.int64(thread), len(table), len(lists)):
                size = _list_pairs(table, offset, first, pairs)
                _gather(x, pairs[0], size, left)
                _gather(gradient, pairs[1], size, right)
                multiply(left.reshape(-1), steps, right[:size], columns, add, 1.0, panels[thread], out[offset])
