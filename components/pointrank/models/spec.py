"""What a network needs to know about its task."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class ModelSpec:
    """Given to a model's factory, and stored in the checkpoint. Lengths are in units of the sample's radius."""

    features: int
    """Input channels besides xyz."""
    classes: int
    size: Literal["quick", "full"] = "full"
    scene: Literal["aerial", "indoor", "shapes"] = "shapes"
    points: int = 2048
    """The most points that a sample holds."""
    spacing: float = 0.02
    """The usual distance between neighbouring points in a full sample: the finest grid."""
    parts: tuple[tuple[int, ...], ...] = ()
    """For shapes, the classes of each category."""
