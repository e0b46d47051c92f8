"""Settle a corpus's classes, and how each dataset's codes map to them."""

from collections.abc import Sequence
from typing import NamedTuple

from pointrank.data.datasets.spec import CorpusSpec, DatasetSpec
from pointrank.data.labels.maps import ASPRS, LabelMap, PlainLabels, check_class_names, choose, name_key
from pointrank.errors import InputError


class Classes(NamedTuple):
    names: tuple[str, ...]
    codes: tuple[int, ...]
    """What a prediction writes for each."""
    maps: list[LabelMap]
    """For each dataset."""
    categories: dict[str, tuple[int, ...]]


def settle_classes(spec: CorpusSpec, wanted: Sequence[str] | None) -> Classes:
    """The classes are `wanted`, or else the collection's, or else those of the label maps."""
    names = tuple(wanted or spec.classes or _common_classes(spec))
    check_class_names(names, spec.name)
    maps = [_best_map(dataset, names) for dataset in spec.datasets]
    for dataset, label_map in zip(spec.datasets, maps, strict=True):
        if not (outside := label_map.outside(names)):
            continue
        if not wanted and not (label_map.name or dataset.published):
            choose(outside[0], names, f"The labels of {dataset.name} have a class that is not under classes:")
        if len(outside) == len(label_map.codes):
            raise InputError(
                f"The labels of {dataset.name} ({_some(outside)}) include none of the classes {_some(names)}. "
                f"Give a label map with those names, as in '{{{names[0]}: 1}}'."
            )
        spec.notes.append(f"{dataset.name}: not among the classes, so unlabelled: {_some(outside)}")

    positions = {name_key(name): position for position, name in enumerate(names)}
    categories = {
        category: tuple(positions[key] for key in map(name_key, parts) if key in positions)
        for category, parts in spec.categories.items()
    }
    if spec.scene == "shapes" and not categories:
        categories = {spec.name: tuple(range(len(names)))}
    return Classes(names, _written_codes(names, maps), maps, categories)


def labels_for_plain_files(spec: CorpusSpec, classes: Classes) -> PlainLabels:
    """The map for files that name none: that of the user's own data, or else that of the written codes."""
    own = [found for one, found in zip(spec.datasets, classes.maps, strict=True) if not one.published]
    if ASPRS in own:
        return ASPRS.plain()
    if fitting := [found for found in own if _written_codes(classes.names, [found]) == classes.codes]:
        return fitting[0].plain()
    return labels_of_codes(classes.names, classes.codes)


def labels_of_codes(names: Sequence[str], codes: Sequence[int]) -> PlainLabels:
    """The map that reads back what is written for these classes."""
    if dict(zip(map(name_key, names), codes, strict=True)).items() <= ASPRS.written_codes().items():
        return ASPRS.plain()
    return {name: [code] for name, code in zip(names, codes, strict=True)}


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:13]) + (", ..." if len(names) > 13 else "")


def _best_map(dataset: DatasetSpec, names: Sequence[str]) -> LabelMap:
    """The dataset's map with most of the classes and, of those, with fewest others."""
    return max(dataset.label_maps, key=lambda found: (len(found.codes) - len(found.outside(names)), -len(found.codes)))


def _common_classes(spec: CorpusSpec) -> list[str]:
    """Classes that every dataset has a map to, or else all the classes of the datasets' own maps."""
    offers = [[set(map(name_key, found.codes)) for found in dataset.label_maps] for dataset in spec.datasets]
    for candidate, keys in zip(spec.datasets[0].label_maps, offers[0], strict=True):
        if all(keys in offered for offered in offers):
            return list(candidate.codes)
    names: dict[str, str] = {}
    for dataset in spec.datasets:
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
