"""From regions to labels: subsample, vote on overlapping samples, and interpolate to every point."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from pointrank import ops
from pointrank.errors import InputError
from pointrank.inference.metadata import Metadata
from pointrank.inference.refiner import Refiner, Surroundings
from pointrank.models.runtime import forward
from pointrank.ops.neighbourhoods import blend_nearest
from pointrank.ops.ragged import count_rows, take
from pointrank.ops.voxels import voxel_subsample
from pointrank.sampling.batching import consecutive, pack
from pointrank.sampling.samplers import Sampler, sampler_for
from pointrank.sampling.samples import Samples
from pointrank.sampling.store import Crops, PointStore, Region

__all__ = ["Prediction", "Predictor", "Region"]

BATCH_POINTS = {"cpu": 2**15, "cuda": 2**18}
GROUP_POINTS = {"cpu": 2**18, "cuda": 2**21}
"""The samples whose features are made together."""
POINTS_AT_ONCE = {"cpu": 2**15, "cuda": 2**21}
"""The original points that are interpolated together."""
CANDIDATES = 8
"""A point's nearest voxels are looked for among so many around its own."""
OFF_GRID = np.sqrt([2.0, 3.0, 5.0]) % 1
"""Moves the voxels' faces and middles off the round numbers that files store, so that no point ties."""


class Prediction(NamedTuple):
    """For the core of a region."""

    classes: np.ndarray
    """uint8 [n]: indices into the checkpoint's classes."""
    confidence: np.ndarray
    """float32 [n]: the probability of that class."""
    probabilities: np.ndarray | None = None
    """float32 [n, C]."""
    noise: np.ndarray | None = None
    """bool [n]: low noise, which the network has not seen."""
    height: np.ndarray | None = None
    """float32 [n]: over the terrain."""


