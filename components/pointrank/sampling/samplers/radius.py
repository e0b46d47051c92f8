"""Aerial samples of a fixed extent."""

import math

from pointrank.errors import InputError
from pointrank.limits import MAX_POINTS_PER_SAMPLE
from pointrank.ops.grid import Shape
from pointrank.sampling.samplers.base import Sampler, Size

PAPER_RADIUS, PAPER_DENSITY = 30.0, 2.0


class Radius(Sampler):
    """A vertical cylinder, which keeps the ground under a tall roof; in the papers, a sphere."""

    name, scene = "radius", "aerial"

    @property
    def shape(self) -> Shape:
        return "sphere" if self.spec.published else "cylinder"


class Density(Radius):
    """The same, with points = density x pi x radius^2."""

    name, unused = "density", ()

    @classmethod
    def size(cls, given: Size, preset: tuple[float, int], published: bool, density: float) -> tuple[float, int]:
        if all(given):
            raise InputError("The density sampler takes two of --radius, --density and --points; the third follows.")
        radius = given.radius or (PAPER_RADIUS if published else preset[0])
        if given.points:
            return (math.sqrt(given.points / (math.pi * given.density)) if given.density else radius), given.points
        wanted = given.density or (PAPER_DENSITY if published else preset[1] / (math.pi * preset[0] ** 2))
        points = wanted * math.pi * radius**2
        if not 1 <= points <= MAX_POINTS_PER_SAMPLE:
            raise InputError(
                f"--density {wanted:g} within --radius {radius:g} gives {points:,.1f} points a sample;"
                f" a sample holds 1 to {MAX_POINTS_PER_SAMPLE:,}. Change either."
            )
        return radius, round(points)
