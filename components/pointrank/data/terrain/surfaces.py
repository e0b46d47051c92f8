"""Grow the terrain from coarse to fine through the lowest points that are neither in a pit nor raised."""

from typing import NamedTuple

import numpy as np

from pointrank.data.terrain.context import CELL_M, surroundings
from pointrank.data.terrain.grid import link, lowest_per_cell
from pointrank.data.terrain.pits import find_pits
from pointrank.data.terrain.steps import _segment_means, find_steps, raised_share, spread
from pointrank.data.terrain.tin import Tin

HEIGHTS = ("terrain", "stiff", "loose")
P = dict(c0=1.5, c1=0.1, c2=4.0, cb=1.0, co=0.15, climit=0.4, crounds=5, f0=0.6, f1=0.15, f2=3.0, fb=2.0, fo=1.0, flimit=0.4, sight=30.0, rounds=3, cseed=0.2, seed=0.2,
    a=0.1, b=0.18, bs=0.3, cap=2.0, caps=2.0, a1=0.05, b1=0.22, bs1=0.5, a2=0.05, b2=0.06, bs2=0.15, s0=0.25, s1=0.05, sb=2.0, so=0.5, slimit=0.4, longest=6.0, far=30.0, passes=2,
    cpair=0.3, fpair=0.6, ct0=1.0, ct1=0.05, cto=0.15, cw=0.75, fw=0.8, cscale=0.0, fscale=0.0, e0=0.15, e1=0.05, elong=3.5, efar=0.0, early=(1.0,2.0), late=(4.0,8.0,16.0), plimit=2.0, sw=9.0, fwall=1.5, cwall=9.0, ctwall=9.0, t0=0.15, t1=0.03, tb=2.0, to=0.0, tw=1.0, tlong=4.5, gsize=20, gmean=0.15, gwide=0.2, gown=0.3, back=0.7, n0=0.3, n1=0.6, n2=1.0, seedsize=32.0, reps=4, dlimit=0.5, dclimit=0.8, d2limit=1.1)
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
    share, wide = np.zeros((2, len(nodes)), np.float32)
    pits = find_pits(nodes, P["early"], share > 1)
    rows = np.flatnonzero(~pits)
    rest = nodes[rows]
    lowest, parent = lowest_per_cell(rest, 2.0)
    tight = P["s0"], P["s1"], 9.0, P["sb"], P["so"], P["sw"]
    strict = P["t0"], P["t1"], 9.0, P["tb"], P["to"], P["tw"]
    fine = raised_share(rest[lowest], 2.0, (P["f0"], P["f1"], P["f2"], P["fb"], P["fo"], P["fwall"]), P["sight"], P["flimit"], P["rounds"], P["fpair"], strict, P["tlong"], P["fw"])
    share[rows] = fine[parent]
    pits[rows] = find_pits(rest, P["late"], share[rows] > P["plimit"])
    levels = {1.0: np.flatnonzero(~pits[own])}
    rows = np.flatnonzero(~pits)
    parents = {}
    for size in (2.0, 4.0, 8.0, 16.0):
        lowest, parent = lowest_per_cell(nodes.take(rows, axis=0), size)
        rows = levels[size] = rows[lowest]
        parents[size] = parent
    coarse = raised_share(nodes[levels[8.0]], CELL_M, (P["c0"], P["c1"], P["c2"], P["cb"], P["co"], P["cwall"]), 400.0, P["climit"], P["crounds"], P["cpair"], (P["ct0"], P["ct1"], 9.0, P["cb"], P["cto"], P["ctwall"]), 20.0, P["cw"])
    wide[~pits] = coarse[parents[8.0]][parents[4.0]][parents[2.0]]
    tin = Tin(nodes)
    seeds = levels[8.0][(coarse < P["cseed"]) & (share[levels[8.0]] < P["seed"])]
    seeds = seeds if len(seeds) else np.array([nodes[:, 2].argmin()])
    tin.add(seeds[lowest_per_cell(nodes[seeds], P["seedsize"])[0]])

    def densify(rows, a, b, bs, passes):
        rows = rows[~tin.is_vertex[rows]]
        for _ in range(passes):
            height, slope, distance = tin.compare(rows).T
            fits = height < np.minimum(a + (b + bs * np.minimum(slope, 1)) * distance, P["cap"] + slope * P["caps"])
            tin.add(rows[fits])
            rows = rows[~fits]

    def flood(rows, least, per, far, size=2.0, longest=None):
        points = nodes.take(rows, axis=0)
        links = link(points, size)
        known = tin.is_vertex[rows]
        reached = spread(known, links, *find_steps(points, links, least, per, 9.0, P["sb"], P["so"], P["sw"]), longest or P["longest"], far)
        tin.add(rows[reached & ~known])

    def heights():
        found = np.zeros(len(own), np.float32)
        rows = np.flatnonzero(~tin.is_vertex[own])
        found[rows] = tin.compare(rows)[:, 0]
        return found

    low = (share < P["dlimit"]) & (wide < P["dclimit"])
    for size in (16.0, 8.0, 4.0):
        densify(levels[size][low[levels[size]]], P["a"], P["b"], P["bs"], P["passes"])
    stiff = None if P.get("quick") else heights()
    if P["gsize"]:
        rows = levels[2.0]
        points = nodes[rows]
        links = link(points, 2.0)
        parts = find_steps(points, links, *strict)
        mean, size = _segment_means(links, *parts, P["tlong"], share[rows])
        far = _segment_means(links, *parts, P["tlong"], wide[rows])[0]
        tin.add(rows[(size >= P["gsize"]) & (mean < P["gmean"]) & (far < P["gwide"]) & (wide[rows] < P["gwide"]) & (share[rows] < P["gown"]) & ~tin.is_vertex[rows]])
    for _ in range(P["reps"]):
        flood(levels[2.0][share[levels[2.0]] < P["slimit"]], P["s0"], P["s1"], P["far"])
        densify(levels[2.0][share[levels[2.0]] < P["d2limit"]], P["a2"], P["b2"], P["bs2"], 1)
    if P["efar"]:
        flood(levels[1.0], P["e0"], P["e1"], P["efar"], 1.0, P["elong"])
    densify(levels[1.0], P["a1"], P["b1"], P["bs1"], 1)
    rows = np.flatnonzero(pits)
    height, slope, distance = tin.compare(rows).T
    tin.add(rows[(height < 0.15) & (-height < P["back"] * (P["n0"] + P["n1"] * distance + P["n2"] * slope))])
    main = heights()
    nearby = np.where(tin.is_vertex, np.arange(len(nodes), dtype=np.int32), tin.nearby)
    height, slope, distance = tin.measure(xyz, nearby[cells])[0].T
    noise = pits[cells] & (-height > P["n0"] + P["n1"] * distance + P["n2"] * slope)
    DEBUG.update(nodes=nodes, share=share, wide=wide, vertex=tin.is_vertex, pits=pits, cells=cells)
    if P.get("quick"):
        return Terrain(height[:, None], slope, noise)
    flood(levels[2.0][share[levels[2.0]] < 0.9], 0.4, 0.1, 50.0)
    densify(levels[2.0], 0.3, 0.25, 0.2, 1)
    offsets = np.column_stack([main, stiff, heights()]) - main[:, None]
    return Terrain(offsets.take(cells, axis=0) + height[:, None], slope.copy(), noise)


def _local(xyz: np.ndarray, corner: np.ndarray) -> np.ndarray:
    """From the corner, in 1024ths of a metre: the same numbers for any origin, whose products are exact."""
    return np.rint(np.subtract(xyz, corner, dtype=np.float64, order="C") * 1024) / 1024
