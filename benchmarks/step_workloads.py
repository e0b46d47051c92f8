"""The batches that the step benchmark runs: LiDAR for RandLA-Net, and shapes for the other five models."""

import math
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from pointrank.batch import Batch
from pointrank.models import ModelSpec

PART_COUNTS = (4, 2, 2, 4, 4, 3, 3, 2, 4, 2, 6, 2, 3, 3, 3, 3)
SHAPENET_PARTS = tuple(tuple(range(*bounds)) for bounds in pairwise(accumulate(PART_COUNTS, initial=0)))
SHAPE_POINTS = 2048
AERIAL_BATCH = {"cuda": (12, 65536), "cpu": (4, 16384)}
"""Clouds and points, as the peers take them."""


class Workload(NamedTuple):
    spec: ModelSpec
    batch: Batch


def real_workload(model: str, device: torch.device, file: Path) -> Workload:
    """From the peers' workloads.npz."""
    with np.load(file) as arrays:
        if model != "randlanet":
            return _shapes(torch.from_numpy(arrays["shapes"]))
        clouds, points = AERIAL_BATCH[device.type]
        return _aerial(torch.from_numpy(arrays["aerial"][:clouds, :points]))


def synthetic_workload(model: str, device: torch.device) -> Workload:
    """Of the same size: ellipsoids, or rolling ground under a canopy."""
    generator = torch.Generator().manual_seed(0)
    if model != "randlanet":
        axes = 0.2 + 0.8 * torch.rand(len(PART_COUNTS), 1, 3, generator=generator)
        sphere = functional.normalize(torch.randn(len(axes), SHAPE_POINTS, 3, generator=generator), dim=2)
        return _shapes(torch.cat([sphere * axes, functional.normalize(sphere / axes, dim=2)], 2))
    turn, reach, height = torch.rand(3, *AERIAL_BATCH[device.type], generator=generator)
    x, y = reach.sqrt() * (math.tau * turn).cos(), reach.sqrt() * (math.tau * turn).sin()
    canopy = 0.2 * height * ((9 * x).sin() * (7 * y).sin() > 0.4)
    return _aerial(torch.stack([x, y, 0.05 * (3 * x + 2 * y).sin() + canopy], 2))


def _shapes(points: Tensor) -> Workload:
    """Shape b is of category b, and all its points have that category's first part."""
    spec = ModelSpec(3, sum(PART_COUNTS), points=SHAPE_POINTS, parts=SHAPENET_PARTS)
    labels = torch.tensor([parts[0] for parts in SHAPENET_PARTS])[:, None].repeat(1, SHAPE_POINTS)
    return Workload(spec, _batch(points, labels, torch.arange(len(points))))


def _aerial(xyz: Tensor) -> Workload:
    clouds, points, _ = xyz.shape
    spec = ModelSpec(0, 3, scene="aerial", points=points, spacing=math.sqrt(math.pi / points))
    labels = torch.randint(3, (clouds, points), generator=torch.Generator().manual_seed(0))
    return Workload(spec, _batch(xyz / xyz.abs().max(), labels, torch.zeros(clouds, dtype=torch.int64)))


def _batch(points: Tensor, labels: Tensor, category: Tensor) -> Batch:
    counts = torch.full((len(points),), points.shape[1], dtype=torch.int32)
    return Batch(points[..., :3].contiguous(), points[..., 3:].contiguous(), counts, labels, category)
