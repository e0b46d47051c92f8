"""Grow the terrain from coarse to fine through the lowest points that are neither in a pit nor raised.

One TIN grows in three stages, and each leaves a surface: stiff, the terrain, and loose.
"""

from typing import NamedTuple

import numpy as np

from pointrank.compiled import njit
from pointrank.data.terrain import raised
from pointrank.data.terrain.context import CELL_M, surroundings
from pointrank.data.terrain.grid import FARTHEST_LINK_M, Links, link, lowest_per_cell
from pointrank.data.terrain.pits import find_pits
from pointrank.data.terrain.raised import Scale, raised_scores
from pointrank.data.terrain.steps import StepRule, find_joins, find_segments, segment_means, spread
from pointrank.data.terrain.tin import Tin

HEIGHTS = ("terrain", "stiff", "loose")


class Terrain(NamedTuple):
    heights: np.ndarray
    """float32 [n, 3]: metres over each of HEIGHTS. `stiff` stays under what is doubtful, and `loose` follows it."""
    slope: np.ndarray
    """float32 [n]: the terrain's rise over run."""
    noise: np.ndarray
    """bool [n]: low noise."""


class Tolerance(NamedTuple):
    """How far over the surface a point may lie and still join it."""

    height: float
    per_metre: float
    """For each metre to the nearest vertex, on level ground..."""
    when_steep: float
    """...and this much more at 45 degrees."""
    highest: float = 2.0


SMOOTH = StepRule(0.15, 0.03, longest=6.0)
NEAR = Scale(2.0, 45.0, StepRule(0.25, 0.15, highest=2.0, bend=1.0), SMOOTH, opposite=0.6, wall=2.5, rounds=3)
FAR = Scale(
    CELL_M,
    FARTHEST_LINK_M,
    StepRule(1.5, 0.1, highest=4.0, slope=1.0, bend=0.15),
    StepRule(1.0, 0.05, slope=1.0, bend=0.15, longest=20.0),
    opposite=0.3,
    wall=np.inf,
    rounds=5,
    pooled=0.75,
    own=1.0,
)
SLOPES = StepRule(0.18, 0.02, bend=0.5, cliffs=True, longest=4.5)
BRINKS = StepRule(0.1, 0.03, slope=0.5, longest=3.5)
ROUGH = StepRule(0.5, 0.1, slope=4.0, bend=1.0, cliffs=True, longest=6.0)
COARSE, FINE, FINEST, LOOSE = (
    Tolerance(0.1, 0.18, 0.3),
    Tolerance(0.05, 0.06, 0.15),
    Tolerance(0.05, 0.2, 0.4),
    Tolerance(0.3, 0.25, 0.2),
)
SEED, SEEDFAR, PATCH, REPS, RD, FARLIM, BRINK = 0.2, 0.2, 20, 3, 3.0, 0.8, 3.0
N0, N1, N2, N3, ND, BACK, TRUST, BAND, QUICK = 0.3, 0.6, 1.0, 5.0, 2.0, 0.7, 5, 0.15, False
DEBUG = {}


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
    growth = _Growth(nodes, len(lowest), find_pits(nodes, xyz[:, 2], cells))
    growth.start()
    stiff = growth.heights()
    growth.follow_ground()
    own = growth.heights()
    height, slope, noise = growth.judge(xyz, cells)
    DEBUG.update(
        nodes=nodes, share=growth.near, wide=growth.far, vertex=growth.tin.is_vertex, pits=growth.pits, cells=cells
    )
    if not QUICK:
        growth.loosen()
    return Terrain(_heights(height, cells, np.column_stack([own, stiff, growth.heights()]), BAND), slope, noise)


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
def _heights(height: np.ndarray, cells: np.ndarray, nodes: np.ndarray, band: float) -> np.ndarray:
    """From the points' heights over the terrain, and their cells' lowest points' over each surface.

    Lowest points lie under the middle of the ground's scatter, the more so in a dense cloud, so the surfaces are lifted.
    """
    sums, counts = np.zeros(len(nodes), np.float32), np.zeros(len(nodes), np.float32)
    for i, cell in enumerate(cells):
        near = abs(height[i]) < band
        sums[cell] += near * height[i]
        counts[cell] += near
    heights = np.empty((len(cells), nodes.shape[1]), np.float32)
    for i, cell in enumerate(cells):
        lifted = height[i] - sums[cell] / (counts[cell] + 1) - nodes[cell, 0]
        for surface in range(nodes.shape[1]):
            heights[i, surface] = lifted + nodes[cell, surface]
    return heights


