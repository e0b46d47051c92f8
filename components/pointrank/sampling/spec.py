"""How a cloud is cut into the samples that a network sees."""

import math
from dataclasses import dataclass
from typing import Literal

from pointrank.data.datasets.corpus import Scene

Sampler = Literal["knn", "radius", "density", "block", "sphere", "shape"]
Region = Literal["nearest", "cylinder", "sphere", "block", "whole"]
Context = Literal["none", "terrain", "room", "room_xyz", "xyz"]

SHAPE_SPACING = 0.02
SURFACE_PER_FLOOR_AREA = {"aerial": 1.5, "indoor": 3.2}
"""Square metres of surface (roofs, walls, crowns; ceilings, furniture) over a square metre of ground, roughly."""


@dataclass(frozen=True)
class SampleSpec:
    """Stored in the checkpoint, so that prediction cuts samples as training did."""

    scene: Scene
    sampler: Sampler
    radius: float
    """Metres; half the side of a block. For `knn` it is only the unit of length, and for shapes it is 1."""
    points: int
    features: tuple[str, ...] = ()
    fill: Literal["mask", "duplicate"] = "mask"
    context: Context = "none"
    """Inputs that are derived from the coordinates; see `pointrank.sampling.inputs`."""
    surface: bool = False
    """Add the shape of the surface around each point; see `pointrank.sampling.surface`."""
    published: bool = False
    """Cut as the papers do, with spheres for aerial data and random thinning, instead of cylinders and a grid."""

    @property
    def region(self) -> Region:
        if self.sampler in ("radius", "density"):
            return "sphere" if self.published else "cylinder"
        regions: dict[str, Region] = {"knn": "nearest", "block": "block", "sphere": "sphere", "shape": "whole"}
        return regions[self.sampler]

    @property
    def area(self) -> float:
        """Square metres of ground under a sample."""
        return (4 if self.sampler == "block" else math.pi) * self.radius**2

    @property
    def density(self) -> float:
        """Points per square metre in a full sample."""
        return self.points / self.area

    @property
    def spacing(self) -> float:
        """The usual distance between neighbouring points of a full sample."""
        if self.scene == "shapes":
            return SHAPE_SPACING * math.sqrt(2048 / self.points)
        return math.sqrt(SURFACE_PER_FLOOR_AREA[self.scene] / self.density)

    @property
    def cell(self) -> float:
        """The side of the voxels that thin a cloud evenly before it is sampled, or 0 where that is not done."""
        return 0.0 if self.published or self.region in ("nearest", "whole") else self.spacing
