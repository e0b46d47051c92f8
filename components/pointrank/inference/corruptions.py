"""The changes that the probes make to a sample. Each takes one, a strength and a generator."""

from collections.abc import Callable
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from pointrank.data import Points

HOLES = 3
ADDED = -1
"""The index of a point that the clean sample does not have."""


class ProbedSample(NamedTuple):
    """A sample's points around the origin. Their `index` is their row in the clean sample."""

    points: Points
    bounds: tuple[np.ndarray, np.ndarray]
    """Of the whole cloud."""
    spacing: float

    def take(self, rows: np.ndarray) -> "ProbedSample":
        return self._replace(points=self.points.take(rows))

    def moved(self, xyz: np.ndarray) -> "ProbedSample":
        return self._replace(points=replace(self.points, xyz=xyz))

    def mapped(self, matrix: np.ndarray) -> "ProbedSample":
        """Under a rotation or a scaling. The cloud's box and the normals go with the points."""
        attributes = dict(self.points.attributes)
        if "normals" in attributes:
            attributes["normals"] = np.einsum("ij,kj->ik", attributes["normals"], matrix).astype(np.float32)
        corners = np.array(list(product(*zip(*self.bounds, strict=True)))) @ matrix.T
        points = replace(self.points, xyz=np.einsum("ij,kj->ik", self.points.xyz, matrix), attributes=attributes)
        return self._replace(points=points, bounds=(corners.min(axis=0), corners.max(axis=0)))


def permutation(sample: ProbedSample, share: float, rng: np.random.Generator) -> ProbedSample:
    """This share of the points change places."""
    rows = np.arange(len(sample.points))
    chosen = _some(sample, share, rng)
    rows[np.sort(chosen)] = chosen
    return sample.take(rows)


def rotation_z(sample: ProbedSample, degrees: float, rng: np.random.Generator) -> ProbedSample:
    return sample.mapped(Rotation.from_euler("z", degrees, degrees=True).as_matrix())


def rotation(sample: ProbedSample, degrees: float, rng: np.random.Generator) -> ProbedSample:
    """About a random axis."""
    axis = rng.standard_normal(3)
    return sample.mapped(Rotation.from_rotvec(degrees * axis / np.linalg.norm(axis), degrees=True).as_matrix())


def scale(sample: ProbedSample, factor: float, rng: np.random.Generator) -> ProbedSample:
    return sample.mapped(factor * np.eye(3))


def density(sample: ProbedSample, share: float, rng: np.random.Generator) -> ProbedSample:
    """This share of the points is dropped at random."""
    return _without(sample, _some(sample, share, rng))


def noise(sample: ProbedSample, spacings: float, rng: np.random.Generator) -> ProbedSample:
    """Gaussian, with a standard deviation of so many point spacings."""
    return sample.moved(sample.points.xyz + rng.normal(0, spacings * sample.spacing, sample.points.xyz.shape))


def outliers(sample: ProbedSample, share: float, rng: np.random.Generator) -> ProbedSample:
    """This share of the points jump to anywhere in the sample's box, and are not scored."""
    xyz, index, chosen = sample.points.xyz.copy(), sample.points.index.copy(), _some(sample, share, rng)
    xyz[chosen], index[chosen] = rng.uniform(xyz.min(axis=0), xyz.max(axis=0), (len(chosen), 3)), ADDED
    return sample._replace(points=replace(sample.points, xyz=xyz, index=index))


def missing(sample: ProbedSample, share: float, rng: np.random.Generator) -> ProbedSample:
    """This share of the points is cut out in a few round holes."""
    xyz = sample.points.xyz
    distance = np.square(xyz[:, None] - xyz[rng.integers(len(xyz), size=HOLES)]).sum(axis=2).min(axis=1)
    return _without(sample, distance.argsort()[: int(share * len(xyz))])


def _some(sample: ProbedSample, share: float, rng: np.random.Generator) -> np.ndarray:
    return rng.permutation(len(sample.points))[: int(share * len(sample.points))]


def _without(sample: ProbedSample, rows: np.ndarray) -> ProbedSample:
    return sample.take(np.delete(np.arange(len(sample.points)), rows))


Corruption = Callable[[ProbedSample, float, np.random.Generator], ProbedSample]
STRENGTHS: dict[Corruption, tuple[float, ...]] = {
    permutation: (0.1, 0.5, 1),
    rotation_z: (15, 45, 90, 180),
    rotation: (5, 15, 45, 90, 180),
    scale: (0.5, 0.8, 1.25, 2),
    density: (0.25, 0.5, 0.75, 0.9),
    noise: (0.1, 0.25, 0.5, 1),
    outliers: (0.01, 0.05, 0.2),
    missing: (0.1, 0.25, 0.5),
}
