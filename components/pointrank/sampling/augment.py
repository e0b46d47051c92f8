"""The random changes that training makes to each sample."""

import math
from dataclasses import dataclass

import numpy as np

from pointrank.sampling.spec import SampleSpec

SPARSEST = 0.2
"""Points per square metre at the low end of the densities that training imitates."""


@dataclass(frozen=True)
class Augmentation:
    rotate: bool = False
    """Turn about z by any angle."""
    mirror: bool = False
    stretch: float = 0.0
    """Scale each axis by up to this share, up or down."""
    tilt: float = 0.0
    """Standard deviation of a slope that is added to the ground; walls and trees stay upright."""
    noise: float = 0.0
    """Standard deviation of the noise on each coordinate."""
    vary_noise: bool = False
    """Draw each sample's noise level between 0 and `noise`, as sensors differ."""
    drop: float = 0.0
    """Drop up to this share of a sample's points."""
    sparse: float = 0.0
    """The chance that a sample is thinned to imitate a sparser survey."""
    forget: float = 0.0
    """The chance that a feature is hidden, so that the model also works on files without it."""

    def budget(self, spec: SampleSpec, available: int, rng: np.random.Generator) -> int:
        """How many of the `available` points in a sample's region the imagined sensor has recorded."""
        if rng.random() >= self.sparse:
            return available
        density = math.exp(rng.uniform(math.log(SPARSEST), math.log(max(2 * spec.density, SPARSEST))))
        return min(available, math.ceil(density * spec.area))

    def matrix(self, rng: np.random.Generator) -> np.ndarray:
        """A random linear map, for row vectors."""
        angle = rng.uniform(0, 2 * math.pi) if self.rotate else 0.0
        cos, sin = math.cos(angle), math.sin(angle)
        scale = rng.uniform(1 - self.stretch, 1 + self.stretch, 3)
        if self.mirror and rng.random() < 0.5:
            scale[0] *= -1
        slope = rng.laplace(0, self.tilt / math.sqrt(2), 2)
        return (np.array([[cos, sin, slope[0]], [-sin, cos, slope[1]], [0, 0, 1]]) * scale).astype(np.float32)

    def jitter(self, count: int, rng: np.random.Generator) -> np.ndarray:
        level = self.noise * (rng.random() ** 2 if self.vary_noise else 1)
        return np.float32(level) * rng.standard_normal((count, 3), np.float32)
