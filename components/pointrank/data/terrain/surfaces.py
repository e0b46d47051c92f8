"""Every point's height over three surfaces, which one TIN passes through as it grows, and whether it is low noise."""

from typing import NamedTuple

import numpy as np

from pointrank.compiled import njit
from pointrank.data.terrain.context import surroundings
from pointrank.data.terrain.grid import lowest_per_cell
from pointrank.data.terrain.growth import Growth
from pointrank.data.terrain.pits import find_pits

HEIGHTS = ("terrain", "stiff", "loose")
SCATTER_M = 0.15
"""Points this near to the terrain show where the middle of the ground is."""


class Terrain(NamedTuple):
    heights: np.ndarray
    """float32 [n, 3]: metres over each of HEIGHTS. `stiff` stays under what is doubtful, and `loose` follows it."""
    slope: np.ndarray
    """float32 [n]: the terrain's rise over run."""
    noise: np.ndarray
    """bool [n]: low noise."""


def estimate(xyz: np.ndarray, corner: np.ndarray, context: np.ndarray | None = None) -> Terrain:
    """The terrain under `xyz`, which is a survey or a region of one with a margin of about 60 m.

    Grids start at `corner`, the survey's least x, y and z. `context` is the survey's `lowest_points`.
    """
    if not len(xyz):
        return Terrain(np.empty((0, len(HEIGHTS)), np.float32), np.empty(0, np.float32), np.empty(0, bool))
    xyz = _local(xyz, corner)
    lowest, cells = lowest_per_cell(xyz, 1.0)
    nodes = xyz.take(lowest, axis=0)
    if context is not None:
        nodes = np.vstack([nodes, surroundings(_local(context, corner), nodes)])
    pits = find_pits(nodes, xyz[:, 2], cells)
    growth = Growth(nodes, len(lowest), pits)
    growth.start()
    stiff = growth.heights()

    growth.follow_ground()
    vertices = growth.tin.nearby.take(cells)
    height, slope, distance = growth.tin.measure(xyz, vertices)
    noise = pits.take(cells)
    noise[noise] = -height[noise] > growth.noise_depth(slope[noise], distance[noise], vertices[noise])

    growth.loosen()
    over_surfaces = np.column_stack([height[lowest], stiff, growth.heights()])
    return Terrain(_heights(height, cells, over_surfaces), slope.copy(), noise)


def _local(xyz: np.ndarray, corner: np.ndarray) -> np.ndarray:
    return _quantise(np.ascontiguousarray(xyz, np.float64), np.array(corner, np.float64))


@njit()
def _quantise(xyz: np.ndarray, corner: np.ndarray) -> np.ndarray:
    """From the corner, in 1024ths of a metre: the same numbers for any origin, whose products are exact."""
    local = np.empty((len(xyz), 3))
    for i in range(len(xyz)):
        for axis in range(3):
            local[i, axis] = np.rint((xyz[i, axis] - corner[axis]) * 1024) / 1024
    return local


@njit()
def _heights(height: np.ndarray, cells: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    """From the points' heights over the terrain, and those of their cells' lowest points over each surface.

    Lowest points lie under the middle of the ground, the more so in a dense cloud, so the surfaces are lifted to it.
    """
    sums, counts = np.zeros(len(nodes)), np.zeros(len(nodes), np.int32)
    for i, cell in enumerate(cells):
        near = abs(height[i]) < SCATTER_M
        sums[cell] += near * height[i]
        counts[cell] += near
    heights = np.empty((len(cells), nodes.shape[1]), np.float32)
    for i, cell in enumerate(cells):
        lifted = height[i] - sums[cell] / (counts[cell] + 1) - nodes[cell, 0]
        for surface in range(nodes.shape[1]):
            heights[i, surface] = lifted + nodes[cell, surface]
    return heights
