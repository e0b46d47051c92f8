"""Collection files, which name datasets with their splits and labels."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from pointrank.data.cache.sources import Source
from pointrank.data.datasets.corpus import SPLITS, Scene
from pointrank.data.datasets.finding import expand, name_within
from pointrank.data.datasets.folders import describe_path
from pointrank.data.datasets.layouts import LAYOUTS
from pointrank.data.datasets.layouts.layout import SPLIT_NAMES
from pointrank.data.datasets.spec import CorpusSpec, DatasetSpec
from pointrank.data.io.chunk import ReadSettings
from pointrank.data.labels.maps import check_class_names, choose, name_key, parse_labels
from pointrank.errors import InputError
from pointrank.textfiles import read_yaml

ADVICE = {  # by the kind of pydantic's error
    "model_type": "it must hold 'key: value' entries.",
    "dict_type": "give each one a name, as in {north: ...}.",
    "string_type": "give a word, a path, a glob, or a list of them.",
}


def _one_of(known: Any, what: str) -> BeforeValidator:
    return BeforeValidator(lambda name: choose(str(name), known, f"unknown {what}"))


def _distinct(named: dict[str, Any]) -> dict[str, Any]:
    if len(set(map(name_key, named))) < len(named):
        raise ValueError("two names differ only in letter case or spacing. Rename one.")
    return named


Patterns = Annotated[list[str], BeforeValidator(lambda value: value if isinstance(value, list) else [value])]
Names = Annotated[
    list[str], BeforeValidator(lambda value: re.split("[,;]", value) if isinstance(value, str) else value)
]
NamedPatterns = Annotated[dict[str, Patterns], AfterValidator(_distinct)]


class _Entries(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _as_typed(cls, given: Any) -> Any:
        """Keys in any spelling. A blank entry is as good as none."""
        if not isinstance(given, Mapping):
            return given
        keys = [choose(SPLIT_NAMES.get(name_key(str(key)), str(key)), cls.model_fields, "unknown key") for key in given]
        if repeated := [key for key in keys if keys.count(key) > 1]:
            raise ValueError(f"'{repeated[0]}' is given twice.")
        return {key: value for key, value in zip(keys, given.values(), strict=True) if value not in (None, "", [])}


class _Dataset(_Entries):
    train: Patterns = []
    val: Patterns = []
    test: Patterns = []
    folds: NamedPatterns = {}
    path: str | None = None
    layout: Annotated[str | None, _one_of(LAYOUTS, "layout")] = None
    use: Annotated[str | None, _one_of(SPLITS, "use")] = None
    without: Names = []
    labels: Any = None
    units: Annotated[str | None, AfterValidator(lambda units: ReadSettings.given(units, None).units)] = None
    columns: Names = []
    label_field: str | None = None
    sensor: str | None = None
    subsets: NamedPatterns = {}

    @model_validator(mode="after")
    def _has_files(self) -> Self:
        if bool(self.train or self.val or self.test or self.folds) == bool(self.path or self.layout):
            raise ValueError("give either its splits (train, val, test, folds) or the path of its folder.")
        if self.folds and self.test:
            raise ValueError("it has both folds and a test split. Each fold is tested in turn, so keep one of them.")
        return self


_DatasetOrPath = Annotated[_Dataset, BeforeValidator(lambda it: {"path": it} if isinstance(it, str | int) else it)]


class _Collection(_Entries):
    datasets: Annotated[dict[str, _DatasetOrPath], AfterValidator(_distinct)] = {}
    classes: Names = []
    scene: Annotated[Scene | None, _one_of(get_args(Scene), "scene")] = None
    name: str | None = None


def read_collection(path: Path, settings: Mapping[str, Any], base: Path | None = None) -> CorpusSpec:
    """`settings` are for the files whose dataset gives none. Paths are relative to `base`, or to the file's folder."""
    base = base or path.parent
    try:
        collection = _Collection.model_validate(read_yaml(path))
    except ValidationError as error:
        problem = error.errors()[0]
        where = ", ".join([str(path), *map(str, problem["loc"])]).replace(", datasets, ", ", dataset ", 1)
        advice = ADVICE.get(problem["type"], problem["msg"].removeprefix("Value error, "))
        raise InputError(f"{where}: {advice}") from None
    if not collection.datasets:
        raise InputError(f"{path} names no dataset. Give one, as in datasets: {{town: {{train: tiles/}}}}.")
    check_class_names(collection.classes, f"{path}, classes")
    parts = [
        _dataset(name, one, settings, base, f"{path}, dataset {name}") for name, one in collection.datasets.items()
    ]
    scenes = {part.scene for part in parts if not part.plain} | ({collection.scene} if collection.scene else set())
    if len(scenes) > 1:
        raise InputError(f"{path} mixes {' and '.join(sorted(scenes))} data. Give each its own collection.")
    if any(part.categories != parts[0].categories for part in parts):
        raise InputError(f"{path}: its datasets have different categories of shapes. Give each its own collection.")
    return CorpusSpec(
        name=collection.name or (base.name if path.stem == "collection" else path.stem),
        datasets=[part.datasets[0] for part in parts],
        scene=scenes.pop() if scenes else "aerial",
        classes=tuple(collection.classes),
        categories=parts[0].categories,
        default_fold=next((part.default_fold for part in parts if part.default_fold), None),
        notes=[note for part in parts for note in part.notes],
        details=[detail for part in parts for detail in part.details],
    )


