"""A run as plain data, whether it was trained here or imported."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

Columns = Mapping[str, NDArray[np.float64]]


@dataclass(frozen=True, eq=False)
class RunRecord:
    """`summary` and `history` hold summary.json and history.csv. `problem` says why the run cannot be ranked."""

    name: str
    params: Mapping[str, str]
    summary: Mapping[str, float] = field(default_factory=dict)
    history: Columns = field(default_factory=dict)
    id: str = ""
    started: int = 0  # milliseconds since 1970
    problem: str | None = None
    read_resources: Callable[[], Columns] = dict  # a row a second, so resources.csv is read only to be drawn

    def param(self, key: str) -> str:
        return self.params.get(key, "")

    @property
    def fold(self) -> str:
        return self.param("data.fold")


def under(prefix: str, values: Mapping) -> dict:
    """The entries whose keys start with `prefix`, by the rest of the key."""
    return {key.removeprefix(prefix): value for key, value in values.items() if key.startswith(prefix)}
