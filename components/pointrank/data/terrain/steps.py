"""Steps between neighbouring lowest points, and what hangs together without one."""

from typing import NamedTuple

import numpy as np

from pointrank.compiled import njit
from pointrank.data.terrain.grid import AXES, Links

CLIFF = 0.8
"""Three links in a row that are steeper than this climb a cliff; a wall takes one or two."""


class StepRule(NamedTuple):
    """A step is a change of height along a link that neither level ground nor the links beside it explain."""

    height: float
    per_metre: float
    """A step is higher than `height`, and this much more for each metre of the link..."""
    highest: float = np.inf
    """...or than this."""
    slope: float = 2.0
    """The steepest slope that is believed if it goes on at both ends of the link..."""
    bend: float = 0.0
    """...and if at only one."""
    cliffs: bool = False
    """Whether a cliff is believed, however steep and uneven."""
    longest: float = np.inf
    """A longer link joins nothing."""


@njit()
def find_steps(links: Links, rule: StepRule) -> np.ndarray:
    """For the link before each point on each axis: 1 for a step up to the point, -1 for one down to it, or 0."""
    before, after, lengths, slopes = links
    steps = np.zeros(before.shape, np.int8)
    for i in range(len(before)):
        for axis in range(AXES):
            slope, length = slopes[i, axis], lengths[i, axis]
            allowed = min(rule.height + rule.per_metre * length, rule.highest)
            if abs(slope) * length <= allowed:
                continue
            sign, j, k = 1 - 2 * (slope < 0), before[i, axis], after[i, axis]
            behind, ahead = sign * slopes[j, axis], sign * slopes[k, axis] * (k >= 0)
            explained = max(min(behind, ahead, rule.slope), min(max(behind, ahead), rule.bend), 0.0)
            if rule.cliffs and max(behind, ahead) > CLIFF:
                j, k = before[j, axis], after[k, axis]
                first, last = sign * slopes[j, axis] * (j >= 0), sign * slopes[k, axis] * (k >= 0)
                run = max(min(first, behind), min(behind, ahead), min(ahead, last))
                explained = max(explained, (3 * run - 2 * CLIFF) * (run > CLIFF))
            steps[i, axis] = sign * ((abs(slope) - explained) * length > allowed)
    return steps


def find_joins(links: Links, rule: StepRule) -> np.ndarray:
    """Whether each point is joined to the one before it on each axis."""
    return (find_steps(links, rule) == 0) & (links.lengths < rule.longest) & (links.before >= 0)


@njit()
def find_segments(links: Links, joins: np.ndarray) -> np.ndarray:
    """For each point, the first row of all that are joined to it, directly or through others."""
    roots = np.arange(len(joins))
    for i in range(len(joins)):
        own = i
        for axis in range(AXES):
            if joins[i, axis]:
                other = roots[links.before[i, axis]]
                while roots[other] != other:
                    roots[other] = roots[roots[other]]
                    other = roots[other]
                roots[max(own, other)] = min(own, other)
                own = min(own, other)
    for i in range(len(joins)):
        roots[i] = roots[roots[i]]
    return roots


def segment_means(segments: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.bincount(segments, values)[segments] / np.bincount(segments)[segments]


@njit()
def spread(links: Links, joins: np.ndarray, sources: np.ndarray, limit: float) -> np.ndarray:
    """The other points that joins lead to from `sources` within `limit` metres, by paths that turn back a few times."""
    before, after, lengths, _ = links
    distance, others = np.empty(len(joins), np.float32), np.empty(len(joins), np.int32)
    count = 0
    for i in range(len(joins)):
        distance[i], others[count] = 0 if sources[i] else np.inf, i
        count += not sources[i]
    for _ in range(2):
        for i in others[:count]:
            for axis in range(AXES):
                if joins[i, axis]:
                    distance[i] = min(distance[i], distance[before[i, axis]] + lengths[i, axis])
        for i in others[:count][::-1]:
            for axis in range(AXES):
                j = after[i, axis]
                if j >= 0 and joins[j, axis]:
                    distance[i] = min(distance[i], distance[j] + lengths[j, axis])
    count = 0
    for i in range(len(joins)):
        others[count] = i
        count += 0 < distance[i] < limit
    return others[:count]
