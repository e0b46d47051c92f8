"""Edges and attentive pooling. Scores are made a few centres at a time, and never leave the cache."""

import math
from typing import Any

import numpy as np
import torch
from llvmlite import ir
from numba import prange
from numpy import ndarray as Array
from torch import Tensor

from pointrank.ops.cpu.gemm import DEPTH, multiply, new_panels
from pointrank.ops.cpu.jit import kernel, serial, share
from pointrank.ops.cpu.simd import LANES, intrinsic, load, maximum, prefetch, rint, splat, store
from pointrank.ops.edges import Edges

CENTRES = 12
"""Centres whose scores are held at once."""
AHEAD = 16
"""The edges by which memory is asked for in advance."""
TAYLOR = tuple(math.log(2) ** n / math.factorial(n) for n in range(6, -1, -1))
"""2^x for |x| <= 1/2, to float32's precision."""


def relate(
    source: Tensor, centres: Tensor, index: Tensor, unit: float, start: Tensor, edges: int
) -> tuple[Tensor, Tensor]:
    """The `rows` and `relation` of edges that are packed tight."""
    rows, relation = torch.empty(edges, dtype=torch.int32), torch.empty(edges, 10)
    _relate(source, centres, index, start, float(unit), rows, relation)
    return rows, relation


@kernel
def _relate(
    source: Array, centres: Array, index: Array, start: Array, unit: float, rows: Array, relation: Array
) -> None:
    per_unit = np.float32(1 / unit)
    for centre in prange(len(index)):
        x, y, z = centres[centre, 0], centres[centre, 1], centres[centre, 2]
        edge = np.uintp(start[centre])
        for k in range(index.shape[1]):
            if index[centre, k] < 0:
                continue
            row = rows[edge] = np.uint32(index[centre, k])
            u, v, w = source[row, 0], source[row, 1], source[row, 2]
            a, b, c = (u - x) * per_unit, (v - y) * per_unit, (w - z) * per_unit
            values = np.sqrt(a * a + b * b + c * c), a, b, c, x, y, z, u, v, w
            for column in range(10):
                relation[edge, column] = values[column]
            edge += np.uintp(1)


def attend(values: Tensor, scores: Tensor, code: Tensor, weight: Tensor, edges: Edges) -> tuple[Tensor, Tensor]:
    """The pooled rows, and what the backward pass needs of each softmax: its peak, and the inverse of its sum."""
    out, normaliser = torch.empty(len(edges.start), len(weight)), torch.empty(2 * len(edges.start), len(weight))
    _attend(values, scores, code, *_workspace(weight, edges), out, normaliser)
    return out, normaliser


def attend_backward(
    values: Tensor,
    scores: Tensor,
    code: Tensor,
    weight: Tensor,
    out: Tensor,
    normaliser: Tensor,
    gradient: Tensor,
    edges: Edges,
) -> tuple[Tensor, ...]:
    """The gradients of the first four. A cloud is one task, so no two threads add to the same row."""
    clouds = edges.centres.start, edges.centres.count, _deal(edges.centres.count)
    results = torch.zeros_like(values), torch.zeros_like(scores), torch.empty_like(code)
    to_weight = torch.zeros(len(edges.centres.start), *weight.shape)
    _attend_backward(
        values,
        scores,
        code,
        *_workspace(weight, edges),
        weight,
        *clouds,
        out,
        normaliser,
        gradient,
        *results,
        to_weight,
    )
    return *results, to_weight.sum(0)


def _workspace(weight: Tensor, edges: Edges) -> tuple[Tensor, ...]:
    panels = new_panels(DEPTH)
    scratch = torch.empty(len(panels), CENTRES * edges.width, len(weight))
    return weight.T.contiguous(), edges.rows, edges.start, edges.count, torch.zeros(1, len(weight)), panels, scratch


def _deal(sizes: Tensor) -> Array:
    """The thread of each cloud: the largest clouds first, each to the thread with the least work."""
    loads, threads = np.zeros(torch.get_num_threads()), np.empty(len(sizes), np.int64)
    for size, cloud in sorted(zip(sizes.tolist(), range(len(sizes)), strict=True), reverse=True):
        threads[cloud] = loads.argmin()
        loads[threads[cloud]] += size
    return threads


@intrinsic
def _power_of_two(_: Any, whole: Any) -> Any:
    """2^n for lanes of small whole numbers, by writing them as exponents."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        floats, integers = values[0].type, ir.VectorType(ir.IntType(32), LANES)
        biased = builder.fadd(values[0], floats([2.0**23 + 127] * LANES))  # leaves n + 127 in the lowest bits
        return builder.bitcast(builder.shl(builder.bitcast(biased, integers), integers([23] * LANES)), floats)

    return whole(whole), lower


@serial
def _exp(x: Any) -> Any:
    """For x <= 0. The floor keeps later products clear of subnormal numbers, which are slow."""
    x = maximum(-50.0, x * (1 / math.log(2)))
    whole = rint(x)
    fraction, series = x - whole, splat(TAYLOR[0])
    for i in range(1, len(TAYLOR)):
        series = series * fraction + TAYLOR[i]
    return series * _power_of_two(whole)


@serial
def _largest(scores: Array, rows: Array, held: Array, base: int, first: int, last: int, column: int) -> Any:
    """The largest score of edges `first` to `last`. `held` has the codes' share of each, from edge `base` on."""
    peak = splat(-np.inf)
    for edge in range(first, last):
        peak = maximum(peak, load(held, edge - base, column) + load(scores, rows[np.uintp(edge)], column))
    return peak


