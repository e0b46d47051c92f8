"""Grow a TIN from coarse to fine through the lowest points that are neither in a pit nor raised."""

from typing import NamedTuple

import numpy as np

from pointrank.data.terrain.grid import Links, link, lowest_per_cell
from pointrank.data.terrain.raised import FAR, NEAR, RAISED, raised_scores
from pointrank.data.terrain.steps import StepRule, find_joins, find_segments, segment_means, spread
from pointrank.data.terrain.tin import Tin


class Tolerance(NamedTuple):
    """How far over the surface a point may lie and still join it."""

    height: float
    per_metre: float
    """More for each metre to the nearest vertex..."""
    when_steep: float
    """...and more again at 45 degrees."""


COARSE = Tolerance(0.1, 0.18, 0.3)
FINE = Tolerance(0.05, 0.06, 0.3)
FINEST = Tolerance(0.05, 0.2, 0.4)
LOOSE = Tolerance(0.3, 0.25, 0.2)
SLOPES = StepRule(0.18, 0.02, bend=0.5, cliffs=True, longest=4.5)
BRINKS = StepRule(0.1, 0.03, slope=0.5, longest=3.5)
ROUGH = StepRule(0.5, 0.1, slope=4.0, bend=1.0, cliffs=True, longest=6.0)
SEED = 0.2
"""The score under which a point is taken for ground on no other evidence."""
PLAINLY_RAISED = 0.8
"""From afar, ridges and embankments look raised too, but seldom this much."""
PATCH_CELLS = 20
"""From this size a smooth surface is a roof or the ground, and no crown or car."""


class Growth:
    """The nodes are the lowest points of a region's `count` cells of 1 m, and then those of its context."""

    def __init__(self, nodes: np.ndarray, count: int, pits: np.ndarray) -> None:
        self.nodes, self.count, self.pits, self.tin = nodes, count, pits, Tin(nodes)
        usable = np.flatnonzero(~pits)
        self.every_1m = own = usable[usable < count]
        self.every_2m, cells = self._lowest(own, NEAR.cell)
        self.every_8m, wide_cells = self._lowest(usable, FAR.cell)
        points = nodes.take(self.every_2m, axis=0)
        self.links = link(points, NEAR.cell)
        self.segments = find_segments(self.links, find_joins(self.links, NEAR.segments))
        self.patch = np.zeros(len(nodes), np.int32)
        """How many cells of 2 m the smooth surface has on which each node lies."""
        self.patch[own] = np.bincount(self.segments)[self.segments][cells]
        self.near, self.far = np.zeros((2, len(nodes)), np.float32)
        self.near[own] = raised_scores(points, NEAR)[cells]
        self.far[usable] = raised_scores(nodes[self.every_8m], FAR)[wide_cells]
        self.far[own] = np.maximum(self.far[own], segment_means(self.segments, self.far[self.every_2m])[cells])
        ridge = own[(self.patch[own] < PATCH_CELLS) & (self.far[own] < PLAINLY_RAISED)]  # a large roof is smooth
        self.far[ridge] = np.minimum(self.far[ridge], (SEED + RAISED) / 2)
        self.scores = np.maximum(self.near, self.far)
        """How raised each node is, at either scale."""

    def start(self) -> None:
        """Seed the surface every 32 m, and densify it down to 4 m."""
        rows = self.every_8m
        seeds = self._lowest(rows[self.scores[rows] < SEED], 32.0)[0]
        self.tin.add(seeds if len(seeds) else rows[[self.nodes[rows, 2].argmin()]])
        every_16m, every_4m = self._lowest(rows, 16.0)[0], self._lowest(self.every_2m, 4.0)[0]
        for level in (every_16m, every_16m, rows, rows, every_4m):
            self._densify(level[self.scores[level] < RAISED], COARSE)

    def follow_ground(self) -> None:
        """Add terraces and courtyards, and what slopes lead to from the surface; then densify it down to 1 m."""
        rows = self.every_2m
        scores = np.maximum(self.scores[rows], segment_means(self.segments, self.scores[rows]))
        self.tin.add(self._new(rows[(self.patch[rows] >= PATCH_CELLS) & (scores < SEED)]))
        low = rows[(self.near[rows] < RAISED) & (self.far[rows] < PLAINLY_RAISED)]
        links = link(self.nodes.take(low, axis=0), NEAR.cell)
        joins = find_joins(links, SLOPES)
        for _ in range(3):
            self._spread(low, links, joins, 30.0)
            self._densify(rows, FINE)
        rows = self.every_1m
        links = link(self.nodes.take(rows, axis=0), 1.0)
        self._spread(rows, links, find_joins(links, BRINKS), 3.0)
        self._densify(rows, FINEST)
        rows = np.flatnonzero(self.pits[: self.count])
        height, slope, distance = self.tin.compare(rows)
        self.tin.add(rows[(height < 0.15) & (-height < 0.7 * self.noise_depth(slope, distance, self.tin.nearby[rows]))])

    def loosen(self) -> None:
        """Add all that rough slopes lead to, unless it is plainly a roof."""
        doubtful = self.near[self.every_2m] < 0.9
        joins = find_joins(self.links, ROUGH) & doubtful[:, None] & doubtful[self.links.before]
        self._spread(self.every_2m, self.links, joins, 30.0)
        self._densify(self.every_2m, LOOSE)

    def heights(self) -> np.ndarray:
        """Of the region's nodes, over the surface as it is now."""
        heights, rows = np.zeros(self.count, np.float32), np.flatnonzero(~self.tin.is_vertex[: self.count])
        heights[rows] = self.tin.compare(rows)[0]
        return heights

    def noise_depth(self, slope: np.ndarray, distance: np.ndarray, vertices: np.ndarray) -> np.ndarray:
        """A pit is noise below this depth, which is greater where the surface is less sure, as it is in a thicket."""
        return 0.3 + 0.6 * np.minimum(distance, 2) + slope + 5 * (self.patch[vertices] < 5)

    def _lowest(self, rows: np.ndarray, size: float) -> tuple[np.ndarray, np.ndarray]:
        lowest, cells = lowest_per_cell(self.nodes.take(rows, axis=0), size)
        return rows[lowest], cells

    def _new(self, rows: np.ndarray) -> np.ndarray:
        return rows.compress(~self.tin.is_vertex[rows])

    def _spread(self, rows: np.ndarray, links: Links, joins: np.ndarray, limit: float) -> None:
        self.tin.add(rows[spread(links, joins, self.tin.is_vertex[rows], limit)])

    def _densify(self, rows: np.ndarray, tolerance: Tolerance) -> None:
        """All are compared before any is added, so their order does not matter. A raised one needs a vertex nearby."""
        rows = self._new(rows)
        height, slope, distance = self.tin.compare(rows)
        allowed = tolerance.height + (tolerance.per_metre + tolerance.when_steep * np.minimum(slope, 1)) * distance
        fits = (height < np.minimum(allowed, 2 + 2 * slope)) & ((distance < 3) | (self.scores[rows] < RAISED))
        self.tin.add(rows.compress(fits))
