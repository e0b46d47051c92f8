"""From the `data` option to a corpus."""

import gc
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import numpy as np

from pointrank.data import synthetic
from pointrank.data.cache.block import NO_CODE
from pointrank.data.cache.cloud import Cloud
from pointrank.data.cache.entries import cached_blocks
from pointrank.data.datasets import notes
from pointrank.data.datasets.collection import read_collection
from pointrank.data.datasets.corpus import Corpus, Dataset
from pointrank.data.datasets.folders import plan_path
from pointrank.data.datasets.plan import Plan, Source
from pointrank.data.io.chunk import Reading
from pointrank.data.labels.classes import Classes, settle_classes
from pointrank.data.labels.maps import parse_labels
from pointrank.data.splits import assignment
from pointrank.errors import InputError
from pointrank.files import fingerprint

BUILT_IN_COLLECTIONS = {path.stem: path for path in (Path(__file__).parent / "collections").glob("*.yaml")}
SHAPES_PER_ENTRY = 1024
Labels = str | Mapping[str, Any] | None


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """ShapeNet makes half a million small objects, and looking for cycles among them would double the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_without_garbage_collection()
def load_corpus(
    data: str | os.PathLike[str],
    labels: Labels = None,
    fold: str | None = None,
    holdout: str | None = None,
    train_on: Sequence[str] = (),
    *,
    purpose: Literal["train", "evaluate", "prepare"] = "train",
    classes: Sequence[str] | None = None,
) -> Corpus:
    """Read `data` through the cache.

    To train, missing splits are carved from the training data. To evaluate, only test data is read, and that is all
    of a plain file or folder. To prepare is to train, except that there need be no training data.
    `classes` are a checkpoint's: labels are matched to them by name.
    """
    plan = _plan(os.fspath(data), labels)
    fold = assignment.apply_fold(plan, fold)
    settled = settle_classes(plan, classes)
    tests_only = purpose == "evaluate" and assignment.keep_test_sources(plan)
    datasets = _read(plan, settled)
    digest = fingerprint([plan.scene, settled.names, _contents(datasets)])
    plan.notes += notes.about_files(datasets, plan.scene)
    try:
        datasets = assignment.usable(datasets, plan, check_training=not tests_only)
        if purpose == "train" and not any("train" in dataset.splits for dataset in datasets):
            raise InputError(f"{data} has no training data. Give one of its datasets a train split.")
        datasets = assignment.complete(datasets, plan, holdout, train_on)
    except InputError as error:
        raise InputError("\n".join([str(error), *(note for note in plan.notes if "incomplete" in note)])) from None
    if purpose == "evaluate":
        datasets = [Dataset(d.name, {"test": d.splits["test"]}, d.sensor) for d in datasets if "test" in d.splits]
    plan.notes += notes.about_classes(datasets, settled)
    return Corpus(
        name=plan.name,
        scene=plan.scene,
        classes=settled.names,
        codes=settled.codes,
        datasets=tuple(datasets),
        categories=settled.categories,
        fold=fold,
        digest=digest,
        split_digest=fingerprint([_membership(datasets)]),
        notes=tuple(dict.fromkeys(plan.notes)),
    )


def list_folds(data: str | os.PathLike[str]) -> tuple[str, ...]:
    """The names of the data's folds, if it has any."""
    return _plan(os.fspath(data), None).folds


def cache_file(path: str | os.PathLike[str], folder: Path, attributes: tuple[str, ...] | None = None) -> Cloud:
    """One file, indexed into `folder`, with no labels. `attributes` names the only ones to keep."""
    path = Path(path).absolute()
    [(entry, block)] = cached_blocks([[Source.of_file(path.name, str(path), Reading(attributes=attributes))]], folder)
    if not block.size:
        raise InputError(f"{path} has no points.")
    return Cloud(path.name, str(path), block, entry, np.full(NO_CODE + 1, -1, np.int16), 0)


def _plan(data: str, labels: Labels) -> Plan:
    path = Path(os.path.abspath(os.path.expanduser(data)))
    shipped, _, downloads = data.partition(":")
    if data.lower() in synthetic.DEMOS:
        plan = _plan(str(synthetic.demo_path(data.lower())), labels)
        plan.name, plan.notes = data.lower(), []
        return plan
    if shipped in BUILT_IN_COLLECTIONS and not os.path.exists(path):
        if not os.path.isdir(downloads := os.path.expanduser(downloads)):
            raise InputError(f"--data {data}: name the folder that holds the downloads, as in {shipped}:~/datasets.")
        plan = read_collection(BUILT_IN_COLLECTIONS[shipped], Path(os.path.abspath(downloads)))
    elif not os.path.exists(path):
        raise InputError(
            f"--data: {path} does not exist. Give a file, a folder, or one of {', '.join(synthetic.DEMOS)}."
        )
    elif path.suffix.lower() in (".yaml", ".yml", ".json") and not path.is_dir():
        plan = read_collection(path)
    elif os.path.isfile(path / "collection.yaml") and not labels:
        plan = read_collection(path / "collection.yaml")
        plan.notes.append(f"{path / 'collection.yaml'} describes this folder")
    else:
        plan = plan_path(path)
        if labels:
            plan.datasets[0].label_maps = (parse_labels(labels, "--labels"),)
        return plan
    if labels:
        raise InputError("--labels is for a plain file or folder. In a collection, set each dataset's labels.")
    return plan


def _read(plan: Plan, classes: Classes) -> list[Dataset]:
    per_entry = SHAPES_PER_ENTRY if plan.scene == "shapes" else 1
    groups = [sources for dataset in plan.datasets for sources in dataset.splits.values()]
    blocks = iter(
        cached_blocks([group[at : at + per_entry] for group in groups for at in range(0, len(group), per_entry)])
    )

    def cloud(source: Source, table: np.ndarray) -> Cloud:
        entry, block = next(blocks)
        return Cloud(source.name, source.path, block, entry, table, len(classes.names), source.category, source.subsets)

    return [
        Dataset(
            dataset.name,
            {split: [cloud(source, table) for source in sources] for split, sources in dataset.splits.items()},
            dataset.sensor,
        )
        for dataset, table in zip(plan.datasets, classes.tables, strict=True)
    ]


def _contents(datasets: list[Dataset]) -> list[Any]:
    described = []
    for dataset in datasets:
        clouds = [cloud for clouds in dataset.splits.values() for cloud in clouds]
        codes = sorted({code for cloud in clouds for code in cloud.block.codes})
        labelling = [(code, int(cloud.class_of_code[code])) for cloud in clouds[:1] for code in codes]
        described.append((sorted(cloud.fingerprint + cloud.block.contents for cloud in clouds), labelling))
    return sorted(described)


def _membership(datasets: list[Dataset]) -> list[Any]:
    return sorted(
        sorted(
            f"{split} {cloud.fingerprint} {cloud.span}" for split, clouds in dataset.splits.items() for cloud in clouds
        )
        for dataset in datasets
    )
