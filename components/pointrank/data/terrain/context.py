"""A summary of a whole survey's lowest points, from which a region that lies on a large roof learns of the ground."""

import numpy as np

from pointrank.data.terrain.grid import FARTHEST_LINK_M, lowest_per_cell

CELL_M = 8.0
SAMPLES_PER_CELL = 32
"""The lowest of a few points is rarely noise; the lowest of thousands often is."""


def lowest_points(xyz: np.ndarray) -> np.ndarray:
    """About one low point for each 8 m cell of a chunk. Concatenate those of a survey's chunks to make its context."""
    sample = np.ascontiguousarray(xyz[:: max(len(xyz) // 20_000, 1)], np.float64)
    cells = len(lowest_per_cell(sample, CELL_M)[0])
    sample = np.ascontiguousarray(xyz[:: max(len(xyz) // (SAMPLES_PER_CELL * cells + 1), 1)], np.float64)
    return sample[lowest_per_cell(sample, CELL_M)[0]]


def surroundings(context: np.ndarray, region: np.ndarray) -> np.ndarray:
    """The context's points that are in sight of a region, in cells where it has none of its own."""
    low, high = region[:, :2].min(axis=0) - FARTHEST_LINK_M, region[:, :2].max(axis=0) + FARTHEST_LINK_M
    context = context[((context[:, :2] > low) & (context[:, :2] < high)).all(axis=1)]
    lowest, cells = lowest_per_cell(np.vstack([region, context]), CELL_M)
    outside = np.ones(len(lowest), bool)
    outside[cells[: len(region)]] = False
    return context[lowest[outside] - len(region)]
