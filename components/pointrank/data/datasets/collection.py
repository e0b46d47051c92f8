"""Collection files, which name datasets with their splits and labels."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, cast, get_args

from pointrank.data.datasets.corpus import SPLITS, Scene
from pointrank.data.datasets.finding import expand, name_within
from pointrank.data.datasets.folders import plan_path
from pointrank.data.datasets.layouts import LAYOUTS
from pointrank.data.datasets.layouts.layout import SPLIT_NAMES
from pointrank.data.datasets.plan import DatasetPlan, Plan, Source
from pointrank.data.io.chunk import Reading
from pointrank.data.io.units import Units
from pointrank.data.labels.maps import ASPRS, check_class_names, choose, name_key, parse_labels
from pointrank.errors import InputError
from pointrank.textfiles import read_yaml

COLLECTION_KEYS = ("datasets", "classes", "scene", "name")
DATASET_KEYS = (
    *(*SPLITS, "folds", "path", "layout", "use", "without"),  # which files
    *("labels", "units", "columns", "label_field"),  # how they are read
    *("sensor", "subsets"),  # how scores are grouped
)


def read_collection(path: Path, base: Path | None = None) -> Plan:
    """Paths in the file are relative to `base`, which is the file's own folder by default."""
    base = base or path.parent
    entries = _keyed(read_yaml(path), COLLECTION_KEYS, str(path))
    datasets = _named(entries.get("datasets"), f"{path}, datasets", "datasets: {town: {train: tiles/}}")
    parts = [_dataset(name, entry, base, f"{path}, dataset {name}") for name, entry in datasets.items()]

    name = str(entries.get("name", base.name if path.stem == "collection" else path.stem))
    plan = Plan(name, [part.datasets[0] for part in parts], notes=[note for part in parts for note in part.notes])
    scenes = {part.scene for part in parts if not part.plain}
    if "scene" in entries:
        scenes.add(cast(Scene, choose(str(entries["scene"]), get_args(Scene), f"{path}: unknown scene")))
    if len(scenes) > 1:
        raise InputError(f"{path} mixes {' and '.join(sorted(scenes))} data. Give each its own collection.")
    plan.scene = scenes.pop() if scenes else "aerial"
    plan.categories = parts[0].categories
    if any(part.categories != plan.categories for part in parts):
        raise InputError(f"{path}: its datasets have different categories of shapes. Give each its own collection.")
    plan.default_fold = next((part.default_fold for part in parts if part.default_fold), None)
    if "classes" in entries:
        plan.classes = tuple(_names(entries["classes"], f"{path}, classes"))
        check_class_names(plan.classes, f"{path}, classes")
    return plan


def _dataset(name: str, entry: Any, base: Path, where: str) -> Plan:
    entries = _keyed({"path": entry} if isinstance(entry, str | int) else entry, DATASET_KEYS, where)
    lists_files = bool(entries.keys() & {*SPLITS, "folds"})
    if lists_files == bool(entries.keys() & {"path", "layout"}):
        raise InputError(f"{where}: give either its splits (train, val, test, folds) or the path of its folder.")
    plan = _listed(entries, base, where) if lists_files else _folder(entries, base, where)
    dataset = plan.datasets[0]
    dataset.name = name
    if "labels" in entries:
        labels = entries["labels"]
        in_file = isinstance(labels, str) and labels.lower().endswith((".yaml", ".yml"))
        dataset.label_maps = (parse_labels(str(base / labels) if in_file else labels, f"{where}, labels"),)
    if "sensor" in entries:
        dataset.sensor = name_key(str(entries["sensor"]))
    if "use" in entries:
        split = choose(str(entries["use"]), SPLITS, f"{where}: unknown use")
        groups = [*dataset.splits.values(), *dataset.folds.values()]
        dataset.splits, dataset.folds = {split: [source for sources in groups for source in sources]}, {}

    _amend(dataset, entries, base, where, plan.notes)
    return plan


