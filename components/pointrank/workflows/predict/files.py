"""Classify one file into another."""

from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from pointrank.data import Cloud, Points
from pointrank.data.io.writing import Writer
from pointrank.files import atomic
from pointrank.inference.classifier import Classifier
from pointrank.inference.clouds import classify
from pointrank.inference.neighbours import Surroundings
from pointrank.workflows.predict.label_buffer import LabelBuffer

WRITING_SHARE = 0.2
"""Of a file's progress."""


def classify_file(
    classifier: Classifier,
    cloud: Cloud,
    around: Surroundings[Cloud],
    writer: Writer,
    target: Path,
    scratch: Path,
    advance: Callable[[float], None],
) -> dict[str, int]:
    """Write `target`, whole or not at all, and return the points of each class. `advance` counts to `cloud.size`."""
    sheet = LabelBuffer(scratch, cloud, classifier.metadata.codes, lambda rows: advance(WRITING_SHARE * rows))

    def pieces() -> Iterable[tuple[Points, np.ndarray]]:
        for points, probabilities in classify(classifier, cloud, around):
            yield points, probabilities
            advance((1 - WRITING_SHARE) * len(points))

    if writer.faces:
        sheet.fill(*_by_face(pieces(), writer.faces, len(classifier.classes)))
    else:
        for points, probabilities in pieces():
            sheet.fill(points.index, probabilities)
    with atomic(target) as partial, partial.open("wb") as out:
        writer.write(out, sheet)
    return dict(zip(classifier.classes, sheet.counts.tolist(), strict=True))


def _by_face(pieces: Iterable[tuple[Points, np.ndarray]], faces: int, classes: int) -> tuple[np.ndarray, np.ndarray]:
    """The faces that have samples, and the mean probabilities of those."""
    sums = np.zeros((faces, classes), np.float32)
    for points, probabilities in pieces:
        np.add.at(sums, points.index, probabilities)
    sampled = np.flatnonzero(sums.any(axis=1))
    return sampled, sums[sampled] / sums[sampled].sum(axis=1, keepdims=True)
