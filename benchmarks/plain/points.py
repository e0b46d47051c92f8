"""DGCNN and PointNeXt-S on [B, N, C]: whole distance matrices, and a row for every edge."""

from typing import Any

import torch
from torch import Tensor

from benchmarks.plain.layers import dense, head, linear, stack


def dgcnn(network: Any, xyz: Tensor, features: Tensor) -> Tensor:
    x, outputs = torch.cat([xyz, features], 2), list[Tensor]()
    for layer in network.convolutions:
        space = x if outputs else xyz
        theirs = _take(x, _distances(space, space).topk(network.neighbours, largest=False).indices)
        own = x[:, :, None].expand_as(theirs)
        x = stack(filter(None, (layer, layer.second)), torch.cat([theirs - own, own], 3)).max(2).values
        outputs.append(x)
    x = torch.cat(outputs, 2)
    summary = dense(network.summary, x).max(1, keepdim=True).values
    return head(network.head, torch.cat([x, summary.expand(-1, x.shape[1], -1)], 2))


def pointnext(network: Any, xyz: Tensor, features: Tensor) -> Tensor:
    size, x, skips = network.size, linear(network.stem, torch.cat([xyz, features], 2)), []
    for depth, layer in enumerate(network.abstractions):
        skips.append((xyz, x))
        radius, kept = size.radius * size.growth**depth * network.spec.spacing, _farthest(xyz, size.ratio)
        centres = _take(xyz, kept)
        index = _ball(centres, xyz, radius, size.neighbours)
        edges = torch.cat([(_take(xyz, index) - centres[:, :, None]) / radius, _take(x, index)], 3)
        pooled = stack((*layer.stack.layers, layer.stack.last), edges).max(2).values
        xyz, x = centres, (pooled + linear(layer.shortcut, _take(x, kept))).relu()
    for layer, (fine, skip) in zip(network.decoder.stacks, skips[::-1], strict=True):
        index = _distances(fine, xyz).topk(min(3, xyz.shape[1]), largest=False).indices
        weights = 1 / ((_take(xyz, index) - fine[:, :, None]).norm(dim=3, keepdim=True) + 1e-8)
        spread = (_take(x, index) * (weights / weights.sum(2, keepdim=True))).sum(2)
        xyz, x = fine, stack(layer.layers, torch.cat([skip, spread], 2))
    return head(network.head, x)


def _take(x: Tensor, index: Tensor) -> Tensor:
    """Each cloud's rows at its `index` [B, ...]."""
    rows = index.flatten(1) + x.shape[1] * torch.arange(len(x), device=x.device)[:, None]
    return x.flatten(0, 1).index_select(0, rows.flatten()).unflatten(0, index.shape)


@torch.no_grad()
def _distances(queries: Tensor, points: Tensor) -> Tensor:
    """Squared, through one product."""
    with torch.autocast(points.device.type, enabled=False):
        queries, points = queries.float(), points.float()
        distances = points.square().sum(2)[:, None].baddbmm(queries, points.mT, alpha=-2)
        return distances.add_(queries.square().sum(2, keepdim=True))


def _ball(centres: Tensor, xyz: Tensor, radius: float, k: int) -> Tensor:
    """The first k within the radius, filled up with the first."""
    size = xyz.shape[1]
    inside = torch.arange(size, dtype=torch.int32, device=xyz.device).where(_distances(centres, xyz) < radius**2, size)
    index = inside.topk(min(k, size), largest=False).values
    return index.where(index < size, index[..., :1])


def _farthest(xyz: Tensor, ratio: int) -> Tensor:
    gap, chosen, axes = torch.full_like(xyz[..., 0], torch.inf), [], xyz.mT.contiguous()
    for _ in range(-(-xyz.shape[1] // ratio)):
        chosen.append(last := gap.argmax(1, keepdim=True))
        gap = gap.minimum((axes - axes.take_along_dim(last[:, None], 2)).square().sum(1))
    return torch.cat(chosen, 1)
