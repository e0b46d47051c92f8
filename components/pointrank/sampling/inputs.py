"""A network's input channels: the features that were asked for, then context derived from the coordinates."""

import numpy as np

from pointrank.data.points import ATTRIBUTE_WIDTHS, Points
from pointrank.sampling import surface
from pointrank.sampling.spec import SampleSpec
from pointrank.sampling.terrain import WIDTH as TERRAIN_WIDTH
from pointrank.sampling.terrain import heights

CONTEXT_WIDTHS = {"none": 0, "terrain": TERRAIN_WIDTH, "room": 4, "room_xyz": 3, "xyz": 3}


def input_width(spec: SampleSpec) -> int:
    features = sum(ATTRIBUTE_WIDTHS[name] for name in spec.features)
    return features + CONTEXT_WIDTHS[spec.context] + surface.WIDTH * spec.surface


def feature(name: str, points: Points, rows: np.ndarray) -> np.ndarray:
    """One feature in -1..1. Zero stands for "not recorded"."""
    if name not in points.attributes:
        return np.zeros((len(rows), ATTRIBUTE_WIDTHS[name]), np.float32)
    values = points.attributes[name].take(rows, axis=0)
    if name == "returns":  # sensors record different numbers of returns, but all tell a pulse's first and last
        values = np.stack([values[:, 0] <= 1, values[:, 0] >= values[:, 1]], axis=1).astype(np.float32)
    return values if name == "normals" else 2 * values - 1


def terrain(xyz: np.ndarray) -> np.ndarray:
    return _compress(heights(xyz))


def room(xyz: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
    """Each point's height, and its distances to the floor, the ceiling and the nearest side of the room's box."""
    below, above = np.abs(xyz - lower), np.abs(upper - xyz)
    side = np.minimum(np.minimum(below[:, 0], above[:, 0]), np.minimum(below[:, 1], above[:, 1]))
    distances = np.stack([below[:, 2], above[:, 2], side], axis=1)
    return np.column_stack([np.minimum(below[:, 2], 6) - 1.5, _compress(5 * distances)])


def _compress(metres: np.ndarray) -> np.ndarray:
    """Keep centimetres visible beside tens of metres."""
    return np.log1p(8 * metres) / 2 - 1
