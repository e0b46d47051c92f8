"""Scores over every original labelled point of a split."""

from collections.abc import Callable
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pointrank.console import progress
from pointrank.data import Cloud, Corpus, Points
from pointrank.files import atomic
from pointrank.inference.classifier import Classifier
from pointrank.inference.metrics import Metrics
from pointrank.inference.predictor import Prediction
from pointrank.sampling.blocks import cut_into_blocks, fixed_windows
from pointrank.sampling.terrain import with_terrain
from pointrank.workers import ALONE, Workers

PICTURE_POINTS = 100_000
PICTURED_AREA_POINTS = 200_000

Observer = Callable[[str, Cloud, Points, Prediction], None]


class Scored(NamedTuple):
    metrics: Metrics
    picture: dict[str, Any]
    """Coordinates, truth and prediction of a part of one cloud, the same for every model; and its names."""

    def save(self, evidence: Path) -> None:
        """Write what the pictures of a run are drawn from."""
        with atomic(evidence) as scratch, scratch.open("wb") as file:
            np.savez(file, confusion=self.metrics.confusion(), **self.picture)


def score(classifier: Classifier, corpus: Corpus, split: str, *observers: Observer, workers: Workers = ALONE) -> Scored:
    """Count the split's predictions. `observers` get the dataset's name and each piece that this worker classifies."""
    metrics, datasets = Metrics(corpus, split, classifier.metadata.sample.published), corpus.split(split)
    everything = [(dataset, cloud) for dataset, clouds in datasets.items() for cloud in clouds]
    shown_dataset, shown = max(everything, key=lambda pair: _interest(pair[1]))
    pictured, parts = _pictured_rows(shown), []
    dealt = 0
    with progress(f"Scoring {split}", sum(cloud.size for _, cloud in everything) / workers.count) as advance:
        for dataset, clouds in datasets.items():
            blocks = cut_into_blocks(clouds, classifier.sampler, classifier.region_points)
            read = (block.read(classifier.metadata.sample) for block in workers.own(blocks, dealt))
            dealt += len(blocks)
            for cloud, points, prediction in classifier.classify_blocks(filter(None, read), bool(observers)):
                metrics.add(dataset, cloud, points.labels, prediction.classes)
                for observe in observers:
                    observe(dataset, cloud, points, prediction)
                if cloud is shown:
                    rows = np.flatnonzero(np.isin(points.index, pictured))
                    parts.append((points.xyz[rows], points.labels[rows], prediction.classes[rows].astype(np.int16)))
                advance(len(points))
    metrics.gather(workers)
    xyz, truth, predicted = map(np.concatenate, zip(*chain(*workers.gather(parts)), strict=True))
    order = np.lexsort(xyz.T)[np.random.default_rng(0).permutation(len(xyz))[:PICTURE_POINTS]]
    names = {"dataset": shown_dataset, "name": shown.name, "scene": corpus.scene}
    return Scored(metrics, {"xyz": xyz[order], "truth": truth[order], "predicted": predicted[order]} | names)


class Windows:
    """A few fixed areas of a split, scored at full resolution: the same points, whatever the sampler."""

    def __init__(self, classifier: Classifier, corpus: Corpus, split: str, workers: Workers = ALONE) -> None:
        self._classifier, self._corpus, self._split, self._workers = classifier, corpus, split, workers
        spec, self._contents = classifier.metadata.sample, {}
        for dataset, clouds in corpus.split(split).items():
            found = filter(None, (block.read(spec) for block in workers.own(fixed_windows(clouds, classifier.sampler))))
            self._contents[dataset] = [
                c._replace(region=with_terrain(c.region)) if spec.needs_terrain else c for c in found
            ]

    def miou(self) -> float:
        metrics = Metrics(self._corpus, self._split)
        self._classifier.network.eval()
        for dataset, contents in self._contents.items():
            for cloud, points, prediction in self._classifier.classify_blocks(contents):
                metrics.add(dataset, cloud, points.labels, prediction.classes)
        metrics.gather(self._workers)
        return metrics.scores()[f"{self._split}/miou"]


def _interest(cloud: Cloud) -> tuple[int, int]:
    """The cloud to picture has the most classes, and then the most labelled points."""
    return int(np.count_nonzero(cloud.class_counts)), int(cloud.class_counts.sum())


def _pictured_rows(cloud: Cloud) -> np.ndarray:
    """All of a small cloud; of a large one, a square around a point of its rarest class."""
    if cloud.size <= 2 * PICTURED_AREA_POINTS:
        return cloud.read(attributes=()).index
    rarest = int(np.where(cloud.class_counts > 0, cloud.class_counts, np.inf).argmin())
    half = np.sqrt(PICTURED_AREA_POINTS / cloud.density) / 2
    centre = cloud.pick(np.random.default_rng(0), rarest)[:2]
    return cloud.read(centre - half, centre + half, attributes=()).index
