"""Classify a cloud of any size, block by block: thin it, vote on overlapping samples, interpolate to every point."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, product

import numpy as np

from pointrank.data import Cloud, Points
from pointrank.inference.neighbours import Surroundings
from pointrank.inference.support import Support, join, thin_and_shuffle
from pointrank.inference.voting import Voter, cover_scene, cover_shape, vote
from pointrank.limits import MAX_COORDINATE
from pointrank.sampling import SampleSpec
from pointrank.sampling.samples import Bounds

BLOCK_POINTS = 800_000
"""Thinned points in a block. With `PIECE_POINTS` it bounds the memory."""
PIECE_POINTS = 200_000
"""Original points that are read at once."""
MOST_CUTS = 64
HALO = 2.5
"""The margin of a block, in radii: it holds every sample that reaches into the block, and that sample's cell."""
SURPLUS = 4
"""Where samples are thinned at random, a block keeps this multiple of a full sample's density."""
FINEST = 0.01
"""Where samples are not thinned on a grid, points closer than this share of the spacing count as duplicates."""
OFF_GRID = np.sqrt([2.0, 3.0, 5.0]) % 1
"""Moves the voxels' faces and middles off the round numbers that files store, so that no point ties."""


def classify(
    voter: Voter, cloud: Cloud, surroundings: Surroundings[Cloud] | None = None
) -> Iterator[tuple[Points, np.ndarray]]:
    """Yield every point of `cloud` once, piece by piece, with its class probabilities [n, C]."""
    spec = voter.metadata.sample
    if spec.region == "whole":
        yield _classify_shape(voter, cloud)
        return
    neighbours, corner = surroundings or Surroundings((), cloud.lower)
    frame = _Frame.of(spec, corner, spec.spacing)
    radius = _radius(spec, cloud)
    reach = 2 * radius + spec.spacing  # from any point to one with votes
    bounds = frame.local(cloud.lower), frame.local(cloud.upper)
    extents = {cloud: _extent(cloud)} | {other: (other.lower[:2], other.upper[:2]) for other in neighbours}
    for block in cloud.tiles(max(math.sqrt(BLOCK_POINTS / _kept_density(spec, cloud)), 4 * radius)):
        core = _clip(block, extents[cloud])
        area = core[0] - HALO * radius, core[1] + HALO * radius
        support = _gather(voter, frame, {one: _clip(area, extent) for one, extent in extents.items()})
        ballots = cover_scene(spec, support, (frame.local(core[0]), frame.local(core[1])), radius)
        vote(voter, support, ballots, bounds, cloud.category)
        for lower, upper in _pieces(core, cloud):
            points = cloud.read(lower, upper, attributes=())
            x, y, _ = points.xyz.T
            points = points.take(np.flatnonzero((x >= lower[0]) & (x < upper[0]) & (y >= lower[1]) & (y < upper[1])))
            if len(points):
                near = support.within(frame.local(lower) - reach, frame.local(upper) + reach)
                yield points, support.interpolate(frame.local(points.xyz), near)


@dataclass(frozen=True)
class _Frame:
    """Coordinates from a corner of the data, so that neither its place on Earth nor its file's units matter."""

    corner: np.ndarray
    voxel: float
    decimals: int

    @classmethod
    def of(cls, spec: SampleSpec, corner: np.ndarray, spacing: float) -> "_Frame":
        return cls(corner, spec.cell or FINEST * spacing, max(6, 4 - math.floor(math.log10(spacing))))

    def local(self, position: np.ndarray) -> np.ndarray:
        """For xy or xyz. Rounding removes the last bits, in which the same point differs from place to place."""
        axes = position.shape[-1]
        moved = position - self.corner[:axes]
        moved.round(self.decimals, out=moved)
        moved += self.voxel * OFF_GRID[:axes]
        return moved

    def thinned(self, points: Points, limit: int | None = None) -> Points:
        """What the network may see of `points`, which is never their labels."""
        points = thin_and_shuffle(replace(points, xyz=self.local(points.xyz)), self.voxel, limit)
        return replace(points, labels=np.full(len(points), -1, np.int16))


def _classify_shape(voter: Voter, cloud: Cloud) -> tuple[Points, np.ndarray]:
    spec = voter.metadata.sample
    frame = _Frame.of(spec, cloud.lower, spec.spacing * (float((cloud.upper - cloud.lower).max()) or 1.0))
    points = cloud.read(attributes=spec.features)
    support = Support(frame.thinned(points), len(voter.metadata.classes), frame.voxel)
    bounds = frame.local(cloud.lower), frame.local(cloud.upper)
    vote(voter, support, cover_shape(spec, support), bounds, cloud.category)
    return points, support.interpolate(frame.local(points.xyz), np.arange(len(support.points)))


def _gather(voter: Voter, frame: _Frame, boxes: dict[Cloud, Bounds]) -> Support:
    """The thinned points in an xy box of each cloud. The others lend theirs if they have the first one's features."""
    spec = voter.metadata.sample
    features = set(spec.features) & set(next(iter(boxes)).attributes)
    parts = []
    for cloud, box in boxes.items():
        if features <= set(cloud.attributes):
            at_random = spec.published and spec.region != "nearest"
            limit = math.ceil(PIECE_POINTS * SURPLUS * spec.density / cloud.density) if at_random else None
            parts += [frame.thinned(cloud.read(*piece, attributes=features), limit) for piece in _pieces(box, cloud)]
    return Support(thin_and_shuffle(join(parts), frame.voxel), len(voter.metadata.classes), frame.voxel)


def _radius(spec: SampleSpec, cloud: Cloud) -> float:
    """Of a usual sample. For `knn` it goes in steps, so that tiles of about one density share a lattice."""
    if spec.region != "nearest":
        return spec.radius
    return 2 ** (round(2 * math.log2(spec.points / (math.pi * cloud.density))) / 4)


def _kept_density(spec: SampleSpec, cloud: Cloud) -> float:
    if spec.region == "nearest":
        return cloud.density
    return min(cloud.density, spec.density * (SURPLUS if spec.published else 1))


def _extent(cloud: Cloud) -> Bounds:
    """The xy box of every point. A cloud's own bounds leave out strays."""
    (west, south, _), (east, north, _), far = cloud.lower, cloud.upper, MAX_COORDINATE
    outside = [(-far, -far, west, far), (east, -far, far, far), (-far, -far, far, south), (-far, north, far, far)]
    rim = [cloud.read(box[:2], box[2:], attributes=()).xyz for box in np.array(outside)]
    xy = np.vstack([cloud.lower, cloud.upper, *rim])[:, :2]
    return xy.min(axis=0), xy.max(axis=0)


def _clip(box: Bounds, extent: Bounds) -> Bounds:
    """The part of a half-open xy box that lies in a closed one."""
    return np.maximum(box[0], extent[0]), np.minimum(box[1], np.nextafter(extent[1], np.inf))


def _pieces(box: Bounds, cloud: Cloud) -> Iterator[Bounds]:
    """Cut a half-open xy box into equal ones, each with at most about `PIECE_POINTS` of the cloud's points."""
    if (box[0] < box[1]).all():
        counts = np.ceil((box[1] - box[0]) * math.sqrt(cloud.density / PIECE_POINTS)).clip(1, MOST_CUTS).astype(int)
        edges = (np.linspace(start, stop, count + 1) for start, stop, count in zip(*box, counts, strict=True))
        for x, y in product(*map(pairwise, edges)):
            yield np.array([x[0], y[0]]), np.array([x[1], y[1]])
