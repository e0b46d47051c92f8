"""The terrain under a region, as attributes of its points."""

from dataclasses import replace

from pointrank.data.terrain import estimate
from pointrank.sampling.store import Region

MARGIN = 60.0
"""Metres of context with which a region's terrain is that of the whole survey."""


def with_terrain(region: Region) -> Region:
    """Adds `heights` over the terrain's three surfaces, its `slope`, and `noise`, which is 1 for low noise."""
    if "heights" in region.attributes:
        return region
    heights, slope, noise = estimate(region.xyz, region.corner, region.terrain)
    added = {"heights": heights, "slope": slope[:, None], "noise": noise[:, None]}
    return replace(region, attributes=region.attributes | added)
