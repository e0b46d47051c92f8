"""Tries each part of a protocol that a user may have changed, so that a mistake shows before training."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import torch
from torch import nn

from pointrank.batch import UNLABELLED
from pointrank.data.points import ATTRIBUTE_WIDTHS
from pointrank.errors import InputError
from pointrank.sampling.features.heights import TerrainHeights
from pointrank.sampling.spec import SampleSpec
from pointrank.training.augmentation import OwnAugmentation
from pointrank.training.losses import LOSSES, build_loss
from pointrank.training.optimisers import OPTIMISERS, Optimiser
from pointrank.training.presets import TrainingProtocol
from pointrank.training.schedule import epoch_rates


def try_factories(protocol: TrainingProtocol, classes: int, sample: SampleSpec) -> None:
    """Call what the user's factories make, on a few rows."""
    assert protocol.steps
    with _tried("--schedule", protocol.schedule):
        for done in 0, protocol.epochs - 1:
            epoch_rates(protocol, protocol.steps, [math.inf] * done)
    if protocol.loss not in LOSSES:
        with _tried("--loss", protocol.loss):
            logits, labels = torch.randn(8, classes, requires_grad=True), torch.arange(8) % classes
            labels[-1] = UNLABELLED
            build_loss(protocol.loss, torch.ones(classes), protocol.smoothing)(logits, labels).backward()
    if protocol.optimiser not in OPTIMISERS:
        with _tried("--optimiser", protocol.optimiser):
            layer = nn.Linear(2, 2)
            optimiser = Optimiser(protocol.optimiser, layer, protocol.rate, protocol.weight_decay, captured=False)
            layer(torch.ones(2)).sum().backward()
            optimiser.inner.step()
            optimiser.state()
    if isinstance(own := protocol.augmentation, OwnAugmentation):
        with _tried("--augment", own.factory):
            points = {name: torch.rand(8, ATTRIBUTE_WIDTHS.get(name, 3)) for name in ("xyz", *sample.features)}
            points |= {"heights": torch.rand(8, TerrainHeights.width)} if sample.needs_terrain else {}
            replace(own).apply(points, torch.arange(8) // 4)  # a copy, since a used one cannot be sent to a worker


@contextmanager
def _tried(option: str, name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{option} {name}: a trial of what it makes raised {error!r}. Mend it.") from error
