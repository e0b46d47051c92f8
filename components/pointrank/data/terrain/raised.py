"""How far each lowest point stands above its surroundings, whatever the size of what it lies on.

A roof ends in a drop whichever way one walks, a bridge in most ways, and the top of a cliff in a few.
"""

from typing import NamedTuple

import numpy as np

from pointrank.compiled import njit
from pointrank.data.terrain.grid import AXES, Links, link
from pointrank.data.terrain.steps import StepRule, find_joins, find_segments, find_steps, segment_means


class Scale(NamedTuple):
    cell: float
    sight: float
    """How far one walks."""
    steps: StepRule
    segments: StepRule
    """The points of a segment are judged together."""
    opposite: float
    """The part of a drop's weight that counts only if there is one in the opposite direction too."""
    wall: float
    """A segment is raised if most of its rim drops by this much, even where the survey's edge cuts it."""
    rounds: int
    pooled: float = 0.8
    own: float = 0.4


RAISED = 0.47
WALLED, OPEN = 0.5, 0.2


def raised_scores(xyz: np.ndarray, scale: Scale) -> np.ndarray:
    """From -1 for a pit to 1 for a roof, for the lowest points of the scale's cells.

    What is RAISED is set aside after each round, so that a low roof is judged without the tower beside it.
    """
    scores, rows = np.zeros(len(xyz), np.float32), np.arange(len(xyz))
    for _ in range(scale.rounds):
        links = link(xyz, scale.cell)
        steps, segments = find_steps(links, scale.steps), find_segments(links, find_joins(links, scale.segments))
        own = _drops(links, steps, scale.sight, scale.opposite)
        found = np.maximum(own + scale.pooled * (segment_means(segments, own) - own), own - scale.own)
        found[_walled(links, steps, segments, scale.wall, OPEN)[segments] > WALLED] = 1
        scores[rows] = found
        xyz, rows = xyz.compress(found < RAISED, axis=0), rows[found < RAISED]
    return scores


@njit()
def _drops(links: Links, steps: np.ndarray, sight: float, opposite: float) -> np.ndarray:
    """The share of directions whose first step in sight goes down, less the share in which it goes up."""
    before, after, lengths, _ = links
    scores, distance = np.empty(len(steps), np.float32), np.zeros((len(steps) + 1, AXES), np.float32)
    back, forth = np.zeros(distance.shape, np.int8), np.zeros(distance.shape, np.int8)  # row -1 is the outside
    for i in range(len(steps)):
        for axis in range(AXES):
            j, step = before[i, axis], steps[i, axis]
            distance[i, axis] = lengths[i, axis] + distance[j, axis] * (step == 0)
            back[i, axis] = (step + back[j, axis] * (step == 0)) * (distance[i, axis] < sight)
    for i in range(len(steps) - 1, -1, -1):
        drops = pairs = 0
        for axis in range(AXES):
            j = after[i, axis]
            step = -steps[j, axis] * (j >= 0)
            distance[i, axis] = lengths[j, axis] + distance[j, axis] * (step == 0)
            forth[i, axis] = (step + forth[j, axis] * (step == 0)) * (distance[i, axis] < sight)
            drops += back[i, axis] + forth[i, axis]
            pairs += back[i, axis] + forth[i, axis] == 2
        scores[i] = ((1 - opposite) * drops + 2 * opposite * pairs) / (2 * AXES)
    return scores


@njit()
def _walled(links: Links, steps: np.ndarray, segments: np.ndarray, wall: float, open_: float) -> np.ndarray:
    """The share of each segment's rim that is a wall down, less the share that is a wall up."""
    before, after, lengths, slopes = links
    walls, rim = np.zeros(len(steps)), np.full(len(steps), 10.0)  # so that a few links are not enough
    for i, own in enumerate(segments):
        for axis in range(AXES):
            j = before[i, axis]
            if j < 0 or after[i, axis] < 0:
                rim[own] += open_
            if j >= 0 and segments[j] != own:
                step = steps[i, axis] * (abs(slopes[i, axis]) * lengths[i, axis] > wall)
                walls[own] += step
                walls[segments[j]] -= step
                rim[own] += 1
                rim[segments[j]] += 1
    return walls / rim