def _amend(dataset: DatasetPlan, entries: dict[str, Any], base: Path, where: str, notes: list[str]) -> None:
    """Apply the keys that concern each source: how it is read, its subsets, and whether it is left out."""
    groups = [*dataset.splits.values(), *dataset.folds.values()]
    if overrides := _reading_overrides(entries, where):
        for sources in groups:
            sources[:] = [source._replace(reading=source.reading._replace(**overrides)) for source in sources]
    for subset, patterns in _named(entries.get("subsets", {}), f"{where}, subsets", None).items():
        files = set(_files(patterns, base, f"{where}, subset {subset}", notes))
        members = [(sources, at) for sources in groups for at, one in enumerate(sources) if one.parts[0].path in files]
        if not members:
            raise InputError(f"{where}, subset {subset}: none of its files is in one of the dataset's splits.")
        for sources, at in members:
            sources[at] = sources[at]._replace(subsets=(*sources[at].subsets, subset))
    for subset in _names(entries.get("without", []), f"{where}, without"):
        before = sum(map(len, groups))
        for sources in groups:
            sources[:] = [source for source in sources if name_key(subset) not in map(name_key, source.subsets)]
        if sum(map(len, groups)) == before:
            notes.append(f"{dataset.name} has no subset {subset} to leave out")


def _listed(entries: dict[str, Any], base: Path, where: str) -> Plan:
    def sources(patterns: Any, what: str) -> list[Source]:
        files = _files(patterns, base, f"{where}, {what}", plan.notes)
        return [Source.of_file(name_within(base, file), file, Reading()) for file in files]

    plan = Plan("", [dataset := DatasetPlan("", (ASPRS,))], plain=True)
    dataset.splits = {split: sources(entries[split], split) for split in SPLITS if split in entries}
    folds = _named(entries.get("folds", {}), f"{where}, folds", None)
    dataset.folds = {fold: sources(patterns, f"fold {fold}") for fold, patterns in folds.items()}
    if dataset.folds and "test" in dataset.splits:
        raise InputError(f"{where} has both folds and a test split. Each fold is tested in turn, so keep one of them.")
    return plan


def _folder(entries: dict[str, Any], base: Path, where: str) -> Plan:
    path = Path(os.path.abspath(base / os.path.expanduser(str(entries.get("path", ".")).replace("\\", "/"))))
    if not os.path.exists(path):
        raise InputError(f"{where}: {path} does not exist. Paths are relative to the collection file.")
    layout = choose(str(entries["layout"]), LAYOUTS, f"{where}: unknown layout") if "layout" in entries else None
    return plan_path(path, layout)


def _reading_overrides(entries: dict[str, Any], where: str) -> dict[str, Any]:
    overrides: dict[str, Any] = {key: str(entries[key]) for key in ("units", "label_field") if key in entries}
    if "units" in overrides:
        try:
            Units.parse(overrides["units"], "given")
        except InputError as error:
            raise InputError(f"{where}: {error}") from None
    if "columns" in entries:
        overrides["columns"] = tuple(" ".join(_names(entries["columns"], f"{where}, columns")).split())
    return overrides


def _files(patterns: Any, base: Path, where: str, notes: list[str]) -> list[str]:
    patterns = patterns if isinstance(patterns, list) else [patterns]
    if not patterns or not all(isinstance(pattern, str | int) for pattern in patterns):
        raise InputError(f"{where}: give a path, a glob, or a list of them.")
    return list(dict.fromkeys(file for pattern in patterns for file in expand(base, str(pattern), where, notes)))


def _keyed(value: Any, known: Iterable[str], where: str) -> dict[str, Any]:
    """A mapping with its keys spelt as in `known`, and without its blank entries."""
    if not isinstance(value, Mapping):
        raise InputError(f"{where} must hold 'key: value' entries, with the keys {', '.join(known)}.")
    entries: dict[str, Any] = {}
    for key, item in value.items():
        name = choose(SPLIT_NAMES.get(name_key(str(key)), str(key)), known, f"{where}: unknown key")
        if name in entries:
            raise InputError(f"{where}: '{name}' is given twice.")
        entries[name] = item
    return {name: item for name, item in entries.items() if item not in (None, "", [])}


def _named(value: Any, where: str, example: str | None) -> dict[str, Any]:
    """A mapping from the user's own names. With an `example` to show, it may not be empty."""
    if not isinstance(value, Mapping) or (example and not value):
        raise InputError(f"{where} must give each one a name, as in {example or '{north: tiles/n_*.laz}'}.")
    if len({name_key(str(name)) for name in value}) < len(value):
        raise InputError(f"{where}: two names differ only in letter case or spacing. Rename one.")
    return {str(name).strip(): item for name, item in value.items()}


def _names(value: Any, where: str) -> list[str]:
    items = re.split("[,;]", value) if isinstance(value, str) else value
    if not isinstance(items, list) or any(isinstance(item, list | dict) for item in items):
        raise InputError(f"{where} must be a list of names, as in [ground, building].")
    return [str(item).strip() for item in items]
