"""Moving features between rows. Each function is differentiable in `features`."""

from typing import Any

import torch
from torch import Tensor

from pointrank.ops import plain
from pointrank.ops.backend import kernels, path_for, require_rows
from pointrank.ops.clouds import Clouds
from pointrank.ops.linear import gather_sum
from pointrank.ops.search import knn

CHUNK = 64
"""A whole cloud is reduced this many rows at a time, so that one cloud is work for many threads."""


def gather(features: Tensor, index: Tensor) -> Tensor:
    """[..., C]: the rows of `features` [P, C] that `index` [...] names; zero for -1."""
    column = index.reshape(-1, 1)
    return gather_sum(features, column, torch.ones_like(column, dtype=torch.float32)).unflatten(0, index.shape)


def gather_max(features: Tensor, index: Tensor) -> Tensor:
    """[Q, C]: each channel's maximum over the rows in `index` [Q, K]; zero where there is none."""
    if path_for(features) == "plain":
        return plain.gather_max(features, index)
    require_rows(index, features)
    return _Maximum.apply(features.contiguous(), index.int().contiguous())


def interpolate(features: Tensor, source: Clouds, queries: Clouds, k: int = 3) -> Tensor:
    """[Q, C]: the mean of each query's k nearest rows of `source`, weighted by inverse distance."""
    index = knn(source, queries, k)
    if k == 1:
        return gather(features, index[:, 0])
    distance = (gather(source.xyz, index) - queries.xyz[:, None]).norm(dim=-1)
    weights = (index >= 0) / (distance + 1e-8)
    return gather_sum(features, index, weights / weights.sum(1, keepdim=True).clamp(min=1e-30))


def cloud_max(features: Tensor, clouds: Clouds) -> Tensor:
    """[B, C]: each channel's maximum over each cloud."""
    place = torch.arange(clouds.width + -clouds.width % CHUNK, dtype=torch.int32, device=features.device)
    real = place < clouds.count[:, None]
    chunks = gather_max(features, (clouds.start[:, None] + place).where(real, -1).view(-1, CHUNK))
    return chunks.unflatten(0, (len(real), -1)).where(real[:, ::CHUNK, None], -torch.inf).max(1).values


def cloud_mean(features: Tensor, clouds: Clouds) -> Tensor:
    """[B, C]: each channel's mean over each cloud."""
    padded = clouds.unpack(features if clouds.mask is None else features.where(clouds.mask[:, None], 0))
    return (padded.sum(1, dtype=torch.float32) / clouds.count[:, None]).to(features.dtype)


def broadcast(vectors: Tensor, clouds: Clouds) -> Tensor:
    """[P, C]: each cloud's row of `vectors` [B, C] at all its points."""
    if clouds.mask is None:
        return gather(vectors, clouds.owner)
    return vectors[:, None].expand(-1, clouds.width, -1).flatten(0, 1)


class _Maximum(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, features: Tensor, index: Tensor) -> Tensor:
        ctx.kernels, ctx.shape = kernels(features, "maximum"), features.shape
        out, winners = ctx.kernels.gather_max(features, index)
        ctx.save_for_backward(winners)
        return out

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        out = gradient.new_zeros(ctx.shape, dtype=torch.float32)
        ctx.kernels.scatter_max(gradient.contiguous(), *ctx.saved_tensors, out)
        return out.to(gradient.dtype), None
