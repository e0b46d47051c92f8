"""A network whose trials are certain to be pruned, or not."""

from pathlib import Path

import torch

from tests.workflows.networks import Fragile

GOOD_TRIALS = 3


class Stubborn(Fragile):
    """Calls every point a building."""

    def forward(self, batch):
        return super().forward(batch) * 0 + torch.tensor([0.0, 1.0, 0.0])


def fading(spec):
    """Good for the first three sample sizes that any node is asked for, and useless for later ones."""
    (good := Path.home() / "good sizes").mkdir(exist_ok=True)
    if len(list(good.iterdir())) < GOOD_TRIALS:
        (good / str(spec.points)).touch()
    return Fragile(spec) if (good / str(spec.points)).exists() else Stubborn(spec)


FADING = f"{__name__}:fading"
