"""Neighbour search."""

import numpy as np
import torch
from torch import Tensor

from pointrank.ops.backend import kernels
from pointrank.ops.clouds import Clouds


def knn(source: Clouds, queries: Clouds, k: int) -> Tensor:
    """int32 [Q, k]: each query's nearest rows of `source`, nearest first; -1 where a cloud has fewer than k."""
    return kernels(source.xyz, "search").search(source, queries, k, None)


def ball_query(source: Clouds, queries: Clouds, radius: float, k: int) -> Tensor:
    """int32 [Q, k]: the first k rows of `source` nearer than `radius` to each query, in order, followed by -1."""
    return kernels(source.xyz, "search").search(source, queries, k, radius)


def nearest(points: np.ndarray, queries: np.ndarray, k: int = 1) -> np.ndarray:
    """int32 [Q, k]: `knn` for two plain arrays of coordinates, which may lie far from the origin."""
    if not len(points) or not len(queries):
        return np.full((len(queries), k), -1, np.int32)
    origin = queries[len(queries) // 2]
    source, targets = (
        Clouds.from_padded(torch.from_numpy((xyz - origin).astype(np.float32))[None], torch.tensor([len(xyz)]))
        for xyz in (points, queries)
    )
    return knn(source, targets, k).numpy()
