"""Classifiers that need no training, and synthetic scenes whose right labels they give."""

import numpy as np
import torch
from torch import nn

from pointrank.data import Cloud, Corpus, Dataset, Points
from pointrank.inference.classifier import Classifier
from pointrank.inference.metadata import Metadata
from pointrank.models import ModelSpec, build_model
from pointrank.sampling.features import input_width
from pointrank.sampling.samplers import sampler_for
from pointrank.sampling.spec import SampleSpec

CLASSES, CODES = ("ground", "building", "vegetation"), (2, 6, 5)
LEVELS = np.array([0.0, 4.0, 8.0])
AERIAL = SampleSpec("aerial", "radius", 10.0, 512)
BY_LEVEL = f"{__name__}:ByLevel"


class ByLevel(nn.Module):
    """Names the level of `LEVELS` that a point is on, over the lowest of its sample: so it needs its surroundings."""

    def __init__(self, spec):
        super().__init__()
        self.sharpness = nn.Parameter(torch.tensor(2.0))
        self.register_buffer("radius", torch.tensor(AERIAL.radius))

    def forward(self, batch):
        z = batch.xyz[..., 2] * self.radius
        height = z - torch.where(batch.mask, z, torch.inf).amin(dim=1, keepdim=True)
        return -self.sharpness * (height[..., None] - z.new_tensor(LEVELS)).abs()


def classifier(sample=AERIAL, model=BY_LEVEL, classes=CLASSES, codes=CODES, categories=None, device="cpu", **more):
    categories = categories or {}
    spec = ModelSpec(
        input_width(sample),
        len(classes),
        "quick",
        sample.scene,
        sample.points,
        sampler_for(sample).spacing / sample.radius,
        tuple(categories.values()),
    )
    torch.manual_seed(0)
    metadata = Metadata(
        model=model, spec=spec, sample=sample, classes=classes, codes=codes, categories=categories, **more
    )
    return Classifier(metadata, build_model(model, spec), device)


def terraces(side=48.0, density=4.0, seed=0):
    """Squares of 4 m on three levels, on a centimetre grid, and each point's level."""
    rng = np.random.default_rng(seed)
    xy = rng.uniform(0, side, (round(side * side * density), 2)).round(2)
    column, row = (xy // 4).astype(int).T
    level = np.where((column + row) % 2, 1 + column % 2, 0)
    return np.column_stack([xy, (LEVELS[level] + rng.normal(0, 0.05, len(xy))).round(2)]), level


def cloud_of(xyz, labels=None, name="cloud", classes=3, attributes=None, **keywords):
    labels = np.zeros(len(xyz), np.int16) if labels is None else np.asarray(labels, np.int16)
    points = Points(np.asarray(xyz, float), labels, np.arange(len(xyz)), attributes or {})
    return Cloud.from_points(points, name, class_count=classes, **keywords)


def corpus_of(classes=CLASSES, categories=None, **datasets):
    """With these clouds as each dataset's test split."""
    sets = tuple(Dataset(name, {"test": clouds}) for name, clouds in datasets.items())
    scene = "shapes" if categories else "aerial"
    return Corpus("made up", scene, classes, tuple(range(len(classes))), sets, categories or {})
