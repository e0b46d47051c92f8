"""Moments and blends of neighbours."""

import numpy as np
from numba import prange
from numpy import ndarray as Array

from pointrank.ops.cpu.jit import kernel


@kernel
def add_moments(xyz: Array, index: Array, moments: Array) -> None:
    for row in prange(len(xyz)):
        found = mx = my = mz = xx = xy = xz = yy = yz = zz = 0.0
        for slot in range(index.shape[1]):
            if index[row, slot] >= 0:
                other = np.uint64(index[row, slot])
                x = np.float64(xyz[other, 0] - xyz[row, 0])
                y = np.float64(xyz[other, 1] - xyz[row, 1])
                z = np.float64(xyz[other, 2] - xyz[row, 2])
                found, mx, my, mz = found + 1, mx + x, my + y, mz + z
                xx, xy, xz, yy, yz, zz = xx + x * x, xy + x * y, xz + x * z, yy + y * y, yz + y * z, zz + z * z
        for term, total in enumerate((mx, my, mz, xx, xy, xz, yy, yz, zz)):
            moments[term, row] = total / found


@kernel
def blend(
    values: Array, source: Array, candidates: Array, queries: Array, choice: Array, softening: Array, out: Array
) -> None:
    """A distance's bits keep its order, so one integer holds it with its row, and the least three need no branch."""
    for query in prange(len(queries)):
        own = np.uint64(choice[query])
        a = b = c = np.int64(0x7F800000) << 32  # infinitely far, in row 0
        for slot in range(candidates.shape[1]):
            if candidates[own, slot] >= 0:
                row = np.uint64(candidates[own, slot])
                x, y = source[row, 0] - queries[query, 0], source[row, 1] - queries[query, 1]
                z = source[row, 2] - queries[query, 2]
                key = np.int64(np.float32(x * x + y * y + z * z).view(np.int32)) << 32 | np.int64(row)
                a, key = min(a, key), max(a, key)
                b, key = min(b, key), max(b, key)
                c = min(c, key)
        of_a = 1 / (np.int32(a >> 32).view(np.float32) + softening[own])
        of_b = 1 / (np.int32(b >> 32).view(np.float32) + softening[own])
        of_c = 1 / (np.int32(c >> 32).view(np.float32) + softening[own])
        total = 0.0
        for label in range(values.shape[1]):
            out[query, label] = (
                values[a & 0xFFFFFFFF, label] * of_a
                + values[b & 0xFFFFFFFF, label] * of_b
                + values[c & 0xFFFFFFFF, label] * of_c
            )
            total = total + out[query, label]
        for label in range(values.shape[1]):
            out[query, label] /= total
