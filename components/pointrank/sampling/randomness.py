"""Seeded random numbers, made on the device that needs them."""

import math

import numpy as np
import torch
from torch import Tensor


class Randomness:
    def __init__(self, device: torch.device, *seed: int) -> None:
        self.device, self.host = device, np.random.default_rng(seed)
        self.generator = torch.Generator(device).manual_seed(int(self.host.integers(2**63)))

    def uniform(self, *shape: int, low: float = 0.0, high: float = 1.0) -> Tensor:
        return torch.empty(shape, device=self.device).uniform_(low, high, generator=self.generator)

    def normal(self, *shape: int) -> Tensor:
        return torch.empty(shape, device=self.device).normal_(generator=self.generator)

    def laplace(self, *shape: int) -> Tensor:
        """With a standard deviation of 1."""
        return ((1 - self.uniform(*shape)) / (1 - self.uniform(*shape))).log() / math.sqrt(2)

    def chance(self, share: float, *shape: int) -> Tensor:
        return self.uniform(*shape) < share

    def permutation(self, count: int) -> Tensor:
        return torch.randperm(count, generator=self.generator, device=self.device)
