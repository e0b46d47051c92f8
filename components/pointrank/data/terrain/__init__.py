"""The terrain and the low noise of an aerial cloud, from its coordinates alone."""

from pointrank.data.terrain.context import lowest_points
from pointrank.data.terrain.surfaces import HEIGHTS, Terrain, estimate

__all__ = ["HEIGHTS", "Terrain", "estimate", "lowest_points"]
