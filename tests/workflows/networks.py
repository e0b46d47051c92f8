"""Small networks for `--model tests.workflows.networks:<name>`, some of which go wrong on cue."""

import os
import signal
import time

import torch
from torch import nn

TROUBLE = "TEST_TROUBLE"
"""The variable that tells `fragile` what goes wrong. With `hold` it waits until there is a file named go."""


class Pointwise(nn.Module):
    def __init__(self, spec, width=16):
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(3 + spec.features, width), nn.ReLU(), nn.Dropout(0.1), nn.Linear(width, spec.classes)
        )

    def forward(self, batch):
        return self.layers(torch.cat([batch.xyz, batch.features], -1))


class Fragile(Pointwise):
    """Works for the warm-up and the two steps of one `tiny` epoch, and then has its trouble."""

    steps = 0

    def forward(self, batch):
        self.steps += self.training
        trouble = os.environ.get(TROUBLE) if self.steps > 3 else None
        if trouble == "memory":
            torch.empty(2**60, dtype=torch.uint8)
        if trouble == "gpu memory":
            raise torch.OutOfMemoryError("CUDA out of memory.")
        if trouble == "bug":
            raise ZeroDivisionError("a bug in the network")
        if trouble == "death":
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
        while trouble == "hold" and not os.path.exists("go"):
            time.sleep(0.02)
        return super().forward(batch) * (torch.nan if trouble == "nan" else 1)


def narrow(spec):
    return Pointwise(spec, 4)


def wide(spec):
    return Pointwise(spec)


def fragile(spec):
    return Fragile(spec)


NARROW, WIDE, FRAGILE = (f"{__name__}:{name}" for name in ("narrow", "wide", "fragile"))
