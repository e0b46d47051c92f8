"""Grow the terrain from coarse to fine through the lowest points that are neither in a pit nor raised."""

from typing import NamedTuple

import numpy as np

from pointrank.data.terrain.context import CELL_M, surroundings
from pointrank.data.terrain.grid import link, lowest_per_cell
from pointrank.data.terrain.pits import find_pits
from pointrank.data.terrain.steps import find_steps, raised_share, spread
from pointrank.data.terrain.tin import Tin

HEIGHTS = ("terrain", "stiff", "loose")
P = dict(
    c0=1.5,
    c1=0.1,
    c2=4.0,
    climit=0.5,
    f0=0.6,
    f1=0.15,
    f2=3.0,
    flimit=0.5,
    sight=60.0,
    rounds=3,
    seed=0.3,
    a=0.1,
    b=0.12,
    bs=0.15,
    cap=2.0,
    a1=0.05,
    b1=0.1,
    bs1=0.15,
    s0=0.15,
    s1=0.05,
    longest=6.0,
    far=30.0,
    passes=2,
    n0=0.3,
    n1=0.3,
    n2=1.0,
    seedsize=32.0,
    over=0.3,
)
DEBUG = {}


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
    own = np.arange(len(nodes))
    if context is not None:
        nodes = np.vstack([nodes, surroundings(_local(context, corner), nodes)])
    pits = find_pits(nodes)
    levels = {1.0: np.flatnonzero(~pits[own])}
    rows = np.flatnonzero(~pits)
    parents = {}
    for size in (2.0, 4.0, 8.0, 16.0, 32.0):
        lowest, parent = lowest_per_cell(nodes.take(rows, axis=0), size)
        rows = levels[size] = rows[lowest]
        parents[size] = parent
    share = np.zeros(len(nodes), np.float32)
    coarse = raised_share(nodes[levels[8.0]], CELL_M, (P["c0"], P["c1"], P["c2"]), 400.0, P["climit"], P["rounds"])
    fine = coarse[parents[8.0]][parents[4.0]]
    kept = fine < P["climit"]
    fine[kept] = raised_share(
        nodes[levels[2.0][kept]], 2.0, (P["f0"], P["f1"], P["f2"]), P["sight"], P["flimit"], P["rounds"]
    )
    share[~pits] = fine[parents[2.0]]
    tin = Tin(nodes)
    seeds = levels[8.0][(coarse < P["seed"]) & (share[levels[8.0]] < P["seed"])]
    seeds = seeds if len(seeds) else np.array([nodes[:, 2].argmin()])
    tin.add(seeds[lowest_per_cell(nodes[seeds], P["seedsize"])[0]])

    def densify(rows, a, b, bs, passes):
        rows = rows[~tin.is_vertex[rows]]
        for _ in range(passes):
            height, slope, distance = tin.compare(rows).T
            fits = height < np.minimum(a + (b + bs * np.minimum(slope, 1)) * distance, P["cap"] + slope * 2)
            tin.add(rows[fits])
            rows = rows[~fits]

    def flood(rows, least, per, far):
        points = nodes.take(rows, axis=0)
        links = link(points, 2.0)
        known = tin.is_vertex[rows]
        reached = spread(known, links, *find_steps(points, links, least, per, 9.0), P["longest"], far)
        tin.add(rows[reached & ~known])

    def heights():
        found = np.zeros(len(own), np.float32)
        rows = np.flatnonzero(~tin.is_vertex[own])
        found[rows] = tin.compare(rows)[:, 0]
        return found

    low = share < P["flimit"]
    for size in (16.0, 8.0, 4.0):
        densify(levels[size][low[levels[size]]], P["a"], P["b"], P["bs"], P["passes"])
    stiff = heights()
    flood(levels[2.0][low[levels[2.0]]], P["s0"], P["s1"], P["far"])
    densify(levels[2.0], P["a1"], P["b1"], P["bs1"], P["passes"])
    densify(levels[1.0], P["a1"], P["b1"], P["bs1"], 1)
    rows = np.flatnonzero(pits)
    height, slope, distance = tin.compare(rows).T
    tin.add(rows[np.abs(height) < 0.15])
    main = heights()
    nearby = np.where(tin.is_vertex, np.arange(len(nodes), dtype=np.int32), tin.nearby)
    height, slope, distance = tin.measure(xyz, nearby[cells])[0].T
    noise = pits[cells] & (-height > P["n0"] + P["n1"] * distance + P["n2"] * slope)
    DEBUG.update(nodes=nodes, share=share, vertex=tin.is_vertex, pits=pits, cells=cells)
    flood(levels[2.0][share[levels[2.0]] < 0.9], 0.4, 0.1, 50.0)
    densify(levels[2.0], 0.3, 0.25, 0.2, 1)
    offsets = np.column_stack([main, stiff, heights()]) - main[:, None]
    return Terrain(offsets.take(cells, axis=0) + height[:, None], slope.copy(), noise)


def _local(xyz: np.ndarray, corner: np.ndarray) -> np.ndarray:
    """From the corner, in 1024ths of a metre: the same numbers for any origin, whose products are exact."""
    return np.rint(np.subtract(xyz, corner, dtype=np.float64, order="C") * 1024) / 1024
