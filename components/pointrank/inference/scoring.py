"""Scores over every original labelled point of a split."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from pointrank.console import progress
from pointrank.data import Cloud, Corpus
from pointrank.files import atomic
from pointrank.inference.classifier import Classifier
from pointrank.inference.clouds import classify
from pointrank.inference.metrics import Metrics
from pointrank.inference.neighbours import surroundings

PICTURE_POINTS = 100_000

Picture = tuple[np.ndarray, np.ndarray, np.ndarray]


class Scored(NamedTuple):
    metrics: Metrics
    picture: Picture
    """Coordinates, truth and prediction of a part of one cloud."""

    def save(self, evidence: Path) -> None:
        """Write what the pictures of a run are drawn from."""
        xyz, truth, predicted = self.picture
        with atomic(evidence) as scratch, scratch.open("wb") as file:
            np.savez(file, confusion=self.metrics.confusion(), xyz=xyz, truth=truth, predicted=predicted)


def score(classifier: Classifier, corpus: Corpus, split: str) -> Scored:
    """Classify the split's clouds as `predict` would classify a folder of each dataset, and count the result."""
    tally, datasets = Metrics(corpus, split), corpus.split(split)
    everything = [cloud for clouds in datasets.values() for cloud in clouds]
    shown = max(everything, key=_interest, default=None)
    picture: Picture = np.empty((0, 3)), np.empty(0, np.int16), np.empty(0, np.int16)
    with progress(f"Scoring {split}", sum(cloud.size for cloud in everything)) as advance:
        for dataset, clouds in datasets.items():
            for cloud, around in zip(clouds, surroundings(classifier.metadata.sample, clouds), strict=True):
                for points, probabilities in classify(classifier, cloud, around):
                    predicted = probabilities.argmax(axis=1).astype(np.int16)
                    tally.add(dataset, cloud, points.labels, predicted)
                    if cloud is shown and _labelled(points.labels) > _labelled(picture[1]) * 1.1:
                        picture = points.xyz, points.labels, predicted
                    advance(len(points))
    rows = np.random.default_rng(0).permutation(len(picture[0]))[:PICTURE_POINTS]
    return Scored(tally, (picture[0][rows], picture[1][rows], picture[2][rows]))


def _interest(cloud: Cloud) -> tuple[int, int]:
    """The cloud to picture has the most classes, and then the most labelled points."""
    return int(np.count_nonzero(cloud.class_counts)), int(cloud.class_counts.sum())


def _labelled(labels: np.ndarray) -> int:
    return int(np.count_nonzero(labels >= 0))
