"""Voxels' keys along the curves, their pooling, and neighbour tables through a hash table."""

from typing import Any

import numpy as np
import torch
from numba import prange
from numpy import ndarray as Array
from torch import Tensor

from pointrank.ops.clouds import Clouds
from pointrank.ops.cpu.jit import kernel, serial
from pointrank.ops.cpu.sampling.voxels import mix
from pointrank.ops.curves import AXES, CLOUD, CODE_BITS, ORIGIN, REACH, SPREAD, STRIDE, hilbert_table
from pointrank.ops.plain import LAST


def voxel_keys(clouds: Clouds, scale: float) -> tuple[Tensor, Tensor]:
    keys, voxels = torch.empty(len(clouds.xyz), dtype=torch.int64), torch.empty_like(clouds.xyz)
    _voxel_keys(clouds.xyz, clouds.owner, np.float32(scale), keys, voxels)
    return keys, voxels


def curve_keys(keys: Tensor, swapped: bool, hilbert: bool) -> Tensor:
    _curve_keys(keys, swapped, hilbert, hilbert_table(keys.device), out := torch.empty_like(keys))
    return out


def write_sites(keys: Tensor, order: Tensor, opened: Tensor, voxels: Tensor, distinct: Tensor, xyz: Tensor) -> Tensor:
    _write_sites(keys, order, opened, voxels, distinct, xyz, site := torch.empty(len(keys), dtype=torch.int32))
    return site


def link_children(keys: Tensor, parent: Tensor, size: int) -> tuple[Tensor, Tensor]:
    children, parents = parent.new_full((8, size), -1), parent.new_full((8, len(keys)), -1)
    _link_children(keys, parent, children, parents)
    return children, parents


def find_sites(keys: Tensor, offsets: Tensor) -> Tensor:
    rows = torch.full((len(offsets), len(keys)), -1, dtype=torch.int32)
    _find(keys, offsets, torch.full((4 << len(keys).bit_length(),), -1, dtype=torch.int32), rows)
    return rows


@kernel
def _voxel_keys(xyz: Array, owner: Array, scale: float, keys: Array, voxels: Array) -> None:
    for row in prange(len(keys)):
        key = np.int64(owner[row]) << CODE_BITS
        for axis in range(3):
            voxels[row, axis] = min(max(np.floor(xyz[row, axis] * scale), -REACH), REACH)
            bits = np.int64(voxels[row, axis]) + ORIGIN & 0xFFFF
            for shift, keep in SPREAD:
                bits = (bits | bits << shift) & keep
            key |= bits << 2 - axis
        keys[row] = key if owner[row] >= 0 else LAST


@kernel
def _curve_keys(keys: Array, swapped: bool, hilbert: bool, table: Array, out: Array) -> None:
    digits = (1 << STRIDE) - 1
    for row in prange(len(keys)):
        key, entry = keys[row], 0
        if swapped:
            key = (key & AXES[0]) >> 1 | (key & AXES[1]) << 1 | key & (AXES[2] | CLOUD)
        for shift in range(CODE_BITS - STRIDE if hilbert else -1, -1, -STRIDE):
            entry = table[entry & ~digits | key >> shift & digits]
            key = key & ~(digits << shift) | (entry & digits) << shift
        out[row] = key


@kernel
def _write_sites(
    keys: Array, order: Array, opened: Array, voxels: Array, distinct: Array, xyz: Array, site: Array
) -> None:
    for row in prange(len(keys)):
        own = opened[row + 1] - 1
        site[order[row]] = -1 if keys[row] == LAST else own
        if own == opened[row]:
            distinct[own] = keys[row]
            for axis in range(3):
                xyz[own, axis] = voxels[order[row], axis]


@kernel
def _link_children(keys: Array, parent: Array, children: Array, parents: Array) -> None:
    for row in prange(len(keys)):
        if parent[row] >= 0:
            children[keys[row] & 7, parent[row]], parents[keys[row] & 7, row] = row, parent[row]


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
