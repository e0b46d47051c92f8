"""What a sweep tries: a search over ranges and choices, or a grid of cells, as a YAML file describes them."""

import itertools
import math
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pointrank.config import TrainOptions
from pointrank.data.labels.maps import choose
from pointrank.errors import InputError
from pointrank.limits import MAX_POINTS_PER_SAMPLE
from pointrank.reporting.sweep_record import OBJECTIVES, Setting, Value
from pointrank.textfiles import read_yaml

MAX_CELLS = 10_000
KEYS = ("search", "grid", "reference", "min_points", "max_points", "objectives", "prune")
LIST_OPTIONS = ("features", "train_on")
FIXED_OPTIONS = {
    **dict.fromkeys(("data", "labels", "fold", "holdout"), "it decides the validation data, which trials must share"),
    **dict.fromkeys(("experiment", "out", "device", "resume"), "it is no setting of the model or its training"),
}
DECIMAL_HINT = "Write decimals with a point, as in 0.5."


@dataclass(frozen=True)
class Range:
    """Integers where both ends are, else real numbers."""

    low: float
    high: float
    log: bool = False


Dimension = Range | tuple[Value, ...]


@dataclass(frozen=True)
class Space:
    """Either `search` or `cells` is filled."""

    name: str
    search: dict[str, Dimension] = field(default_factory=dict)
    cells: tuple[Setting, ...] = ()
    reference: Setting | None = None
    """The naive setting, which runs first."""
    start: Setting | None = None
    """Where a search begins."""
    min_points: int = 1
    max_points: int = MAX_POINTS_PER_SAMPLE
    objectives: tuple[str, ...] = ("accuracy",)
    prune: bool = False

    @property
    def options(self) -> list[str]:
        """The train options that it sets, the reference aside."""
        return list(dict.fromkeys(itertools.chain(self.search, *self.cells)))


def read_space(path: Path) -> Space:
    document = read_yaml(path)
    try:
        return _space(path.stem, document)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _space(name: str, document: Any) -> Space:
    given = {key: value for key, value in _mapping(document, KEYS, "the file").items() if value is not None}
    if ("search" in given) == ("grid" in given):
        raise InputError("give either `search:` or `grid:`, with the train options indented below it.")
    objectives = _objectives(given.get("objectives", "accuracy"))
    prunable = "search" in given and len(objectives) == 1
    prune = given.get("prune", prunable)
    if not isinstance(prune, bool) or prune > prunable:
        raise InputError("prune is true or false, and true only in a search whose one objective is accuracy.")
    limits: dict[str, Any] = {key: _value("points", given[key], key) for key in given if key.endswith("_points")}
    if limits.get("min_points", 1) > limits.get("max_points", MAX_POINTS_PER_SAMPLE):
        raise InputError("min_points is above max_points. Swap them.")
    if "min_points" in given and "grid" in given:
        raise InputError("min_points applies to a search only. Leave it out of a grid.")
    return Space(
        name,
        search=_dimensions(given["search"], "search") if "search" in given else {},
        cells=_cells(given["grid"]) if "grid" in given else (),
        reference=_reference(given["reference"]) if "reference" in given else None,
        objectives=objectives,
        prune=prune,
        **limits,
    )


def _mapping(value: Any, known: Collection[str], where: str) -> dict[str, Any]:
    """`value` with its keys as `known` spells them, whatever their case and whether they use - or _."""
    if not isinstance(value, dict) or not value:
        raise InputError(f"{where} must hold `name: value` lines, with a space after each colon.")
    tidy = {}
    for key, item in value.items():
        if isinstance(key, int):  # what a decimal comma leaves of {low: 0,5}
            raise InputError(f"{where} has the stray number {key}. {DECIMAL_HINT}")
        name = choose(str(key), known, f"{where} has the unknown key")
        if name in tidy:
            raise InputError(f"{where} gives {name} twice. Remove one.")
        tidy[name] = item
    return tidy


