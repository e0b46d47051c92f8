"""Which points belong to a sample."""

import math
from functools import partial

import numpy as np

from pointrank.compiled import njit
from pointrank.data import Cloud, Points
from pointrank.sampling.spec import SampleSpec

READ_AHEAD = 12
"""A dense cloud is read at this multiple of a sample's points: enough to fill the thinning grid."""
ROUNDING = 1e-7
"""Metres. A point on a sample's edge belongs to it, however large coordinates were rounded."""


def read_around(spec: SampleSpec, cloud: Cloud, centre: np.ndarray) -> Points:
    """Enough of the cloud's points to cut the sample at `centre` from."""
    read = partial(cloud.read, attributes=spec.features)
    if spec.region == "whole":
        return read()
    if spec.region != "nearest":
        return read(centre[:2] - spec.radius, centre[:2] + spec.radius, limit=READ_AHEAD * spec.points)
    reach = 1.3 * math.sqrt(spec.points / (math.pi * cloud.density))
    while True:
        points = read(centre[:2] - reach, centre[:2] + reach)
        if len(points) == cloud.size or len(_within(points.xyz, centre, reach, False, 1.0)) >= spec.points:
            return points
        reach *= 1.5


def crop(spec: SampleSpec, points: Points, centre: np.ndarray) -> np.ndarray:
    """The rows of `points` that lie in the sample's region."""
    if spec.region == "whole" or (spec.region == "nearest" and len(points) <= spec.points):
        return np.arange(len(points))
    if spec.region == "nearest":
        offsets = points.xyz - centre
        return np.sort(np.argpartition(np.einsum("ij,ij->i", offsets, offsets), spec.points - 1)[: spec.points])
    return _within(points.xyz, centre, spec.radius + ROUNDING, spec.region == "block", float(spec.region == "sphere"))


@njit()
def _within(xyz: np.ndarray, centre: np.ndarray, radius: float, square: bool, vertical: float) -> np.ndarray:
    rows, found = np.empty(len(xyz) + 1, np.int64), 0
    for row in range(len(xyz)):
        x, y, z = (xyz[row, 0] - centre[0]) ** 2, (xyz[row, 1] - centre[1]) ** 2, (xyz[row, 2] - centre[2]) ** 2
        rows[found] = row
        found += (max(x, y) if square else x + y + vertical * z) <= radius * radius
    return rows[:found]


@njit()
def thin(xyz: np.ndarray, cell: float) -> np.ndarray:
    """The row of the point nearest the middle of each occupied voxel, on a grid with a corner at the origin."""
    bits = 4
    while 1 << bits < 2 * len(xyz):
        bits += 1
    slots = np.full(1 << bits, -1, np.int32)
    keys, rows, nearest = np.empty(len(xyz), np.int64), np.empty(len(xyz), np.int64), np.empty(len(xyz))
    found = 0
    for row in range(len(xyz)):
        key, distance = 0, 0.0
        for axis in range(3):
            position = xyz[row, axis] / cell
            voxel = math.floor(position)
            key = (key << 21) | (voxel & 0x1FFFFF)
            distance += (position - voxel - 0.5) ** 2
        slot = np.int64((np.uint64(key) * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(64 - bits))
        while slots[slot] >= 0 and keys[slots[slot]] != key:
            slot = (slot + 1) & (len(slots) - 1)
        if slots[slot] < 0:
            slots[slot], keys[found], rows[found], nearest[found] = found, key, row, distance
            found += 1
        elif distance < nearest[slots[slot]]:
            rows[slots[slot]], nearest[slots[slot]] = row, distance
    return rows[:found]
