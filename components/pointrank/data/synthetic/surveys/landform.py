"""The bare earth of a synthetic survey, as a raster: hills, terraces, a cliff, ditches, a river and an embankment."""

import numpy as np
from scipy import ndimage

from pointrank.data.synthetic.surveys.contents import Contents


def heading(angle: float | np.ndarray) -> np.ndarray:
    return np.stack([np.cos(angle), np.sin(angle)], axis=-1)


class Landform:
    def __init__(self, contents: Contents, rng: np.random.Generator) -> None:
        self.rng, self.side, self.cell = rng, contents.side, max(contents.side / 700, 0.4)
        steps = np.arange(0, self.side + self.cell, self.cell)
        self.xy = np.stack(np.meshgrid(steps, steps, indexing="ij"), axis=-1)
        self.water, self.taken = np.zeros((2, len(steps), len(steps)), bool)
        """Nothing is built or planted where the land is taken."""
        self.deck: tuple[np.ndarray, float, float, float] | None = None
        """A bridge's centre, angle, half length and height."""
        self.z = contents.slope * self._across(rng.uniform(0, 2 * np.pi))
        hills = self.field(90)
        hills = 1 - 2 * np.hypot(hills, 0.05) if contents.ridges else hills
        self.z += contents.relief * (0.6 * hills + 0.12 * self.field(30))
        if contents.terraces:
            level, riser = self.z / contents.terraces, rng.uniform(0.03, 0.3)
            stairs = contents.terraces * (np.floor(level) + (level % 1 / riser).clip(0, 1))
            self.z += (stairs - self.z) * (self.field(70) * 2 + 1.5).clip(0, 1)
        if contents.cliff:
            edge = self._winding(rng.uniform(0, 2 * np.pi), 0.3) + 1.5 * self.field(7)
            width = contents.cliff / rng.uniform(1.2, 6)
            self.z += contents.cliff * (edge / width).clip(0, 1) * (1 + 0.35 * self.field(80)).clip(0)
            self.taken |= (edge > -4) & (edge < width + 4)
        self.z += contents.roughness * (2 * self.field(8) + self.field(2.5) * self.field(40).clip(0, 1.5))
        for _ in range(contents.ditches):
            distance, depth = np.abs(self._winding(rng.uniform(0, np.pi), 0.45)), rng.uniform(0.5, 2.5)
            profile = (depth - (distance - rng.uniform(0, 2)) * rng.uniform(0.5, 1.2)).clip(0, depth)
            self.z += rng.choice([-1, -1, 1]) * profile
        if contents.river or contents.bridge:
            self._crossing(contents.river, contents.bridge)

    def field(self, wavelength: float) -> np.ndarray:
        """Smooth random values, of about unit size."""
        knots = self.rng.normal(size=(int(self.side / wavelength) + 3,) * 2)
        offsets = (self.xy[:, 0, 0, None] / wavelength + 0.5 - np.arange(len(knots))) ** 2
        weights = np.exp(-2 * offsets.clip(0, 16))
        return weights @ knots @ weights.T

    def at(self, raster: np.ndarray, xy: np.ndarray) -> np.ndarray:
        smooth = raster.dtype != bool
        return ndimage.map_coordinates(raster, np.atleast_2d(xy).T / self.cell, order=int(smooth), mode="nearest")

    def height(self, xy: np.ndarray) -> np.ndarray:
        return self.at(self.z, xy)

    def level(self, centre: np.ndarray, half: np.ndarray, angle: float, bank: float) -> float:
        """Cut and fill a rectangle to the height of its centre, with banks of that slope, and return the height."""
        height, span = float(self.height(centre)[0]), np.hypot(*half) + 6 + half.max() / 3
        window = tuple(slice(max(int((c - span) / self.cell), 0), max(int((c + span) / self.cell), 0)) for c in centre)
        local = (self.xy[window] - centre) @ heading(np.array([angle, angle + np.pi / 2])).T
        outside = (np.abs(local) - half).max(axis=-1).clip(0)
        room = bank * outside + (outside - 3 - half.max() / 6).clip(0) ** 2  # the works end before the window does
        self.z[window] = self.z[window].clip(height - room, height + room)
        return height

    def _across(self, angle: float) -> np.ndarray:
        return (self.xy - self.side / 2) @ heading(angle)

    def _winding(self, angle: float, shift: float) -> np.ndarray:
        """About the signed distance from a winding line."""
        return self._across(angle) + self.side * self.rng.uniform(-shift, shift) + 8 * self.field(60)

    def _crossing(self, river: float, bridge: float) -> None:
        """A valley through the middle, with a river or a road in it, and perhaps a road over it."""
        rng = self.rng
        angle, half, bank = rng.uniform(0, np.pi), (river or rng.uniform(8, 25)) / 2, rng.choice([0.5, 0.8, 8])
        along, aside = self._across(angle), np.abs(self._across(angle + np.pi / 2))
        distance = np.abs(along + 6 * self.field(60) * (aside / 40).clip(0, 1)) - half
        floor, depth = self.height(np.full(2, self.side / 2))[0], rng.uniform(0.8, 5)
        self.z = floor + (self.z - floor) * (distance / 60).clip(0, 1) + (distance * bank - depth).clip(-depth, 0)
        self.water |= (distance < 0) & (river > 0)
        self.taken |= distance < 3
        if bridge:
            rise, span = max(rng.uniform(3, 8) - depth, 0), half + depth / bank + 1
            road = floor + rise - 0.05 * (np.abs(along) - span).clip(0) - 0.67 * (aside - bridge / 2).clip(0)
            self.z = np.maximum(self.z, road - rng.choice([1, 10]) * (span - np.abs(along)).clip(0))
            self.taken |= aside < bridge / 2 + 4
            self.deck = np.full(2, self.side / 2), angle, span, floor + rise
