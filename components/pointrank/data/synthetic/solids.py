"""Points on the surfaces of simple solids, from which the synthetic shapes and rooms are put together."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Box(NamedTuple):
    code: int
    centre: Sequence[float]
    size: Sequence[float]

    @property
    def face_areas(self) -> np.ndarray:
        x, y, z = self.size
        return np.array([y * z, x * z, x * y])

    @property
    def area(self) -> float:
        return 2 * float(self.face_areas.sum())

    def sample(self, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        normals = np.eye(3)[rng.choice(3, count, p=2 * self.face_areas / self.area)] * rng.choice([-1, 1], (count, 1))
        unit = np.where(normals, normals / 2, rng.uniform(-0.5, 0.5, (count, 3)))
        return unit * self.size + self.centre, normals


class Tube(NamedTuple):
    """The side of a cylinder or a cone, along one of the axes."""

    code: int
    centre: Sequence[float]
    length: float
    radii: tuple[float, float]
    axis: int = 1

    @property
    def area(self) -> float:
        return float(np.pi * sum(self.radii) * np.hypot(self.length, self.radii[1] - self.radii[0]))

    def sample(self, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        along, angle = rng.random(count), rng.uniform(0, 2 * np.pi, count)
        radius = np.interp(along, (0, 1), self.radii)
        xyz = np.column_stack([(along - 0.5) * self.length, radius * np.cos(angle), radius * np.sin(angle)])
        slope = np.full(count, (self.radii[0] - self.radii[1]) / self.length)
        normals = np.column_stack([slope, np.cos(angle), np.sin(angle)]) / np.hypot(1, slope[:, None])
        return np.roll(xyz, self.axis, axis=1) + self.centre, np.roll(normals, self.axis, axis=1)


def sample_solids(solids: Sequence[Box | Tube], count: int, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    """About `count` positions drawn by area, with their normals and the number of the solid that each lies on."""
    areas = np.array([solid.area for solid in solids])
    counts = np.ceil(areas / areas.sum() * count).astype(int)
    xyz, normals = zip(*(solid.sample(n, rng) for solid, n in zip(solids, counts, strict=True)), strict=True)
    return np.vstack(xyz), np.vstack(normals), np.repeat(np.arange(len(solids)), counts)
