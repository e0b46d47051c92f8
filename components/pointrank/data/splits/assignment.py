"""Decide which clouds are trained, validated and tested on."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from pointrank.data.cache.block import NO_CODE
from pointrank.data.cache.cloud import Cloud
from pointrank.data.datasets.corpus import SPLITS, Dataset
from pointrank.data.datasets.notes import listed
from pointrank.data.datasets.plan import Plan
from pointrank.data.labels.maps import choose, name_key
from pointrank.data.splits.splitting import carve
from pointrank.errors import InputError


class _Home(NamedTuple):
    """Where some points were first met."""

    dataset: str
    split: str
    cloud: Cloud


def apply_fold(plan: Plan, fold: str | None) -> str | None:
    """Make one fold the test split, and the others training data. Returns that fold's name."""
    if not plan.folds:
        if fold is not None:
            raise InputError(f"--fold {fold}: {plan.name} has no folds. Leave the option out.")
        return None
    if fold is None:
        fold = plan.default_fold if plan.default_fold in plan.folds else plan.folds[0]
        plan.notes.append(f"Testing on fold {fold}; --fold chooses from {', '.join(plan.folds)}")
    spellings = {spelling: name for name in plan.folds for spelling in (f"area {name}", f"area{name}", name_key(name))}
    fold = spellings.get(name_key(str(fold))) or choose(str(fold), plan.folds, f"--fold: {plan.name} has no fold")
    for dataset in plan.datasets:
        for name, sources in dataset.folds.items():
            dataset.splits.setdefault("test" if name == fold else "train", []).extend(sources)
    return fold


def keep_test_sources(plan: Plan) -> bool:
    """Leave only what an evaluation reads. False if the test split is a carved one, which needs the training data."""
    if not plan.plain and not any("test" in dataset.splits for dataset in plan.datasets):
        return False
    for dataset in plan.datasets:
        splits = SPLITS if plan.plain else ("test",)
        dataset.splits = {"test": [source for split in splits for source in dataset.splits.get(split, [])]}
    return True


def usable(datasets: list[Dataset], plan: Plan, check_training: bool) -> list[Dataset]:
    """Without the clouds that have no labelled point, or that repeat another."""
    result = []
    homes: dict[str, _Home] = {}
    for dataset in datasets:
        splits = {}
        for split in reversed(SPLITS):  # a repeated shape stays in the test split
            clouds = dataset.splits.get(split, [])
            labelled = _labelled(dataset.name, clouds, plan.notes)
            if check_training and split == "train" and clouds and not labelled:
                raise InputError(_no_labels(f"The training split of {dataset.name}", clouds))
            if distinct := _distinct(dataset.name, split, labelled, homes, plan):
                splits[split] = distinct
        if splits:
            result.append(replace(dataset, splits=dict(reversed(splits.items()))))
    if not result:
        everything = [cloud for dataset in datasets for clouds in dataset.splits.values() for cloud in clouds]
        raise InputError(_no_labels(plan.name, everything))
    return result


def _labelled(dataset: str, clouds: list[Cloud], notes: list[str]) -> list[Cloud]:
    found = {code for cloud in clouds for code in cloud.block.codes}
    mapped = {code for code in found if clouds[0].class_of_code[code] >= 0}
    if unlabelled := [cloud.name for cloud in clouds if mapped.isdisjoint(cloud.block.codes)]:
        notes.append(f"{dataset}: left out of training and scores, with no labelled point: {listed(unlabelled)}")
    return [cloud for cloud in clouds if not mapped.isdisjoint(cloud.block.codes)]


def _no_labels(what: str, clouds: list[Cloud]) -> str:
    files = listed([cloud.source for cloud in clouds])
    if not any(cloud.size for cloud in clouds):
        return f"{what} has no points: there are none in {files}."
    if codes := sorted({code for cloud in clouds for code in cloud.block.codes} - {NO_CODE}):
        return (
            f"{what} has no labelled points: the label map names none of the codes in {files}, "
            f"which are {listed([str(code) for code in codes], 20)}. If those are labels, map them with --labels "
            f"or in the collection, as in '{{ground: {codes[0]}}}'."
        )
    return f"{what} has no labelled points: no field named label, class or classification is filled in {files}."


def _distinct(dataset: str, split: str, clouds: list[Cloud], homes: dict[str, _Home], plan: Plan) -> list[Cloud]:
    """The clouds whose points are not yet in `homes`. ShapeNet repeats shapes, so there a repeat is no mistake."""
    kept: list[Cloud] = []
    repeated: list[Cloud] = []
    for cloud in clouds:
        home = homes.setdefault(cloud.fingerprint, _Home(dataset, split, cloud))
        if home.split != split and plan.scene != "shapes":
            copy = "" if home.cloud.source == cloud.source else f", where {home.cloud.source} has the same points"
            raise InputError(
                f"{cloud.source} is in two splits: {split} of {dataset}, and {home.split} of {home.dataset}{copy}. "
                "Take it out of one."
            )
        is_copy = home.cloud is not cloud and home.dataset == dataset and plan.scene != "shapes"
        (repeated if is_copy or home.split != split else kept).append(cloud)
    if repeated:
        names = listed([cloud.name for cloud in repeated])
        plan.notes.append(f"{dataset}: left out of {split}, as another file has the same points: {names}")
    return kept


def complete(datasets: list[Dataset], plan: Plan, holdout: str | None, train_on: Sequence[str]) -> list[Dataset]:
    """Carve what is missing, and apply `holdout` and `train_on`, neither of which changes the test data."""
    trained = [dataset.name for dataset in datasets if "train" in dataset.splits]
    holdout = choose(holdout, trained, "--holdout: there is no training dataset") if holdout else None
    chosen = {choose(name, trained, "--train-on: there is no training dataset") for name in train_on} or set(trained)
    if holdout and not chosen - {holdout}:
        raise InputError(f"--holdout {holdout} leaves nothing to train on. It needs another training dataset.")

    has_test = any("test" in dataset.splits for dataset in datasets)
    result = []
    for dataset in datasets:
        splits = dict(dataset.splits)
        missing = ["test"] * (not has_test) + ["val"] * ("val" not in splits and not holdout)
        if "train" in splits and missing:
            splits |= carve(splits["train"], plan.scene, missing)
            how = "areas" if any(cloud.span for cloud in splits["train"]) else "whole files"
            plan.notes.append(f"{dataset.name}: {' and '.join(reversed(missing))} carved from train, as {how}")
        if holdout:
            splits["val"] = splits.pop("train") + splits.get("val", []) if dataset.name == holdout else []
        if dataset.name not in chosen:
            splits.pop("train", None)
        if kept := {split: splits[split] for split in SPLITS if splits.get(split)}:
            result.append(replace(dataset, splits=kept))
    for split in ("val", "test") if trained else ():
        if not any(split in dataset.splits for dataset in result):
            raise InputError(f"{plan.name} has too little labelled data to set a {split} split aside. Add more.")
    return result
