"""What a sweep tries: a search over ranges and choices, or a grid of cells, as a YAML file describes them."""

import itertools
import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, Field, StrictBool, ValidationError, model_validator

from pointrank.config import TrainOptions
from pointrank.config.base import AnyCase, CommaList
from pointrank.config.experiments import FIXED_OPTIONS
from pointrank.config.files import named
from pointrank.errors import InputError
from pointrank.limits import MAX_POINTS_PER_SAMPLE
from pointrank.reporting.sweep_record import OBJECTIVES, Setting, Value
from pointrank.textfiles import parse_yaml, read_yaml
from pointrank.workflows.jobs import MAPPING_OPTIONS

MAX_CELLS = 10_000
LIST_OPTIONS = ("features", "train_on")
AXES = (*TrainOptions.model_fields, *(f"{name}." for name in MAPPING_OPTIONS))
DECIMAL_HINT = " Write decimals with a point, as in 0.5. A list is written [1, 2]."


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
        """The axes that it sets, the reference aside."""
        return list(dict.fromkeys(itertools.chain(self.search, *self.cells)))

    @property
    def listed(self) -> list[Setting]:
        """The reference and the cells, each once."""
        listed = [*([] if self.reference is None else [self.reference]), *self.cells]
        return list({frozenset(setting.items()): setting for setting in listed}.values())

    @property
    def seeds(self) -> Sequence[Value]:
        """The seeds on which a search tries each setting."""
        seeds = self.search.get("seed", ())
        return range(int(seeds.low), int(seeds.high) + 1) if isinstance(seeds, Range) else seeds


def _dimensions(block: Any) -> dict[str, Dimension]:
    dimensions: dict[str, Dimension] = {}
    for name, given in named(block or None, AXES, "it").items():
        if name in FIXED_OPTIONS:
            raise InputError(f"{name} cannot be in a space: {FIXED_OPTIONS[name]}. Give it on the command line.")
        if name in MAPPING_OPTIONS and isinstance(given, dict):
            dimensions |= _dimensions({f"{name}.{key}": value for key, value in given.items()})
        else:
            dimensions[name] = _range(name, given) if isinstance(given, dict) else _choices(name, given)
    return dimensions


def _range(name: str, given: dict[Any, Any]) -> Range:
    ends = named(given, ("low", "high", "log"), f"the range of {name}")
    if "low" not in ends or "high" not in ends or not isinstance(log := ends.get("log", False), bool):
        raise InputError(f"write the range of {name} as {{low: 1, high: 10}}, with log: true if you want that scale.")
    low, high = _value(name, ends["low"]), _value(name, ends["high"])
    if isinstance(low, str | bool) or isinstance(high, str | bool):
        raise InputError(f"{name} is not a number, so it has no range. List its values, as in [{low}, {high}].")
    if not -math.inf < low < high < math.inf or (log and low <= 0):
        raise InputError(f"the range of {name} needs low below high, and low above 0 on a log scale.")
    whole = isinstance(low, int) and isinstance(high, int) and not name.startswith("augment.")
    return Range(low, high, log) if whole else Range(float(low), float(high), log)


def _choices(name: str, given: Any) -> tuple[Value, ...]:
    items = given if isinstance(given, list) else [given]
    if not 1 <= len(items) <= MAX_CELLS:
        raise InputError(f"{name} lists {len(items):,} values; give 1 to {MAX_CELLS:,}.")
    values = tuple(_value(name, item) for item in items)
    if len(set(values)) < len(values):
        raise InputError(f"{name} lists a value twice. Remove one.{_hint(name)}")
    return values


def _value(name: str, given: Any) -> Value:
    """A value on the axis `name`, as the option itself reads it. The network judges its own arguments later."""
    if "." in name:
        return given if isinstance(given, int | float | str) else json.dumps(given)
    if name in LIST_OPTIONS and str(given).strip().lower() in ("none", ""):
        return ""
    if given is None or given == "" or isinstance(given, bool):
        raise InputError(f"{name} has an empty or true/false value. Give it one that train takes.")
    try:
        return plain(getattr(TrainOptions.parse({name: given}), name))
    except InputError as error:
        raise InputError(f"{name} has a value that train refuses: {error}{_hint(name)}") from None


def _hint(name: str) -> str:
    return DECIMAL_HINT if name in ("radius", "density", "rate", "weight_decay", "smoothing", "clip") else ""


