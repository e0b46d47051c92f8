"""Which aerial tiles lie side by side, and so lend each other the points beyond their edges."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from pointrank.data import Cloud
from pointrank.sampling import SampleSpec

MOST_OVERLAP = 0.4
"""Tiles may share this much of the smaller one's box, as buffered tiles do. Past it they are not tiles of one map."""
REACH = 2.5
"""Tiles this many sample radii apart can still bear on each other."""


class Tile(Protocol):
    """A cloud, or what is known of a file's."""

    @property
    def lower(self) -> np.ndarray: ...
    @property
    def upper(self) -> np.ndarray: ...


T = TypeVar("T", bound=Tile)


class Surroundings(NamedTuple, Generic[T]):
    neighbours: tuple[T, ...]
    corner: np.ndarray
    """The lowest corner of all connected tiles. Samples are laid out from it, as they would be in one large file."""


def map_of(cloud: Cloud) -> list[str]:
    """What tiles of one map share. A file in degrees is projected around its own middle, so it is a map by itself."""
    return [cloud.source] if cloud.block.units.startswith("degrees") else list(cloud.subsets)


def surroundings(spec: SampleSpec, clouds: Sequence[T], key: Callable[[Any], object] = map_of) -> list[Surroundings[T]]:
    """For each cloud. Rooms, shapes and files that lie on top of another, as in local coordinates, stand alone."""
    if spec.scene != "aerial" or not clouds:
        return [Surroundings((), cloud.lower) for cloud in clouds]
    lower, upper = np.array([cloud.lower for cloud in clouds]), np.array([cloud.upper for cloud in clouds])
    areas, maps = (upper - lower)[:, :2].prod(axis=1), list(map(key, clouds))
    close, stacked = [], np.zeros(len(clouds), bool)
    for one in range(len(clouds)):
        shared = (np.minimum(upper, upper[one]) - np.maximum(lower, lower[one]))[:, :2]
        near = np.flatnonzero((shared >= -REACH * spec.radius).all(axis=1))
        others: list[int] = [other for other in near.tolist() if other != one and maps[other] == maps[one]]
        overlaps = shared[others].clip(0).prod(axis=1)
        stacked[one] = (overlaps > MOST_OVERLAP * np.minimum(areas[others], areas[one])).any()
        close.append(others)
    links = [[other for other in others if not (stacked[one] or stacked[other])] for one, others in enumerate(close)]
    corners = lower.copy()
    for group in _connected(links):
        corners[group] = lower[group].min(axis=0)
    return [Surroundings(tuple(clouds[other] for other in others), corners[one]) for one, others in enumerate(links)]


def _connected(links: list[list[int]]) -> list[np.ndarray]:
    targets = np.array([other for others in links for other in others], np.int32)
    starts = np.cumsum([0, *map(len, links)])
    count, group = connected_components(csr_array((np.ones(len(targets)), targets, starts), (len(links),) * 2))
    return [np.flatnonzero(group == number) for number in range(count)]
