"""Nearest neighbours in feature space. Scores are made a block at a time, and never leave the cache."""

import numpy as np
import torch
from numba import prange
from numpy import ndarray as Array
from torch import Tensor
from torch.nn import functional

from pointrank.ops.clouds import Clouds
from pointrank.ops.cpu.gemm import DEPTH, multiply, new_panels
from pointrank.ops.cpu.jit import kernel, serial
from pointrank.ops.cpu.simd import LANES, load, trailing_zeros

QUERIES, POINTS = 48, 256
"""A block of scores."""


def feature_knn(features: Tensor, clouds: Clouds, k: int) -> Tensor:
    """The nearest point p to a query q has the highest score q . p - p . p / 2."""
    features, panels = features.float(), new_panels(DEPTH)
    blocks = functional.pad(features, (0, 0, 0, -len(features) % POINTS)).unflatten(0, (-1, POINTS)).mT.contiguous()
    found, best = torch.full((len(features), k), -1, dtype=torch.int32), torch.full((len(features), k), -torch.inf)
    halves, scores = blocks.square().sum(1, keepdim=True) / -2, torch.empty(len(panels), QUERIES, POINTS)
    _search(features.view(-1), blocks, halves, clouds.start, clouds.count, panels, scores, best, found)
    return found


@serial
def _insert(best: Array, found: Array, query: int, score: float, row: int) -> None:
    rank = best.shape[1] - 1
    while rank and best[query, rank - 1] < score:
        best[query, rank], found[query, rank] = best[query, rank - 1], found[query, rank - 1]
        rank -= 1
    best[query, rank], found[query, rank] = score, row


@kernel
def _search(
    x: Array,
    blocks: Array,
    halves: Array,
    start: Array,
    count: Array,
    panels: Array,
    scores: Array,
    best: Array,
    found: Array,
) -> None:
    """Threads take turns at each cloud's groups of queries."""
    channels, threads, last = blocks.shape[1], len(panels), best.shape[1] - 1
    for thread in prange(threads):
        for cloud in range(len(start)):
            begin, end = np.int64(start[cloud]), np.int64(start[cloud] + count[cloud])
            for first in range(begin + (np.int64(thread) + cloud) % threads * QUERIES, end, threads * QUERIES):
                held = scores[thread, : min(QUERIES, end - first)]
                for block in range(begin // POINTS, (end - 1) // POINTS + 1):
                    multiply(
                        x[first * channels :],
                        (channels, 1),
                        blocks[block],
                        (0, POINTS),
                        halves[block],
                        1.0,
                        panels[thread],
                        held,
                    )
                    for member in range(len(held)):
                        query = first + member
                        for column in range(0, POINTS, LANES):
                            better = load(held, member, column) > best[query, last]
                            while better:
                                place = column + trailing_zeros(better)
                                better &= better - 1
                                if begin <= block * POINTS + place < end and held[member, place] > best[query, last]:
                                    _insert(best, found, query, held[member, place], block * POINTS + place)
