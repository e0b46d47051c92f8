"""A user's networks, small enough to be stored many times."""

import os

import torch
from torch import nn


class Pointwise(nn.Module):
    def __init__(self, spec, width=16):
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(3 + spec.features, width), nn.ReLU(), nn.Linear(width, spec.classes))
        self.steps = 0

    def forward(self, batch):
        self.steps += self.training
        if self.steps == int(os.environ.get("INTERRUPT_AT_STEP", -1)):
            raise KeyboardInterrupt
        return self.layers(torch.cat([batch.xyz, batch.features], -1))


def narrow(spec):
    return Pointwise(spec, 2)
