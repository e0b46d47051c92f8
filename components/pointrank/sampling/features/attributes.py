"""What a file has recorded. Zero stands for "not recorded"."""

import torch
from torch import Tensor

from pointrank.sampling.features.base import Feature
from pointrank.sampling.samplers import Sampler
from pointrank.sampling.samples import Samples


class Attribute(Feature):
    def __call__(self, samples: Samples, sampler: Sampler) -> Tensor:
        if self.name not in samples.attributes:
            return samples.xyz.new_zeros(len(samples.xyz), self.width)
        return self.encode(samples.attributes[self.name]) * samples.spread(samples.recorded[self.name])[:, None]

    def encode(self, values: Tensor) -> Tensor:
        return 2 * values - 1


class Colour(Attribute):
    name, width = "rgb", 3


class Intensity(Attribute):
    name, width = "intensity", 1


class Normals(Attribute):
    name, width = "normals", 3

    def encode(self, values: Tensor) -> Tensor:
        return torch.nn.functional.normalize(values, eps=1e-6)


class Returns(Attribute):
    name, width = "returns", 2

    def encode(self, values: Tensor) -> Tensor:
        """Sensors record different numbers of returns, but all tell a pulse's first and last."""
        number, count = values.unbind(1)
        return 2 * torch.stack([number <= 1, number >= count], 1).float() - 1