class Predictor:
    """Works on the device of its network, which must be in evaluation mode."""

    def __init__(self, metadata: Metadata, network: nn.Module, device: torch.device) -> None:
        self.metadata, self._network, self._device = metadata, network, device
        self.refiner: Refiner | None = None
        self._sampler = sampler_for(metadata.sample)

    @torch.no_grad()
    def predict(self, regions: Sequence[Region], probabilities: bool) -> list[Prediction]:
        """The regions share batches, and none depends on another."""
        columns, temperature = [], self.metadata.temperature
        for found, *described in self.interpolated(regions, describe=self.refiner is not None):
            if self.refiner or temperature != 1:
                found = (self.refiner(found, *described) if self.refiner else found.log()).div_(temperature).softmax(0)
            confidence, classes = found.max(0)
            columns.append([classes.byte(), confidence, *[found.T] * probabilities])
        ends = np.cumsum([region.core for region in regions])[:-1]
        arrays = (np.split(torch.cat(column).cpu().numpy(), ends) for column in zip(*columns, strict=True))
        return [Prediction(*fields) for fields in zip(*arrays, strict=True)]

    @torch.no_grad()
    def interpolated(self, regions: Sequence[Region], describe: bool) -> Iterator[list[Tensor]]:
        """For the cores' points, piece by piece: probabilities [C, n] and, with `describe`, the per-point inputs.

        Votes keep their weight, so a neighbour that was seen only from the rim of a sample counts for little.
        """
        sampler, points = self._sampler, _in_own_frames(PointStore.upload(regions, self._device), self._sampler)
        seen, counts = points.without_noise() if sampler.spec.needs_terrain else points.every_row()
        size, origin = points.by_bounds(sampler.voxel), torch.zeros_like(points.bounds[:, 0])
        rows, counts, inverse = voxel_subsample(points.xyz, seen, counts, origin, size, inverse=True)
        store, order = points.indexed(rows, counts, sampler.radii(points))
        assert inverse is not None
        voxel = inverse = take(torch.empty_like(order).index_copy_(0, order, store.every_row()[0]), inverse)
        middle = take(store.xyz, store.first + counts // 2)

        def clouds(source: PointStore, rows: Tensor) -> ops.Clouds:
            """In float32, which is exact enough around the middle of a region."""
            owner = take(source.owner, rows)
            xyz = take(source.xyz, rows).sub_(middle if len(middle) == 1 else take(middle, owner)).float()
            return ops.Clouds.from_packed(xyz, count_rows(owner, len(middle)).int(), len(rows))

        voxels, core = clouds(store, store.every_row()[0]), points.core_rows()
        if len(seen) < len(points.xyz):  # noise takes the place of the nearest voxel
            voxel = torch.full_like(points.owner, -1).index_copy_(0, seen, inverse)
            noise = (voxel < 0).nonzero()[:, 0]
            voxel[noise] = ops.knn(voxels, clouds(points, noise), 1)[:, 0].long()
        voxel = take(voxel, core)
        votes = self._vote(store, torch.zeros_like(order, dtype=torch.bool).index_fill_(0, voxel, True))
        voted = votes.any(1).nonzero()[:, 0]
        source = voxels if len(voted) == len(votes) else clouds(store, voted)
        candidates, votes = ops.knn(source, voxels, CANDIDATES), take(votes, voted)
        softening = take((size / 10).square().float(), store.owner)
        if describe:
            neighbours = voted[candidates].where(candidates >= 0, -1)
            surroundings = Surroundings(sampler.spec, points, seen, inverse, neighbours)
        step = POINTS_AT_ONCE[self._device.type]
        for rows, own in zip(core.split(step), voxel.split(step), strict=True):
            found = blend_nearest(
                votes, source.xyz, candidates, clouds(points, rows).xyz, own, softening
            ).T.contiguous()
            yield [found, surroundings.describe(rows, own)] if describe else [found]

    @torch.no_grad()
    def run(self, samples: Samples) -> tuple[Tensor, Tensor]:
        """The places of the samples' points, and their class probabilities [C, n]."""
        members = consecutive(self._weights(samples.counts), BATCH_POINTS[self._device.type])
        packed = pack(samples, self._sampler, members, np.random.default_rng(0))
        logits = torch.cat([forward(self._network, batch, self.metadata.spec) for batch in packed.batches])
        real = (packed.place >= 0).nonzero()[:, 0]
        return take(packed.place, real), take(logits, real).T.contiguous().softmax(0)  # far faster along this axis

    def _vote(self, store: PointStore, core: Tensor) -> Tensor:
        """[n, C]: the weighted class probabilities that each point collects."""
        parts, weights = zip(*self._sampler.cover(store, core), strict=True)
        crops, weight = Crops(*map(torch.cat, zip(*parts, strict=True))), torch.cat(weights)
        votes = weight.new_zeros(len(self.metadata.classes), len(store.xyz))
        groups = [len(run) for run in consecutive(self._weights(crops.counts), GROUP_POINTS[self._device.type])]
        sizes = np.add.reduceat(crops.counts.cpu().numpy(), np.cumsum(groups) - groups).tolist()
        pieces = (values.split(sizes if name == "rows" else groups) for name, values in crops._asdict().items())
        for *piece, own_weight in zip(*pieces, weight.split(sizes), strict=True):
            samples = self._sampler.centred(store, Crops(*piece))
            places, found = self.run(samples)
            votes.scatter_add_(1, take(samples.rows, places).expand_as(found), found.mul_(take(own_weight, places)))
        if not votes.isfinite().all():
            raise InputError("The network's output is not finite, so its weights are unusable. Use another checkpoint.")
        return votes.T.contiguous()

    def _weights(self, counts: Tensor) -> np.ndarray:
        """What samples count for in a batch: a sparse one still has its rasters, and perhaps its padding."""
        spec = self._sampler.spec
        return counts.cpu().numpy().clip(spec.points if spec.fill == "duplicate" else spec.points // 8, None)


def gathered(regions: Iterable[Region], points: int) -> Iterator[list[Region]]:
    """Runs of regions with at least so many points together."""
    run, size = [], 0
    for region in regions:
        run.append(region)
        if (size := size + len(region.xyz)) >= points:
            yield run
            run, size = [], 0
    if run:
        yield run


def _in_own_frames(store: PointStore, sampler: Sampler) -> PointStore:
    """Coordinates from the corner of each survey, so that neither its place on Earth nor its file's units matter.

    Rounding removes the last bits, in which the same point differs from place to place.
    """
    sizes = [sampler.voxel(region.bounds) for region in store.regions]
    corner, shift = (
        store.each([np.asarray(region.corner, float) for region in store.regions]),
        np.outer(sizes, OFF_GRID),
    )
    scale = store.each([[10.0 ** max(6, 2 - math.floor(math.log10(size)))] for size in sizes])

    def moved(xyz: Tensor, corner: Tensor, scale: Tensor, shift: Tensor) -> Tensor:
        return (xyz - corner).mul_(scale).round_().div_(scale).add_(shift)

    frame = corner, scale, store.each(list(shift))
    bounds = moved(store.bounds, *(values[:, None] for values in frame))
    return replace(store, xyz=moved(store.xyz, *map(store.spread, frame)), bounds=bounds)
