"""An exponential moving average of a network's weights and norm statistics."""

import copy

import torch
from torch import nn


class Average:
    """`network` is the averaged copy. Early steps decay faster, so that the random start is soon forgotten."""

    def __init__(self, source: nn.Module, decay: float) -> None:
        self.network, self.decay, self.updates = copy.deepcopy(source).eval(), decay, torch.zeros((), dtype=torch.int64)
        own, theirs = ([*module.parameters(), *module.buffers()] for module in (self.network, source))
        pairs = list(zip(own, theirs, strict=True))
        self._averaged = [
            list(side) for side in zip(*(pair for pair in pairs if pair[0].is_floating_point()), strict=True)
        ]
        self._copied = [pair for pair in pairs if not pair[0].is_floating_point()]

    @torch.no_grad()
    def update(self) -> None:
        done = int(self.updates.add_(1))
        torch._foreach_lerp_(self._averaged[0], self._averaged[1], 1 - min(self.decay, done / (done + 9)))
        for target, source in self._copied:
            target.copy_(source)
