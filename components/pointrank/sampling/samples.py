"""One sample from points and a centre, and a batch from samples."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from pointrank.batch import UNLABELLED, Batch
from pointrank.data.points import Points
from pointrank.sampling import inputs
from pointrank.sampling.augment import Augmentation
from pointrank.sampling.crops import crop, thin
from pointrank.sampling.spec import SampleSpec
from pointrank.sampling.surface import surface

Bounds = tuple[np.ndarray, np.ndarray]
DUPLICATE_NOISE = 0.1
"""How far a filling duplicate lies from its original, as a share of the spacing."""
NO_AUGMENTATION = Augmentation()


@dataclass(frozen=True)
class Sample:
    """Up to `SampleSpec.points` points in random order. It is empty if its region holds no point."""

    xyz: np.ndarray
    features: np.ndarray
    labels: np.ndarray
    rows: np.ndarray
    """Each point's row in the `Points` that it was cut from; -1 for a filling duplicate."""
    category: int = 0


def make_sample(
    spec: SampleSpec,
    points: Points,
    centre: np.ndarray,
    rng: np.random.Generator,
    *,
    bounds: Bounds,
    category: int = 0,
    chosen: bool = False,
    augmentation: Augmentation = NO_AUGMENTATION,
) -> Sample:
    """Cut the sample at `centre`.

    `bounds` are those of the whole cloud. `chosen` says that `points` are the sample's already, in its order.
    """
    centre, unit = _frame(spec, centre, bounds)
    rows = np.arange(len(points)) if chosen else _choose(spec, points, centre, rng, augmentation)
    if not len(rows):
        return Sample(np.empty((0, 3), np.float32), np.empty((0, inputs.input_width(spec)), np.float32), rows, rows)
    world = points.xyz.take(rows, axis=0)
    if spec.region in ("cylinder", "block"):
        centre = np.array([centre[0], centre[1], world[:, 2].mean()])
    matrix = augmentation.matrix(rng)
    xyz = _transform(((world - centre) / unit).astype(np.float32), matrix)
    if augmentation.noise:
        xyz += augmentation.jitter(len(rows), rng)

    channels = [_feature(name, points, rows, matrix) * (rng.random() >= augmentation.forget) for name in spec.features]
    channels.append(_context(spec, xyz, world, bounds))
    if spec.surface:
        channels.append(surface(xyz, spec.spacing))
    features = np.concatenate(channels, axis=1, dtype=np.float32)
    sample = Sample(xyz / np.float32(spec.radius), features, points.labels.take(rows), rows, category)
    return _fill(spec, sample, rng) if spec.fill == "duplicate" else sample


def _frame(spec: SampleSpec, centre: np.ndarray, bounds: Bounds) -> tuple[np.ndarray, float]:
    """The origin and the unit of length: a shape is scaled so that its box reaches from -1 to 1."""
    if spec.region != "whole":
        return centre, 1.0
    lower, upper = bounds
    return (lower + upper) / 2, float((upper - lower).max()) / 2 or 1.0


def _choose(
    spec: SampleSpec,
    points: Points,
    centre: np.ndarray,
    rng: np.random.Generator,
    augmentation: Augmentation,
) -> np.ndarray:
    rows = crop(spec, points, centre)
    if (budget := augmentation.budget(spec, len(rows), rng)) < len(rows):
        rows = rng.choice(rows, budget, replace=False)
    if spec.cell:
        rows = rows[thin(points.xyz.take(rows, axis=0) - (centre + spec.cell * rng.random(3)), spec.cell)]
    kept = min(len(rows), spec.points) * (1 - augmentation.drop * rng.random())
    return rng.permutation(rows)[: int(np.ceil(kept))]


def _transform(vectors: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """`vectors @ matrix`, without waking the threads of BLAS beside those of training."""
    return vectors[:, :1] * matrix[0] + vectors[:, 1:2] * matrix[1] + vectors[:, 2:] * matrix[2]


def _feature(name: str, points: Points, rows: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    values = inputs.feature(name, points, rows)
    if name != "normals":
        return values
    turned = _transform(values, np.linalg.inv(matrix).T)
    return turned / np.maximum(np.linalg.norm(turned, axis=1, keepdims=True), 1e-6)


def _context(spec: SampleSpec, xyz: np.ndarray, world: np.ndarray, bounds: Bounds) -> np.ndarray:
    lower, upper = bounds
    match spec.context:
        case "terrain":
            return inputs.terrain(xyz)
        case "room":
            return inputs.room(world, lower, upper)
        case "room_xyz":
            return (world - lower) / np.maximum(upper - lower, 1e-6)
        case "xyz":
            return xyz
        case "none":
            return xyz[:, :0]


def _fill(spec: SampleSpec, sample: Sample, rng: np.random.Generator) -> Sample:
    """Make up the sample's size with noisy copies of its points, which carry no label."""
    real = len(sample.rows)
    order = rng.permutation(spec.points)
    copied = order >= real
    source = np.where(copied, rng.integers(real, size=spec.points), order)
    noise = rng.standard_normal((spec.points, 3), np.float32) * np.float32(DUPLICATE_NOISE * spec.spacing / spec.radius)
    labels, rows = (np.where(copied, UNLABELLED, values[source]) for values in (sample.labels, sample.rows))
    return Sample(sample.xyz[source] + noise * copied[:, None], sample.features[source], labels, rows, sample.category)


def collate(samples: Sequence[Sample], spec: SampleSpec) -> Batch:
    """Pad samples, none of them empty, to `spec.points` rows each."""
    shape = (len(samples), spec.points)
    xyz, features = np.zeros((*shape, 3), np.float32), np.zeros((*shape, inputs.input_width(spec)), np.float32)
    labels = np.full(shape, UNLABELLED, np.int64)
    counts = np.array([len(sample.rows) for sample in samples], np.int32)
    for cloud, (sample, count) in enumerate(zip(samples, counts, strict=True)):
        xyz[cloud, :count], features[cloud, :count], labels[cloud, :count] = sample.xyz, sample.features, sample.labels
    category = np.array([sample.category for sample in samples], np.int64)
    return Batch(*map(torch.from_numpy, (xyz, features, counts, labels, category)))
