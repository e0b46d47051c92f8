"""Settle a corpus's classes, and how each dataset's codes map to them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pointrank.data.datasets.plan import DatasetPlan, Plan
from pointrank.data.labels.maps import LabelMap, check_class_names, choose, name_key
from pointrank.errors import InputError


class Classes(NamedTuple):
    names: tuple[str, ...]
    codes: tuple[int, ...]
    """What a prediction writes for each."""
    tables: list[np.ndarray]
    """For each dataset, the class of each code."""
    categories: dict[str, tuple[int, ...]]


def settle_classes(plan: Plan, wanted: Sequence[str] | None) -> Classes:
    """The classes are `wanted`, or else the collection's, or else those of the label maps."""
    names = tuple(wanted or plan.classes or _common_classes(plan))
    check_class_names(names, plan.name)
    maps = [_best_map(dataset, names) for dataset in plan.datasets]
    for dataset, label_map in zip(plan.datasets, maps, strict=True):
        if not (outside := label_map.outside(names)):
            continue
        if not wanted and not label_map.built_in:
            choose(outside[0], names, f"The labels of {dataset.name} have a class that is not under classes:")
        if len(outside) == len(label_map.codes):
            raise InputError(
                f"The labels of {dataset.name} ({_some(outside)}) include none of the classes {_some(names)}. "
                f"Give a label map with those names, as in '{{{names[0]}: 1}}'."
            )
        plan.notes.append(f"{dataset.name}: not among the classes, so unlabelled: {_some(outside)}")

    positions = {name_key(name): position for position, name in enumerate(names)}
    categories = {
        category: tuple(positions[key] for key in map(name_key, parts) if key in positions)
        for category, parts in plan.categories.items()
    }
    if plan.scene == "shapes" and not categories:
        categories = {plan.name: tuple(range(len(names)))}
    return Classes(names, _written_codes(names, maps), [label_map.table(names) for label_map in maps], categories)


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:13]) + (", ..." if len(names) > 13 else "")


def _best_map(dataset: DatasetPlan, names: Sequence[str]) -> LabelMap:
    """The dataset's map with most of the classes and, of those, with fewest others."""
    return max(dataset.label_maps, key=lambda found: (len(found.codes) - len(found.outside(names)), -len(found.codes)))


def _common_classes(plan: Plan) -> list[str]:
    """Classes that every dataset has a map to, or else all the classes of the datasets' own maps."""
    offers = [[set(map(name_key, found.codes)) for found in dataset.label_maps] for dataset in plan.datasets]
    for candidate, keys in zip(plan.datasets[0].label_maps, offers[0], strict=True):
        if all(keys in offered for offered in offers):
            return list(candidate.codes)
    names: dict[str, str] = {}
    for dataset in plan.datasets:
        for name in dataset.label_maps[0].codes:
            names.setdefault(name_key(name), name)
    return list(names.values())


def _written_codes(names: Sequence[str], maps: list[LabelMap]) -> tuple[int, ...]:
    """Each class's code in the first map that has it. A class whose code is taken gets the next free one."""
    known = {key: code for label_map in reversed(maps) for key, code in label_map.written_codes().items()}
    codes: list[int] = []
    for name in names:
        code = known.get(name_key(name))
        codes.append(max([*known.values(), *codes]) + 1 if code is None or code in codes else code)
    return tuple(codes)
