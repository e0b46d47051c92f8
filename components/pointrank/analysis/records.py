"""A run as plain data, whether it was trained here or imported."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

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
    artifact: Callable[[str], bytes | None] = lambda name: None  # large ones are read only to be drawn

    def param(self, key: str) -> str:
        return self.params.get(key, "")

    @property
    def fold(self) -> str:
        return self.param("data.fold")

    @property
    def imported(self) -> bool:
        return "import.source" in self.params

    @property
    def hardware(self) -> str:
        """All that must be the same for times and memory to be compared."""
        parts = {"name": "{}", "kernels": "kernels {}", "memory_source": "memory from {}"}
        return ", ".join(form.format(value) for key, form in parts.items() if (value := self.param(f"hardware.{key}")))

    def on_validation(self) -> "RunRecord":
        """The run with its validation scores in the place of its test scores."""
        return replace(self, summary=_val_as_test(self.summary), history=_val_as_test(self.history))


def under(prefix: str, values: Mapping) -> dict:
    """The entries whose keys start with `prefix`, by the rest of the key."""
    return {key.removeprefix(prefix): value for key, value in values.items() if key.startswith(prefix)}


def _val_as_test(values: Mapping) -> dict:
    others = {key: value for key, value in values.items() if not key.startswith("test/")}
    return others | {f"test/{key}": value for key, value in under("val/", values).items()}
