"""Cover thinned points with overlapping samples, and collect the network's weighted votes."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol, TypeVar

import numpy as np
import torch

from pointrank.data import Points
from pointrank.inference.metadata import Metadata
from pointrank.inference.support import Support
from pointrank.sampling import Sample, SampleSpec, crop, make_sample, thin
from pointrank.sampling.samples import Bounds

OVERLAP = 2.0
"""The number of samples that see a point, on average."""
INNER = 0.85
"""Every point lies within this share of some sample's radius."""
RIM_WEIGHT = 1e-3
SHAPE_VOTES = 3
BATCH_POINTS = {"cpu": 2**15, "cuda": 2**17}

T = TypeVar("T")


class Voter(Protocol):
    metadata: Metadata
    device: torch.device

    def run(self, samples: Sequence[Sample]) -> list[np.ndarray]: ...


class Ballot(NamedTuple):
    """A sample's points as rows of the support, and the weight of its vote on each."""

    centre: np.ndarray
    rows: np.ndarray
    weights: np.ndarray


def cover_scene(spec: SampleSpec, support: Support, core: Bounds, radius: float) -> Iterator[Ballot]:
    """The samples that bear on the xy box `core`.

    Like those of training they are centred on points: the one nearest the middle of each cell of a lattice. Points
    that this leaves near a rim, or outside, go through the lattice again.
    """
    stride = math.sqrt(spec.area / OVERLAP) * radius / spec.radius
    needed = np.zeros(len(support.points), bool)
    needed[support.within(core[0] - spec.spacing, core[1] + spec.spacing)] = True
    candidates, reach = support.points.xyz, max(radius, spec.spacing)
    while needed.any():
        for centre in candidates[_lattice(candidates, stride, flat=spec.region != "sphere")]:
            if (centre[:2] >= core[0] - reach).all() and (centre[:2] <= core[1] + reach).all():
                rows, distance = _region(spec, support, centre, radius)
                needed[rows[distance <= INNER**2]] = False
                weights = np.maximum((1 - distance[: spec.points]) ** 2, RIM_WEIGHT)
                yield Ballot(centre, rows[: spec.points], weights.astype(np.float32))
        candidates = support.points.xyz[needed]


def cover_shape(spec: SampleSpec, support: Support) -> Iterator[Ballot]:
    """A few samples of the whole shape, which start at different points."""
    count = len(support.points)
    for start in sorted({count * vote // SHAPE_VOTES for vote in range(SHAPE_VOTES)}):
        rows = (start + np.arange(min(count, spec.points))) % count
        yield Ballot(np.zeros(3), rows, np.ones(len(rows), np.float32))


def vote(voter: Voter, support: Support, ballots: Iterable[Ballot], bounds: Bounds, category: int) -> None:
    """Run the network on each ballot's points, and add its probabilities to their votes."""
    spec = voter.metadata.sample
    for batch in batches(ballots, lambda ballot: len(ballot.rows), voter):
        samples = [cut(spec, support.points.take(ballot.rows), ballot.centre, bounds, category) for ballot in batch]
        for ballot, sample, probabilities in zip(batch, samples, voter.run(samples), strict=True):
            real = sample.rows >= 0
            places = sample.rows[real]
            support.votes[ballot.rows[places]] += probabilities[real] * ballot.weights[places, None]


def cut(spec: SampleSpec, points: Points, centre: np.ndarray, bounds: Bounds, category: int) -> Sample:
    """The sample of exactly these points. It keeps their order, unless it is filled."""
    return make_sample(spec, points, centre, np.random.default_rng(0), bounds=bounds, category=category, chosen=True)


def batches(items: Iterable[T], size: Callable[[T], int], voter: Voter) -> Iterator[list[T]]:
    """Group what will become samples. A CPU skips padding, so it takes more of the sparse ones at once."""
    spec, device = voter.metadata.sample, voter.device.type
    batch, points = [], 0
    for item in items:
        batch.append(item)
        points += max(size(item), spec.points // 8) if device == "cpu" and spec.fill == "mask" else spec.points
        if points >= BATCH_POINTS[device]:
            yield batch
            batch, points = [], 0
    if batch:
        yield batch


def _lattice(xyz: np.ndarray, stride: float, flat: bool) -> np.ndarray:
    """The row nearest the middle of each cell. Cells are laid like bricks, which need less overlap than a grid."""
    position = xyz / stride
    position[:, 0] += np.floor(position[:, 1]) % 2 / 2
    if flat:
        position[:, 2] = 0.5
    return np.sort(thin(position, 1.0))


def _region(spec: SampleSpec, support: Support, centre: np.ndarray, radius: float) -> tuple[np.ndarray, np.ndarray]:
    """The rows in the sample's region, and their squared distances from its centre as a share of the rim's."""
    reach = radius * (1.3 if spec.region == "nearest" else 1.001)
    while True:
        box = support.within(centre[:2] - reach, centre[:2] + reach)
        near = Points(support.points.xyz.take(box, axis=0), box, box)
        rows = crop(spec, near, centre)
        x, y, z = np.square(near.xyz.take(rows, axis=0) - centre).T
        distance = np.maximum(x, y) if spec.region == "block" else x + y if spec.region == "cylinder" else x + y + z
        if spec.region != "nearest":
            return box[rows], distance / radius**2
        if len(rows) == len(support.points):
            return box[rows], distance / max(distance.max() / INNER**2 * 1.001, radius**2)
        if len(box) == len(support.points) or (len(rows) == spec.points and distance.max() <= reach**2):
            return box[rows], distance / (distance.max() or 1.0)
        reach *= 2
