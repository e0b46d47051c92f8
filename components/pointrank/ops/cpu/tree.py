"""A k-d tree for each cloud, whose leaves hold one vector of points each.

A node is a range of leaves and is halved at its middle, so the tree needs no pointers, and every leaf but a cloud's
last is full. The leaves of a cloud of queries are the compact groups that are searched for together.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import prange
from numpy import ndarray as Array

from pointrank.ops.cpu.jit import kernel, serial
from pointrank.ops.cpu.simd import LANES

ROW = 0xFFFFFFFF
"""The half of a sort key that holds the row; the other holds a coordinate. So no two keys are equal."""


class Tree(NamedTuple):
    first: Array
    """int32 [B + 1]: each cloud's first leaf."""
    leaves: Array
    """float32 [L, 4 * LANES]: x, y and z (infinite past a cloud's end), and the bits of the int32 rows (there -1)."""
    boxes: Array
    """float32 [2L, 6]: the lower and upper corner of each `node`."""


def build_tree(xyz: Array, start: Array, count: Array) -> Tree:
    """From the arrays of a `Clouds`."""
    first = np.zeros(len(count) + 1, np.int32)
    np.cumsum((count + (LANES - 1)) // LANES, out=first[1:])
    size = first[-1]
    tree = Tree(first, np.empty((size, 4 * LANES), np.float32), np.empty((2 * size, 6), np.float32))
    keys, spans = np.empty(size * LANES, np.int64), np.empty((2 * size, 2), np.int64)
    _build(xyz, start, count, *tree, xyz.view(np.int32), tree.leaves.view(np.int32), keys, spans)
    return tree


@serial
def node(low: int, high: int) -> int:
    """The number of the node over leaves low to high: even for a leaf, odd for the split between two."""
    return 2 * low if high - low == 1 else (low + high) // 2 * 2 - 1


@serial
def _select(keys: Array, begin: Any, end: Any, middle: int) -> None:
    """Move the smallest of keys[begin:end] before `middle`: quickselect, with a partition that does not branch."""
    while begin < middle < end:
        a, b, c = keys[begin], keys[(begin + end) // 2], keys[end - 1]
        pivot = max(min(a, b), min(max(a, b), c)) if end - begin > 2 else max(a, c)
        below = np.uint64(begin)
        for i in range(np.uint64(begin), np.uint64(end)):
            key = keys[i]
            keys[i] = keys[below]
            keys[below] = key
            below += np.uint64(key < pivot)
        if np.int64(below) <= middle:
            begin = np.int64(below)
        else:
            end = np.int64(below)


@serial
def _longest_axis(xyz: Array, keys: Array, begin: int, end: int) -> int:
    """Judged from a dozen of the points."""
    axis, longest = 0, np.float32(0)
    for candidate in range(3):
        lower, upper = np.float32(np.inf), np.float32(-np.inf)
        for sample in range(12):
            value = xyz[keys[begin + sample * (end - begin) // 12] & ROW, candidate]
            lower, upper = min(lower, value), max(upper, value)
        if upper - lower > longest:
            axis, longest = candidate, upper - lower
    return axis


@kernel
def _build(
    xyz: Array,
    start: Array,
    count: Array,
    first: Array,
    leaves: Array,
    boxes: Array,
    xyz_bits: Array,
    leaf_bits: Array,
    keys: Array,
    spans: Array,
) -> None:
    for cloud in prange(len(start)):
        if not count[cloud]:
            continue
        base, root = first[cloud] * LANES, 2 * first[cloud]
        last = base + count[cloud]
        for i in range(count[cloud]):
            keys[base + i] = start[cloud] + i
        spans[root, 0], spans[root, 1] = first[cloud], first[cloud + 1]
        made = root + 1
        for span in range(root, 2 * first[cloud + 1] - 1):
            low, high = spans[span, 0], spans[span, 1]
            if high - low > 1:
                middle, begin, end = (low + high) // 2, low * LANES, min(high * LANES, last)
                axis = _longest_axis(xyz, keys, begin, end)
                for i in range(begin, end):
                    bits = np.int64(xyz_bits[keys[i] & ROW, axis])
                    keys[i] = (bits ^ (bits >> 31 & 0x7FFFFFFF)) << 32 | keys[i] & ROW  # ordered as the floats are
                _select(keys, begin, end, middle * LANES)
                spans[made, 0], spans[made, 1], spans[made + 1, 0], spans[made + 1, 1] = low, middle, middle, high
                made += 2
        for span in range(2 * first[cloud + 1] - 2, root - 1, -1):
            low, high = spans[span, 0], spans[span, 1]
            box, middle = node(low, high), (low + high) // 2
            for axis in range(3):
                lower, upper = np.float32(np.inf), np.float32(-np.inf)
                if high - low > 1:
                    for child in (node(low, middle), node(middle, high)):
                        lower, upper = min(lower, boxes[child, axis]), max(upper, boxes[child, 3 + axis])
                else:
                    for lane in range(LANES):
                        value, row = np.float32(np.inf), -1
                        if low * LANES + lane < last:
                            row = keys[low * LANES + lane] & ROW
                            value = xyz[row, axis]
                            lower, upper = min(lower, value), max(upper, value)
                        leaves[low, axis * LANES + lane], leaf_bits[low, 3 * LANES + lane] = value, row
                boxes[box, axis], boxes[box, 3 + axis] = lower, upper
