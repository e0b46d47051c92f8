"""Small tasks for the networks."""

from dataclasses import replace

import torch
from torch.nn import functional

from pointrank import ops
from pointrank.batch import UNLABELLED, Batch
from pointrank.models import ModelSpec, build_model
from pointrank.training.trainer import Trainer

POINTS = 96
SCENE = ModelSpec(features=2, classes=3, size="quick", scene="aerial", points=POINTS, spacing=0.1)
ROOM = ModelSpec(features=7, classes=4, size="quick", scene="indoor", points=POINTS, spacing=0.15)
SHAPE = ModelSpec(features=0, classes=5, size="quick", points=POINTS, spacing=0.1, parts=((0, 1), (2, 3, 4)))


def example(spec, counts=(POINTS, 40, 7), seed=0, width=POINTS, spare=0):
    """Packed, with `spare` rows of padding."""
    with ops.use_path("numba"):
        batch = padded_example(spec, counts, seed, width).packed()
    xyz, features = (functional.pad(rows, (0, 0, 0, spare)) for rows in (batch.xyz, batch.features))
    return replace(batch, xyz=xyz, features=features, labels=functional.pad(batch.labels, (0, spare), value=UNLABELLED))


def padded_example(spec, counts=(POINTS, 40, 7), seed=0, width=POINTS):
    """Wavy sheets whose class follows x; in a room, half the points are on an upright one.

    The padding is NaN, which spoils whatever it enters.
    """
    generator = torch.Generator().manual_seed(seed)
    points = torch.full((len(counts), width, 3 + spec.features), torch.nan)
    labels = torch.full((len(counts), width), UNLABELLED)
    category = torch.arange(len(counts)) % max(1, len(spec.parts))
    for cloud, count in enumerate(counts):
        rows = torch.rand(count, 3 + spec.features, generator=generator) * 1.4 - 0.7
        rows[:, 2] = 0.2 * (3 * rows[:, 0] + cloud).sin()
        if spec.scene == "indoor":
            rows[::2, 1:3] = rows[::2, 1:3].flip(1)
        classes = torch.tensor(spec.parts[category[cloud]] if spec.parts else range(spec.classes))
        points[cloud, :count], labels[cloud, :count] = rows, classes[((rows[:, 0] / 1.4 + 0.5) * len(classes)).long()]
    return Batch(points[..., :3], points[..., 3:], torch.tensor(counts, dtype=torch.int32), labels, category)


def trainer_for(network, spec, device="cpu", **options):
    """`network` is a module or a model's name."""
    if isinstance(network, str):
        torch.manual_seed(0)
        network = build_model(network, spec)
    return Trainer(network, spec, torch.device(device), **options)


def relative_error(found, expected):
    """Of two sequences of tensors, each taken as one vector."""
    found, expected = (
        torch.cat([part.detach().cpu().float().flatten() for part in side]) for side in (found, expected)
    )
    return float((found - expected).norm() / expected.norm())