class _Growth:
    """A TIN through some of the nodes: the lowest points of a region's 1 m cells, and then those of its context."""

    def __init__(self, nodes: np.ndarray, count: int, pits: np.ndarray) -> None:
        self.nodes, self.count, self.pits, self.tin = nodes, count, pits, Tin(nodes)
        rows = np.flatnonzero(~self.pits)
        self.levels = {1.0: rows[rows < self.count]}
        """The rows of the lowest nodes of cells of each size. The context joins at its own."""
        self.near, self.far = np.zeros((2, len(self.nodes)), np.float32)
        """How raised each node is, at two scales."""
        self.levels[2.0], cells = self._lowest(self.levels[1.0], 2.0)
        points = self.nodes.take(self.levels[2.0], axis=0)
        self.near[self.levels[1.0]] = raised_scores(points, NEAR)[cells]
        self.links = link(points, 2.0)
        self.segments = find_segments(self.links, find_joins(self.links, SMOOTH))
        self.patch = np.zeros(len(self.nodes), np.int32)
        """The number of 2 m cells in each node's smooth segment."""
        self.patch[self.levels[1.0]] = np.bincount(self.segments)[self.segments][cells]
        self.levels[4.0] = self._lowest(self.levels[2.0], 4.0)[0]
        self.levels[CELL_M], cells = self._lowest(rows, CELL_M)
        self.far[rows] = raised_scores(self.nodes[self.levels[CELL_M]], FAR)[cells]
        self.levels[16.0] = self._lowest(self.levels[CELL_M], 16.0)[0]

    def start(self) -> None:
        """Seed the surface where nothing is raised, and densify it down to 4 m."""
        rows = self.levels[CELL_M]
        seeds = self._lowest(rows[(self.near[rows] < SEED) & (self.far[rows] < SEEDFAR)], 32.0)[0]
        self.tin.add(seeds if len(seeds) else rows[[self.nodes[rows, 2].argmin()]])
        for size in (16.0, 16.0, 8.0, 8.0, 4.0):
            rows = self.levels[size]
            self._densify(rows[(self.near[rows] < raised.RAISED) & (self.far[rows] < FARLIM)], COARSE)

    def follow_ground(self) -> None:
        """Add terraces and courtyards, and what slopes lead to from the surface; then densify it down to 1 m."""
        rows = self.levels[2.0]
        low = self.near[rows] < raised.RAISED
        scores = np.maximum(self.near[rows], self.far[rows])
        patches = (self.patch[rows] >= PATCH) & (np.maximum(scores, segment_means(self.segments, scores)) < SEED)
        self.tin.add(self._new(rows[patches]))
        links = link(self.nodes.take(rows[low], axis=0), 2.0)
        joins = find_joins(links, SLOPES)
        for _ in range(REPS):
            self._spread(rows[low], links, joins, 30.0)
            self._densify(rows, FINE)
        rows = self.levels[1.0]
        links = link(self.nodes.take(rows, axis=0), 1.0)
        self._spread(rows, links, find_joins(links, BRINKS), BRINK)
        self._densify(rows, FINEST)
        rows = np.flatnonzero(self.pits[: self.count])
        height, slope, distance = self.tin.compare(rows).T
        self.tin.add(
            rows[(height < 0.15) & (-height < BACK * self._noise_depth(slope, distance, self.tin.nearby[rows]))]
        )

    def loosen(self) -> None:
        rows = self.levels[2.0]
        doubtful = self.near[rows] < 0.9
        joins = find_joins(self.links, ROUGH) & doubtful[:, None] & doubtful[self.links.before]
        self._spread(rows, self.links, joins, 30.0)
        self._densify(rows, LOOSE)

    def heights(self) -> np.ndarray:
        """Of the region's nodes over the surface as it is now."""
        heights, rows = np.zeros(self.count, np.float32), self._new(np.arange(self.count))
        heights[rows] = self.tin.compare(rows)[:, 0]
        return heights

    def judge(self, xyz: np.ndarray, cells: np.ndarray) -> tuple[np.ndarray, ...]:
        """The points' heights over the surface as it is now, its slope under them, and whether they are noise."""
        found, vertices = self.tin.measure(xyz, self.tin.nearby[cells])
        noise = self.pits[cells]
        height, slope, distance = found[noise].T
        noise[noise] = -height > self._noise_depth(slope, distance, vertices[noise])
        return found[:, 0].copy(), found[:, 1].copy(), noise

    def _noise_depth(self, slope: np.ndarray, distance: np.ndarray, vertices: np.ndarray) -> np.ndarray:
        """A pit is noise below this depth, which is greater where the surface is less sure, as it is in a thicket."""
        return N0 + N1 * np.minimum(distance, ND) + N2 * slope + N3 * (self.patch[vertices] < TRUST)

    def _lowest(self, rows: np.ndarray, size: float) -> tuple[np.ndarray, np.ndarray]:
        lowest, cells = lowest_per_cell(self.nodes.take(rows, axis=0), size)
        return rows[lowest], cells

    def _new(self, rows: np.ndarray) -> np.ndarray:
        return rows[~self.tin.is_vertex[rows]]

    def _spread(self, rows: np.ndarray, links: Links, joins: np.ndarray, limit: float) -> None:
        self.tin.add(rows[spread(links, joins, self.tin.is_vertex[rows], limit)])

    def _densify(self, rows: np.ndarray, tolerance: Tolerance) -> None:
        rows = self._new(rows)
        height, slope, distance = self.tin.compare(rows).T
        allowed = tolerance.height + (tolerance.per_metre + tolerance.when_steep * np.minimum(slope, 1)) * distance
        fits = height < np.minimum(allowed, tolerance.highest + 2 * slope)
        self.tin.add(rows[fits & ((distance < RD) | (self.near[rows] < raised.RAISED))])
