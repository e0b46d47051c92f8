"""Intersection over union, from confusion matrices whose rows are the truth."""

from collections.abc import Sequence

import numpy as np


def confusion_matrix(truth: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    """int64 [classes, classes]. Points whose truth is negative are unlabelled, and left out."""
    labelled = truth >= 0
    pairs = truth[labelled].astype(np.int64) * classes + predicted[labelled]
    return np.bincount(pairs, minlength=classes * classes).reshape(classes, classes)


def class_iou(confusion: np.ndarray) -> np.ndarray:
    """Each class's IoU; NaN for a class in neither truth nor prediction."""
    hits = np.diagonal(confusion)
    union = confusion.sum(axis=0) + confusion.sum(axis=1) - hits
    return np.divide(hits, union, out=np.full(len(hits), np.nan), where=union > 0)


def mean_iou(confusion: np.ndarray, *, published: bool = False) -> float:
    """A scene's score: the mean over the classes that the truth has.

    The `published` mean also has those that are only predicted, each with an IoU of 0.
    """
    scores = class_iou(confusion)
    return float(np.nanmean(scores if published else scores[confusion.any(axis=1)]))


def shape_iou(confusion: np.ndarray, parts: Sequence[int]) -> float:
    """A shape's score: the mean over its category's parts, where a part in neither truth nor prediction scores 1."""
    return float(np.nan_to_num(class_iou(confusion)[list(parts)], nan=1.0).mean())