def _dataset(name: str, entry: _Dataset, settings: Mapping[str, Any], base: Path, where: str) -> CorpusSpec:
    def sources(patterns: list[str], what: str) -> list[Source]:
        files = (file for pattern in patterns for file in expand(base, pattern, f"{where}, {what}", spec.notes))
        return [Source.of_file(name_within(base, file), file) for file in dict.fromkeys(files)]

    if entry.path or entry.layout:
        path = Path(os.path.abspath(base / os.path.expanduser((entry.path or ".").replace("\\", "/"))))
        if not os.path.exists(path):
            raise InputError(f"{where}: {path} does not exist. Paths are relative to the collection file.")
        spec = describe_path(path, entry.layout)
    else:
        spec = CorpusSpec(name, [DatasetSpec(name)], plain=True)
        spec.datasets[0].splits = {one: sources(getattr(entry, one), one) for one in SPLITS if getattr(entry, one)}
        spec.datasets[0].folds = {fold: sources(patterns, f"fold {fold}") for fold, patterns in entry.folds.items()}

    [dataset] = spec.datasets
    dataset.name, dataset.sensor = name, name_key(entry.sensor) if entry.sensor else dataset.sensor
    if entry.labels is not None:
        in_file = isinstance(entry.labels, str) and entry.labels.lower().endswith((".yaml", ".yml"))
        dataset.label_maps = (parse_labels(str(base / entry.labels) if in_file else entry.labels, f"{where}, labels"),)
    if entry.use:
        dataset.splits, dataset.folds = {entry.use: dataset.sources}, {}
    own = {"units": entry.units, "columns": tuple(" ".join(entry.columns).split()), "label_field": entry.label_field}
    dataset.read_with(**{**({} if dataset.published else settings), **{key: own[key] for key in own if own[key]}})

    subsets = {one: {found.path for found in sources(its, f"subset {one}")} for one, its in entry.subsets.items()}
    for subset, files in subsets.items():
        if files.isdisjoint(source.files[0].path for source in dataset.sources):
            raise InputError(f"{where}, subset {subset}: none of its files is in one of the dataset's splits.")
    unwanted = {name_key(subset): subset for subset in entry.without}
    unmet = dict(unwanted)

    def in_subsets(source: Source) -> Source | None:
        names = (*source.subsets, *(subset for subset, files in subsets.items() if source.files[0].path in files))
        for key in (left_out := unwanted.keys() & map(name_key, names)):
            unmet.pop(key, None)
        return None if left_out else source._replace(subsets=names)

    dataset.change_sources(in_subsets)
    spec.notes += [f"{name} has no subset {subset} to leave out" for subset in unmet.values()]
    return spec