def _cells(grid: Any) -> tuple[Setting, ...]:
    """Every combination within a block, block after block."""
    cells: list[Setting] = []
    for block in grid if isinstance(grid, list) and grid else [grid]:
        dimensions = _dimensions(block)
        choices = {name: values for name, values in dimensions.items() if not isinstance(values, Range)}
        if ranges := [name for name in dimensions if name not in choices]:
            raise InputError(f"give a list of values for {ranges[0]}. Ranges belong under `search:`.")
        if len(cells) + math.prod(map(len, choices.values())) > MAX_CELLS:
            raise InputError(f"it has over {MAX_CELLS:,} cells. List fewer values, or use `search:`.")
        cells += [dict(zip(choices, values, strict=True)) for values in itertools.product(*choices.values())]
    return tuple(cells)


def _reference(given: Any) -> Setting:
    setting, *others = _cells(given)
    if others:
        raise InputError("it is one setting, as in {sampler: knn}. Give each option a single value.")
    return setting


_Points = Annotated[int, Field(ge=1, le=MAX_POINTS_PER_SAMPLE)]


class _SpaceFile(BaseModel):
    search: Annotated[Any, BeforeValidator(_dimensions)] = {}
    grid: Annotated[Any, BeforeValidator(_cells)] = ()
    reference: Annotated[Any, BeforeValidator(_reference)] = None
    min_points: _Points = 1
    max_points: _Points = MAX_POINTS_PER_SAMPLE
    objectives: Annotated[tuple[Annotated[Literal["accuracy", "time", "memory"], AnyCase], ...], *CommaList] = (
        "accuracy",
    )
    prune: StrictBool | None = None

    @model_validator(mode="after")
    def _agree(self) -> Self:
        prunable = bool(self.search) and len(self.objectives) == 1
        if bool(self.search) == bool(self.grid):
            raise ValueError("give either `search:` or `grid:`, with the train options indented below it.")
        if "accuracy" not in self.objectives:
            raise ValueError("objectives lists accuracy, and may add time and memory, as in [accuracy, time].")
        if self.prune and not prunable:
            raise ValueError("prune is true only in a search whose one objective is accuracy.")
        if self.min_points > self.max_points:
            raise ValueError("min_points is above max_points. Swap them.")
        if self.grid and "min_points" in self.model_fields_set:
            raise ValueError("min_points applies to a search only. Leave it out of a grid.")
        self.prune = prunable and self.prune is not False
        return self


def read_space(path: Path) -> Space:
    return parse_space(read_yaml(path), path.stem, str(path))


def parse_space(document: Any, name: str, where: str) -> Space:
    values = named(document, _SpaceFile.model_fields, where)
    try:
        file = _SpaceFile.model_validate({key: value for key, value in values.items() if value is not None})
    except ValidationError as error:
        problem = error.errors()[0]
        parts = (where, *problem["loc"][:1], problem["msg"].removeprefix("Value error, "))
        raise InputError(": ".join(map(str, parts))) from None
    objectives = tuple(name for name in OBJECTIVES if name in file.objectives)
    limits = file.min_points, file.max_points
    return Space(name, file.search, file.grid, file.reference, None, *limits, objectives, bool(file.prune))


def plain(value: Any) -> Value:
    """An option's value as a setting holds it: a list becomes comma-separated text, and a mapping JSON."""
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False)
    return ",".join(sorted(value)) if isinstance(value, tuple) else value


def axes(options: dict[str, Any]) -> Setting:
    """Train options as a setting, in which a mapping's entries also have axes of their own."""
    mappings = {name: options[name] for name in MAPPING_OPTIONS if isinstance(options.get(name), dict)}
    entries = {f"{name}.{key}": value for name, mapping in mappings.items() for key, value in mapping.items()}
    return {name: plain(value) for name, value in options.items()} | {
        name: _value(name, value) for name, value in entries.items()
    }


def with_setting(options: dict[str, Any], setting: Setting) -> dict[str, Any]:
    """Train options under a setting. A dotted axis sets one entry of its mapping."""
    values = options | {name: value for name, value in setting.items() if "." not in name}
    for axis, value in setting.items():
        name, _, key = axis.partition(".")
        if key:
            if not isinstance(mapping := getattr(TrainOptions.parse({name: values.get(name, "")}), name) or {}, dict):
                raise InputError(f"{axis} cannot be searched, since {name} is {mapping}.")
            is_json = isinstance(value, str) and (value.startswith(("[", "{")) or value == "null")
            values[name] = mapping | {key: parse_yaml(str(value), axis) if is_json else value}
    return values
