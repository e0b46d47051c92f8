"""Neighbourhoods as flat rows, one for each pair of a centre and a neighbour."""

from dataclasses import dataclass

import torch
from torch import Tensor

from pointrank.ops.clouds import Clouds
from pointrank.ops.dense import linear
from pointrank.ops.pooling import gather


@dataclass(frozen=True, kw_only=True)
class Edges(Clouds):
    """Each centre's neighbours, laid out as a small cloud whose `xyz` are their offsets from the centre."""

    centres: Clouds
    rows: Tensor
    """int32 [E]: the neighbour's row in its source; -1 at padding."""
    relation: Tensor
    """float32 [E, 10]: the distance, the offset, the centre and the neighbour; zero at padding."""

    @classmethod
    def from_search(cls, source: Clouds, centres: Clouds, index: Tensor, unit: float) -> "Edges":
        """From a search's `index` [Q, K]. Distances and offsets are in multiples of `unit`."""
        width, mask = index.shape[1], (index >= 0).flatten()
        count = (index >= 0).sum(1, dtype=torch.int32)
        neighbour = gather(source.xyz, index)
        centre = centres.xyz[:, None].expand_as(neighbour)
        offset = (neighbour - centre) / unit
        relation = torch.cat([offset.norm(dim=2, keepdim=True), offset, centre, neighbour], 2).flatten(0, 1)
        if centres.mask is None:
            start, relation, rows = count.cumsum(0, dtype=torch.int32) - count, relation[mask], index.flatten()[mask]
            return cls(relation[:, 1:4], start, count, width, centres=centres, rows=rows, relation=relation)
        start = torch.arange(len(index), dtype=torch.int32, device=index.device) * width
        relation = relation.where(mask[:, None], 0)
        return cls(
            relation[:, 1:4], start, count, width, mask, centres=centres, rows=index.flatten(), relation=relation
        )


def attentive_pool(features: Tensor, code: Tensor, weight: Tensor, edges: Edges) -> Tensor:
    """[Q, 2H]: a weighted sum over each centre's edges of the neighbour's `features` [P, H] joined with `code` [E, H].

    Each channel has its own weights: a softmax over the edges of the joined row times `weight` [2H, 2H].
    """
    values = torch.cat([gather(features, edges.rows), code], 1)
    real = torch.arange(edges.width, device=values.device)[:, None] < edges.count[:, None, None]
    shares = edges.unpack(linear(values, weight)).float().where(real, -1e30).softmax(1) * real
    return (shares * edges.unpack(values)).sum(1).to(code.dtype)
