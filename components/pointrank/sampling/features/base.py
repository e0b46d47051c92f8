"""The table of features."""

from typing import ClassVar

import torch
from torch import Tensor

from pointrank.sampling.samplers import Sampler
from pointrank.sampling.samples import Samples
from pointrank.sampling.spec import SampleSpec

FEATURES: dict[str, "Feature"] = {}


class Feature:
    """Checkpoints name their features, so one never changes: a better one is a new class with the next version."""

    name: ClassVar[str]
    version: ClassVar[int] = 1
    width: ClassVar[int]

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            FEATURES[f"{cls.name}@{cls.version}"] = cls()

    def __call__(self, samples: Samples, sampler: Sampler) -> Tensor:
        """[n, width], mostly between -1 and 1."""
        raise NotImplementedError


def newest(name: str) -> str:
    """The key of a feature's latest version."""
    return f"{name}@{max(feature.version for feature in FEATURES.values() if feature.name == name)}"


def input_width(spec: SampleSpec) -> int:
    return sum(FEATURES[key].width for key in spec.inputs)


def compute_features(samples: Samples, sampler: Sampler) -> Tensor:
    channels = (FEATURES[key](samples, sampler).float() for key in sampler.spec.inputs)
    return torch.cat([samples.xyz[:, :0], *channels], 1)


def compress(metres: Tensor) -> Tensor:
    """Keep centimetres visible beside tens of metres."""
    return (8 * metres).log1p_().div_(2).sub_(1)
