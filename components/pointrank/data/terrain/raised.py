"""How far each lowest point stands above its surroundings, whatever the size of what it lies on.

A roof ends in a drop whichever way one walks, a bridge in most ways, and the top of a cliff in a few.
"""

from typing import NamedTuple

import numpy as np

from pointrank.compiled import njit
from pointrank.data.terrain.grid import AXES, FARTHEST_LINK_M, Links, link
from pointrank.data.terrain.steps import StepRule, find_joins, find_segments, find_steps, segment_means

RAISED = 0.47
"""The score from which a point is taken to be off the ground."""
WALL_M = 2.5
DECK_M = 16.0
"""A surface this narrow between two walls down is a bridge or a roof, even if it joins the ground."""


class Scale(NamedTuple):
    cell: float
    sight: float
    """How far one walks."""
    steps: StepRule
    segments: StepRule
    """The points of a segment are judged together."""
    opposite: float
    """The part of a drop's weight that counts only if there is one in the opposite direction too."""


NEAR = Scale(2.0, 45.0, StepRule(0.25, 0.15, highest=2.0, bend=1.0), StepRule(0.15, 0.03, longest=6.0), opposite=0.6)
FAR = Scale(
    8.0,
    FARTHEST_LINK_M,
    StepRule(1.5, 0.1, highest=4.0, slope=1.0, bend=0.15),
    StepRule(1.0, 0.05, slope=0.15, bend=0.15, longest=20.0),
    opposite=0.3,
)


def raised_scores(xyz: np.ndarray, scale: Scale) -> np.ndarray:
    """From -1 for a pit to 1 for a roof, for the lowest points of the scale's cells.

    What is raised is set aside after each round, so that a low roof is judged without the tower beside it.
    """
    scores, rows = np.zeros(len(xyz), np.float32), np.arange(len(xyz))
    for _ in range(3):
        links = link(xyz, scale.cell)
        steps, joins = find_steps(links, scale.steps), find_joins(links, scale.segments)
        if scale is FAR:  # so coarse a grid has gaps in its walls, through which a roof would join the ground
            clear = ~((steps != 0) | (np.take_along_axis(steps, links.after, 0) != 0) & (links.after >= 0)).any(axis=1)
            joins &= clear[:, None] | clear[links.before]
        segments = find_segments(links, joins)
        own, decks = _drops(links, steps, scale.sight, scale.opposite)
        found = np.maximum(0.2 * own + 0.8 * segment_means(segments, own), own - 0.4)
        if scale is NEAR:  # only here can a wall be told from a cliff
            found[decks] = np.maximum(found[decks], 0.6)
            found[_walled(links, steps, segments)[segments] > 0.5] = 1  # even a roof that the survey's edge cuts
        scores[rows], kept = found, found < RAISED
        xyz, rows = xyz.compress(kept, axis=0), rows[kept]
    return scores


@njit()
def _drops(links: Links, steps: np.ndarray, sight: float, opposite: float) -> tuple[np.ndarray, np.ndarray]:
    """The share of directions whose first step in sight goes down, less the share in which it goes up.

    And whether the point is on a deck.
    """
    before, after, lengths, slopes = links
    scores, decks = np.empty(len(steps), np.float32), np.zeros(len(steps), np.bool_)
    shape = len(steps) + 1, AXES  # row -1 is the outside
    distance, back, forth = np.zeros(shape, np.float32), np.zeros(shape, np.float32), np.zeros(shape, np.float32)
    for i in range(len(steps)):
        for axis in range(AXES):
            j, is_step = before[i, axis], steps[i, axis] != 0
            distance[i, axis] = lengths[i, axis] + distance[j, axis] * (not is_step)
            drop = slopes[i, axis] * lengths[i, axis] * is_step + back[j, axis] * (not is_step)
            back[i, axis] = drop * (distance[i, axis] < sight)
    for i in range(len(steps) - 1, -1, -1):
        drops = pairs = 0
        for axis in range(AXES):
            j = after[i, axis]
            is_step = (steps[j, axis] != 0) & (j >= 0)
            behind = distance[i, axis]
            distance[i, axis] = lengths[j, axis] + distance[j, axis] * (not is_step)
            drop = -slopes[j, axis] * lengths[j, axis] * is_step + forth[j, axis] * (not is_step)
            one, other = back[i, axis], drop * (distance[i, axis] < sight)
            forth[i, axis] = other
            drops += (one > 0) + (other > 0) - (one < 0) - (other < 0)
            pairs += min(one, other) > 0
            decks[i] |= (min(one, other) > WALL_M) & (behind + distance[i, axis] < DECK_M)
        scores[i] = ((1 - opposite) * drops + 2 * opposite * pairs) / (2 * AXES)
    return scores, decks


@njit()
def _walled(links: Links, steps: np.ndarray, segments: np.ndarray) -> np.ndarray:
    """The share of each segment's rim that is a wall down, less the share that is a wall up."""
    before, after, lengths, slopes = links
    walls, rim = np.zeros(len(steps)), np.full(len(steps), 10.0)  # so that a few links are not enough
    for i, own in enumerate(segments):
        for axis in range(AXES):
            j = before[i, axis]
            if j < 0 or after[i, axis] < 0:
                rim[own] += 0.2  # the edge of the data says little
            if j >= 0 and segments[j] != own:
                step = steps[i, axis] * (abs(slopes[i, axis]) * lengths[i, axis] > WALL_M)
                walls[own] += step
                walls[segments[j]] -= step
                rim[own] += 1
                rim[segments[j]] += 1
    return walls / rim