def _dimensions(block: Any, where: str) -> dict[str, Dimension]:
    dimensions: dict[str, Dimension] = {}
    for name, given in _mapping(block, TrainOptions.model_fields, where).items():
        if name in FIXED_OPTIONS:
            raise InputError(f"{name} cannot be in a space: {FIXED_OPTIONS[name]}. Give it on the command line.")
        dimensions[name] = _range(name, given) if isinstance(given, dict) else _choices(name, given)
    return dimensions


def _range(name: str, given: dict[Any, Any]) -> Range:
    ends = _mapping(given, ("low", "high", "log"), f"the range of {name}")
    if "low" not in ends or "high" not in ends or not isinstance(log := ends.get("log", False), bool):
        raise InputError(f"write the range of {name} as {{low: 1, high: 10}}, with log: true if you want that scale.")
    low, high = _value(name, ends["low"]), _value(name, ends["high"])
    if isinstance(low, str) or isinstance(high, str):
        raise InputError(f"{name} is not a number, so it has no range. List its values, as in [{low}, {high}].")
    if low >= high or (log and low <= 0):
        raise InputError(f"the range of {name} needs low below high, and low above 0 on a log scale.")
    return Range(low, high, log)


def _choices(name: str, given: Any) -> tuple[Value, ...]:
    items = given if isinstance(given, list) else [given]
    if not 1 <= len(items) <= MAX_CELLS:
        raise InputError(f"{name} lists {len(items):,} values; give 1 to {MAX_CELLS:,}.")
    values = tuple(_value(name, item) for item in items)
    if len(set(values)) < len(values):
        raise InputError(f"{name} lists a value twice. Remove one. {_hint(name)}".strip())
    return values


def _value(name: str, given: Any, shown: str | None = None) -> Value:
    """A value of the option `name`, as the option itself reads it."""
    if name in LIST_OPTIONS and str(given).strip().lower() in ("none", ""):
        return ""
    if given is None or given == "" or isinstance(given, bool):
        raise InputError(f"{shown or name} has an empty or true/false value. Give it one that train takes.")
    try:
        value = getattr(TrainOptions.parse({name: given}), name)
    except InputError as error:
        raise InputError(f"{shown or name} has a value that train refuses: {error} {_hint(name)}".strip()) from None
    return plain(value)


def plain(value: Any) -> Value:
    """An option's value as a setting holds it: a list becomes comma-separated text."""
    return ",".join(sorted(value)) if isinstance(value, tuple) else value


def _hint(name: str) -> str:
    return f"{DECIMAL_HINT} A list is written [1, 2]." if name in ("radius", "density", "rate") else ""


def _cells(grid: Any) -> tuple[Setting, ...]:
    """Every combination within a block, block after block."""
    cells: list[Setting] = []
    for block in grid if isinstance(grid, list) and grid else [grid]:
        dimensions = _dimensions(block, "grid")
        choices = {name: values for name, values in dimensions.items() if not isinstance(values, Range)}
        if ranges := [name for name in dimensions if name not in choices]:
            raise InputError(f"a grid needs a list of values for {ranges[0]}. Ranges belong under `search:`.")
        if len(cells) + math.prod(map(len, choices.values())) > MAX_CELLS:
            raise InputError(f"the grid has over {MAX_CELLS:,} cells. List fewer values, or use `search:`.")
        cells += [dict(zip(choices, values, strict=True)) for values in itertools.product(*choices.values())]
    return tuple(cells)


def _reference(given: Any) -> Setting:
    dimensions = _dimensions(given, "reference")
    setting = {name: only[0] for name, only in dimensions.items() if isinstance(only, tuple) and len(only) == 1}
    if len(setting) < len(dimensions):
        raise InputError("reference is one setting, as in {sampler: knn}. Give each option a single value.")
    return setting


def _objectives(given: Any) -> tuple[str, ...]:
    names = {str(name).strip().lower() for name in (given if isinstance(given, list) else str(given).split(","))}
    if "accuracy" not in names or not names <= set(OBJECTIVES):
        raise InputError("objectives lists accuracy, and may add time and memory, as in [accuracy, time].")
    return tuple(name for name in OBJECTIVES if name in names)
