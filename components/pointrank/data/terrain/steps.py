"""Steps in the surface of lowest points: what stands above them is raised, and what they do not part belongs together.

A roof of any size ends in a drop whichever way one walks, a bridge in most ways, and the top of a cliff in a few.
"""

import numpy as np

from pointrank.compiled import njit
from pointrank.data.terrain.grid import AXES, link


@njit()
def find_steps(xyz: np.ndarray, links: np.ndarray, least: float, per_metre: float, most: float, both: float, one: float, wall: float) -> tuple:
    """For the link after each point on each axis: 1 for a step up, -1 for a step down, or 0; and the link's length.

    A step is a change of height that neither level ground nor the slope on both sides of it explains.
    """
    lengths, slopes = np.zeros((len(xyz), AXES), np.float32), np.zeros((len(xyz), AXES), np.float32)
    for i in range(len(xyz)):
        for axis in range(AXES):
            j = links[i, AXES + axis]
            if j >= 0:
                lengths[i, axis] = np.sqrt((xyz[j, 0] - xyz[i, 0]) ** 2 + (xyz[j, 1] - xyz[i, 1]) ** 2)
                slopes[i, axis] = (xyz[j, 2] - xyz[i, 2]) / lengths[i, axis]
    steps = np.zeros((len(xyz), AXES), np.int8)
    for i in range(len(xyz)):
        for axis in range(AXES):
            slope, length = slopes[i, axis], lengths[i, axis]
            allowed = min(least + per_metre * length, most)
            if abs(slope) * length > allowed:
                sign, before = 1 if slope > 0 else -1, links[i, axis]
                behind = sign * slopes[before, axis] if before >= 0 else 0.0
                ahead = sign * slopes[links[i, AXES + axis], axis]
                if (abs(slope) - max(min(behind, ahead, both), min(max(behind * (behind < wall), ahead * (ahead < wall)), one), 0.0)) * length > allowed:
                    steps[i, axis] = sign
    return steps, lengths


@njit()
def _drops(links: np.ndarray, steps: np.ndarray, lengths: np.ndarray, sight: float, pair: float) -> np.ndarray:
    """The share of directions whose first step within `sight` goes down, less the share in which it goes up."""
    count = len(links)
    score = np.zeros(count, np.float32)
    first, distance = np.empty((2, count, AXES), np.int8), np.empty((count, AXES), np.float32)
    for side in range(2):
        for n in range(count):
            i = count - 1 - n if side else n
            for axis in range(AXES):
                j = links[i, side * AXES + axis]
                step, far = 0, 0.0
                if j >= 0:
                    start = i if side else j
                    step, far = steps[start, axis] * (1 - 2 * side), lengths[start, axis]
                    if not step:
                        step, far = first[side, j, axis], far + distance[j, axis]
                first[side, i, axis], distance[i, axis] = step * (far < sight), far
    for i in range(count):
        for axis in range(AXES):
            total = first[0, i, axis] + first[1, i, axis]
            score[i] += (total * (1 - pair) + 2 * pair * (total == 2)) / (2 * AXES)
    return score


@njit()
def _segment_means(links, steps, lengths, longest, values):
    roots = np.arange(len(links))
    for i in range(len(links)):
        for axis in range(AXES):
            j = links[i, axis]
            if j >= 0 and not steps[j, axis] and lengths[j, axis] < longest:
                a, b = i, j
                while roots[a] != a:
                    roots[a] = a = roots[roots[a]]
                while roots[b] != b:
                    roots[b] = b = roots[roots[b]]
                roots[max(a, b)] = min(a, b)
    sums, counts = np.zeros(len(links)), np.zeros(len(links))
    for i in range(len(links)):
        roots[i] = roots[roots[i]]
        sums[roots[i]] += values[i]
        counts[roots[i]] += 1
    return sums[roots] / counts[roots], counts[roots]


def raised_share(xyz, size, step, sight, limit, rounds, pair, tight, longest, w):
    """How far each point stands above its surroundings, from -1 (a pit) to 1 (a roof).

    Points that reach `limit` are set aside after each round, so that a low roof is judged without the tower beside it.
    """
    share, rows = np.zeros(len(xyz), np.float32), np.arange(len(xyz))
    for _ in range(rounds):
        links = link(xyz, size)
        scores = _drops(links, *find_steps(xyz, links, *step), sight, pair)
        means = _segment_means(links, *find_steps(xyz, links, *tight), longest, scores)[0] if w else scores
        share[rows] = scores = scores + w * (means - scores)
        if (kept := scores < limit).all():
            break
        xyz, rows = xyz.compress(kept, axis=0), rows[kept]
    return share


@njit()
def spread(reached: np.ndarray, links: np.ndarray, steps: np.ndarray, lengths: np.ndarray, longest: float, far: float):
    """The points within `far` of a reached one, along links that are short and have no step."""
    distance = np.where(reached, 0.0, np.inf)
    for sweep in range(4):
        side = sweep % 2
        for n in range(len(links)):
            i = len(links) - 1 - n if side else n
            if not reached[i]:
                for axis in range(AXES):
                    j = links[i, side * AXES + axis]
                    start = i if side else j
                    if j >= 0 and not steps[start, axis] and lengths[start, axis] < longest:
                        distance[i] = min(distance[i], distance[j] + lengths[start, axis])
    return distance < far
