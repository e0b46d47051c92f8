"""Scores from a confusion matrix whose rows are the truth, and the files that hold them.

A matrix may have one more column than rows, for the points whose prediction is none of the classes.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pointrank.data.datasets.notes import listed
from pointrank.data.labels.maps import ground_class
from pointrank.textfiles import write_table

NO_CLASS = "(no class)"


class ClassScores(NamedTuple):
    """None where a score is undefined, as the precision of a class that is never predicted."""

    name: str
    points: int
    precision: float | None
    recall: float | None
    f1: float | None
    iou: float | None


def _share(part: int, whole: int) -> float | None:
    return float(part / whole) if whole else None


def margins(confusion: np.ndarray) -> np.ndarray:
    """int [3, classes]: each class's right predictions, true points and predictions. All scores follow from these."""
    return np.array([np.diagonal(confusion), confusion.sum(axis=1), confusion.sum(axis=0)[: len(confusion)]])


def class_scores(counts: np.ndarray, classes: Sequence[str]) -> list[ClassScores]:
    """From `margins`."""
    return [
        ClassScores(
            name,
            true,
            _share(hits, predicted),
            _share(hits, true),
            _share(2 * hits, true + predicted),
            _share(hits, true + predicted - hits),
        )
        for name, (hits, true, predicted) in zip(classes, counts.T.tolist(), strict=True)
    ]


def overall_scores(counts: np.ndarray, classes: Sequence[str]) -> dict[str, float | None]:
    """From `margins`: the overall accuracy and, where a class is the ground, the errors of a ground filter.

    Type I is the share of the ground that is taken for something else, and type II that of the rest taken for ground.
    """
    right, total, _ = counts.sum(axis=1)
    scores = {"accuracy": _share(right, total)}
    if (ground := ground_class(classes)) is not None:
        hits, true, predicted = counts[:, ground]
        scores["ground_type_1"] = _share(true - hits, true)
        scores["ground_type_2"] = _share(predicted - hits, total - true)
        scores["ground_total_error"] = _share(true + predicted - 2 * hits, total)
    return scores


def warnings(confusion: np.ndarray, classes: Sequence[str]) -> list[str]:
    """The classes that are never predicted, and the points predicted as a class that the truth does not have."""
    found, lines = list(zip(classes, *margins(confusion)[1:], strict=True)), []
    if never := [f"{name} ({true:,} points)" for name, true, predicted in found if true and not predicted]:
        lines.append(f"Never predicted: {listed(never, 8)}.")
    if false := [f"{name} ({predicted:,})" for name, true, predicted in found if predicted and not true]:
        lines.append(f"Points are predicted as a class that the truth does not have: {listed(false, 8)}.")
    return lines


def write_class_tables(folder: Path, confusion: np.ndarray, classes: Sequence[str]) -> list[str]:
    """Write classes.csv and confusion.csv, and return the `warnings`."""
    scores = class_scores(margins(confusion), classes)
    write_table(folder / "classes.csv", ("class", *ClassScores._fields[1:]), scores)
    rows = [(name, *counts) for name, counts in zip(classes, confusion.tolist(), strict=True)]
    write_table(folder / "confusion.csv", ["class", *classes, NO_CLASS][: 1 + confusion.shape[1]], rows)
    return warnings(confusion, classes)
