"""Summaries of each point's neighbours that need no gradient: their spread, and a blend of their values."""

import torch
from torch import Tensor

from pointrank.ops.backend import path_for

BLENDED = 3


def neighbour_moments(xyz: Tensor, index: Tensor) -> Tensor:
    """float64 [9, n]: over each point's rows in `index` [n, K], the means of x, y, z, xx, xy, xz, yy, yz and zz.

    These are offsets from the point itself.
    """
    if path_for(xyz) == "numba":
        from pointrank.ops.cpu.sampling.neighbourhoods import add_moments

        add_moments(xyz.contiguous(), index, moments := torch.empty(9, len(xyz), dtype=torch.float64))
        return moments
    found = index >= 0
    x, y, z = ((values[index] - values[:, None]).mul_(found) for values in xyz.T.contiguous())
    terms = x, y, z, x * x, x * y, x * z, y * y, y * z, z * z
    return torch.stack([term.sum(1, dtype=torch.float64) for term in terms]) / found.sum(1)


def blend_nearest(
    values: Tensor, source: Tensor, candidates: Tensor, queries: Tensor, choice: Tensor, softening: Tensor
) -> Tensor:
    """[Q, C]: the sum of `values` [P, C] at the three points of `source` nearest each query, scaled to add up to 1.

    They are chosen from the row `choice` [Q] of `candidates` [V, K], and weighted by the inverse of the squared
    distance plus that row's `softening` [V]. Coordinates are float32.
    """
    if path_for(values) == "numba":
        from pointrank.ops.cpu.sampling.neighbourhoods import blend

        blend(values, source, candidates, queries, choice, softening, out := torch.empty(len(queries), values.shape[1]))
        return out
    rows = candidates[choice]
    distance = (source[rows] - queries[:, None]).square_().sum(2).where(rows >= 0, torch.inf)
    total = values.new_zeros(len(queries), values.shape[1])
    for _ in range(BLENDED):
        least, place = distance.min(1, keepdim=True)
        total.addcdiv_(values[rows.gather(1, place)[:, 0]], least + softening[choice, None])
        distance.scatter_(1, place, torch.inf)
    return total / total.sum(1, keepdim=True)
