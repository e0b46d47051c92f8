"""Bring colour and intensity to one scale, which is decided for a whole file and never for a part of it."""

from collections.abc import Callable

import numpy as np

Encoder = Callable[[np.ndarray], np.ndarray]


def choose_encoder(name: str, sample: np.ndarray, highest: float) -> Encoder | None:
    """The function from a file's values to stored ones; None if the field was never filled in."""
    match name:
        case "rgb" if highest <= 0:
            return None
        case "returns" if highest <= 1:  # writers put "1 of 1" where no returns were recorded
            return None
        case "rgb":
            top = 1 if highest <= 1 else 255 if highest <= 255 else 65535
            return lambda values: np.rint(values.clip(0, top) * np.float32(255 / top))
        case "intensity":
            return _rank_encoder(sample)
        case "normals":
            return _unit_length if sample.any() else None
        case _:
            return lambda values: values.clip(0, 255)


def _rank_encoder(sample: np.ndarray) -> Encoder | None:
    """Sensors differ in range, gain and units, but agree on which points are the brighter: so store the rank."""
    levels, counts = np.unique(sample, return_counts=True)
    if len(levels) < 2:
        return None
    ranks = (counts.cumsum() - counts / 2) * (255 / counts.sum())
    return lambda values: np.rint(np.interp(values, levels, ranks))


def _unit_length(normals: np.ndarray) -> np.ndarray:
    return normals / np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-12)
