"""Nearest neighbours in feature space. Only a few queries' scores exist at a time."""

from typing import Any

import numpy as np
import torch
from numba import prange
from numpy import ndarray as Array
from torch import Tensor
from torch.nn import functional

from pointrank.ops.clouds import Clouds
from pointrank.ops.cpu.gemm import PAIRED, PANEL, TILE, multiply_tile, repeat, tile_rows
from pointrank.ops.cpu.jit import kernel, serial
from pointrank.ops.cpu.simd import LANES, count_bits, load, maximum, splat, store, trailing_zeros


def feature_knn(features: Tensor, clouds: Clouds, k: int) -> Tensor:
    """The nearest point p to a query q has the highest score q . p - p . p / 2."""
    features, threads = features.float(), torch.get_num_threads()
    panels = functional.pad(features, (0, 0, 0, -len(features) % PANEL)).unflatten(0, (-1, PANEL)).mT.contiguous()
    found, best = torch.full((len(features), k), -1, dtype=torch.int32), torch.full((len(features), k), -torch.inf)
    scores = torch.empty(threads, TILE, (clouds.width // PANEL + 2) * PANEL)
    peaks, halves = torch.empty(threads, -(-2 * k // LANES), LANES), panels.square().sum(1) / -2
    _search(features.view(-1), panels, halves, clouds.start, clouds.count, scores, peaks, best, found)
    return found


@serial
def _score(x: Array, queries: Any, panels: Array, halves: Array, scores: Array) -> None:
    depth = panels.shape[1]
    for at in range(len(panels)):
        left, right = repeat(load(halves, at, 0)), repeat(load(halves, at, PANEL - LANES))
        left, right = multiply_tile(left, right, True, x, queries, (depth, 1), 0, panels[at], depth)
        for i in range(TILE):
            store(scores, i, at * PANEL, left[i])
            if PAIRED:
                store(scores, i, at * PANEL + LANES, right[i])


@serial
def _threshold(scores: Array, query: int, size: int, peaks: Array, k: int) -> Any:
    """A score that k points reach, and few more: the k-th highest among the maxima of 2 k groups of points."""
    for group in range(len(peaks)):
        peak = splat(-np.inf)
        for column in range(group * LANES, size, peaks.size):
            peak = maximum(load(scores, query, column), peak)
        store(peaks, group, 0, peak)
    threshold = np.float32(-np.inf)
    for value in peaks.reshape(-1):
        reached = 0
        for group in range(len(peaks)):
            reached += count_bits(value <= load(peaks, group, 0))
        threshold = max(threshold, value if reached >= k else threshold)
    return threshold


@serial
def _insert(best: Array, found: Array, query: int, rank: int, score: float, row: int) -> None:
    while rank and best[query, rank - 1] < score:
        best[query, rank], found[query, rank] = best[query, rank - 1], found[query, rank - 1]
        rank -= 1
    best[query, rank], found[query, rank] = score, row


@kernel
def _search(
    x: Array,
    panels: Array,
    halves: Array,
    start: Array,
    count: Array,
    scores: Array,
    peaks: Array,
    best: Array,
    found: Array,
) -> None:
    """Threads take turns at each cloud's tiles of queries."""
    threads, last = len(scores), best.shape[1] - 1
    for thread in prange(threads):
        held = scores[thread]
        for cloud in range(len(start)):
            begin, end = int(start[cloud]), int(start[cloud] + count[cloud])
            low, high = begin // PANEL, -(-end // PANEL)
            origin, size = low * PANEL, (high - low) * PANEL
            for first in range(begin + np.int64(thread) * TILE, end, threads * TILE):
                _score(x, tile_rows(first, end), panels[low:high], halves[low:high], held)
                for member in range(min(TILE, end - first)):
                    held[member, : begin - origin] = held[member, end - origin : size] = -np.inf
                    query, rank, threshold = first + member, 0, _threshold(held, member, size, peaks[thread], last + 1)
                    for column in range(0, size, LANES):
                        reaching = threshold <= load(held, member, column)
                        while reaching:
                            place = column + trailing_zeros(reaching)
                            reaching &= reaching - 1
                            if held[member, place] > best[query, last]:
                                _insert(best, found, query, rank, held[member, place], origin + place)
                                rank = min(rank + 1, last)