@serial
def _fetch_ahead(values: Array, scores: Array, rows: Array, edge: int, column: int, half: int) -> None:
    """Neighbours lie anywhere in their cloud, and waiting for them would take longer than the arithmetic."""
    row = rows[np.uintp(min(edge + AHEAD, len(rows) - 1))]
    prefetch(scores, row, column)
    if column + LANES > half:
        prefetch(values, row, column)


@serial
def _value(values: Array, code: Array, row: int, edge: int, column: int) -> Any:
    value = load(values, row, column)
    return value + load(code, edge, column) if column < code.shape[1] else value


@kernel
def _attend(
    values: Array,
    scores: Array,
    code: Array,
    transposed: Array,
    rows: Array,
    start: Array,
    count: Array,
    zeros: Array,
    panels: Array,
    scratch: Array,
    out: Array,
    normaliser: Array,
) -> None:
    half, width, flat = code.shape[1], out.shape[1], code.reshape(-1)
    for thread in prange(len(panels)):
        held, (begin, end) = scratch[thread], share(thread, len(panels), len(start))
        for chunk in range(begin, end, CENTRES):
            stop = min(chunk + CENTRES, end)
            base, size = start[chunk], start[stop - 1] + count[stop - 1] - start[chunk]
            multiply(flat[base * half :], (half, 1), transposed, (0, width), zeros, 1.0, panels[thread], held[:size])
            for centre in range(chunk, stop):
                first, last = start[centre], start[centre] + count[centre]
                for column in range(0, width, LANES):
                    peak = _largest(scores, rows, held, base, first, last, column)
                    total, pooled = splat(0.0), splat(0.0)
                    for edge in range(first, last):
                        row = rows[np.uintp(edge)]
                        _fetch_ahead(values, scores, rows, edge, column, half)
                        weight = _exp(load(held, edge - base, column) + load(scores, row, column) - peak)
                        total, pooled = total + weight, pooled + weight * _value(values, code, row, edge, column)
                    inverse = 1 / maximum(1.0, total)
                    store(out, centre, column, pooled * inverse)
                    store(normaliser, centre, column, peak)
                    store(normaliser, len(start) + centre, column, inverse)


@kernel
def _attend_backward(
    values: Array,
    scores: Array,
    code: Array,
    transposed: Array,
    rows: Array,
    start: Array,
    count: Array,
    zeros: Array,
    panels: Array,
    scratch: Array,
    weight: Array,
    cloud_start: Array,
    cloud_count: Array,
    cloud_thread: Array,
    out: Array,
    normaliser: Array,
    gradient: Array,
    to_values: Array,
    to_scores: Array,
    to_code: Array,
    to_weight: Array,
) -> None:
    half, width, flat = code.shape[1], out.shape[1], code.reshape(-1)
    for thread in prange(len(panels)):
        held, panel, add = scratch[thread], panels[thread], zeros[:0]
        for cloud in range(len(cloud_start)):
            end = cloud_start[cloud] + cloud_count[cloud] if cloud_thread[cloud] == thread else 0
            for chunk in range(cloud_start[cloud], end, CENTRES):
                stop = min(chunk + CENTRES, end)
                base, top = start[chunk], start[stop - 1] + count[stop - 1]
                multiply(flat[base * half :], (half, 1), transposed, (0, width), zeros, 1.0, panel, held[: top - base])
                for centre in range(chunk, stop):
                    for column in range(0, width, LANES):
                        peak, pooled = load(normaliser, centre, column), load(out, centre, column)
                        passed = load(gradient, centre, column) * load(normaliser, len(start) + centre, column)
                        for edge in range(start[centre], start[centre] + count[centre]):
                            row = rows[np.uintp(edge)]
                            _fetch_ahead(values, scores, rows, edge, column, half)
                            _fetch_ahead(to_values, to_scores, rows, edge, column, half)
                            to_value = passed * _exp(load(held, edge - base, column) + load(scores, row, column) - peak)
                            to_score = to_value * (_value(values, code, row, edge, column) - pooled)
                            store(held, edge - base, column, to_score)
                            store(to_scores, row, column, load(to_scores, row, column) + to_score)
                            if column < half:
                                store(to_code, edge, column, to_value)
                            if column + LANES > half:
                                store(to_values, row, column, load(to_values, row, column) + to_value)
                multiply(held.reshape(-1), (width, 1), weight, (0, half), add, 1.0, panel, to_code[base:top])
                multiply(held.reshape(-1), (1, width), code[base:top], (0, half), add, 1.0, panel, to_weight[cloud])
