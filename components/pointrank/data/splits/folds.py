"""Folds: those that the data names, and spatial ones for data that has none."""

import re

from pointrank.data.datasets.spec import CorpusSpec
from pointrank.data.labels.maps import choose, name_key
from pointrank.data.splits.choice import SpatialFold
from pointrank.errors import InputError
from pointrank.limits import MAX_SPATIAL_FOLDS


def fold_names(spec: CorpusSpec, wanted: str | None) -> tuple[str, ...]:
    """The data's own folds, or those that `wanted` asks for, as in k5."""
    match = re.fullmatch(r"k\s*(\d{1,9})", name_key(wanted or ""))
    if not match or match[0] in map(name_key, spec.folds):
        return spec.folds
    if spec.folds:
        raise InputError(
            f"--folds {wanted}: {spec.name} has its own folds. Give all, or some of {', '.join(spec.folds)}."
        )
    total = _spatial_fold(1, int(match[1]), f"--folds {wanted}").total
    return tuple(str(SpatialFold(number, total)) for number in range(1, total + 1))


def apply_fold(spec: CorpusSpec, fold: str | None) -> str | SpatialFold | None:
    """Make one of the data's folds the test split, and the others training data. A spatial fold is cut later."""
    if not spec.folds:
        return None if fold is None else _apply_spatial_fold(spec, str(fold))
    if fold is None:
        fold = spec.default_fold if spec.default_fold in spec.folds else spec.folds[0]
        spec.notes.append(f"Testing on fold {fold}; --fold chooses from {', '.join(spec.folds)}")
    spellings = {spelling: name for name in spec.folds for spelling in (f"area {name}", f"area{name}", name_key(name))}
    fold = spellings.get(name_key(str(fold))) or choose(str(fold), spec.folds, f"--fold: {spec.name} has no fold")
    for dataset in spec.datasets:
        for name, sources in dataset.folds.items():
            dataset.splits.setdefault("test" if name == fold else "train", []).extend(sources)
    return fold


def _apply_spatial_fold(spec: CorpusSpec, name: str) -> SpatialFold:
    if not (match := re.fullmatch(r"(\d{1,9})\s*(?:of|/)\s*(\d{1,9})", name_key(name))):
        raise InputError(
            f"--fold {name}: {spec.name} has no folds. Leave the option out, or name a spatial fold, as in 2of5."
        )
    if any("test" in dataset.splits for dataset in spec.datasets):
        spec.notes.append("Spatial folds are cut from the training data, so the data's own test split is not used")
    return _spatial_fold(int(match[1]), int(match[2]), f"--fold {name}")


def _spatial_fold(number: int, total: int, where: str) -> SpatialFold:
    if not (2 <= total <= MAX_SPATIAL_FOLDS and 1 <= number <= total):
        raise InputError(f"{where}: there can be 2 to {MAX_SPATIAL_FOLDS} spatial folds, which are numbered from 1.")
    return SpatialFold(number, total)
