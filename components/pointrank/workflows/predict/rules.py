"""Which code a point gets: from its predicted class, the class that it had, and the options."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

FOUND_NOISE = 255
"""In place of a class's index: low noise that the file had not marked."""
LOW_NOISE, OVERLAP, LAST_FORMAT_WITH_OVERLAP_CLASS = 7, 12, 5
LEAVE = -1

Levels = tuple[tuple[float, int], ...]
"""Codes, each after the height over the ground from which it holds. The first holds below that too."""


@dataclass(frozen=True)
class Rules:
    levels: tuple[Levels, ...]
    """For each class. One that is not written has the code `LEAVE`."""
    noise: int
    """The code for noise that is found."""
    min_confidence: float
    unclassified: int
    keep: tuple[int, ...]
    keep_overlap: bool
    replaceable: tuple[int, ...] | None
    """The only existing codes that may change; None for all."""

    @property
    def needs_height(self) -> bool:
        return any(len(levels) > 1 for levels in self.levels)

    def codes(self, classes: np.ndarray, confidence: np.ndarray, height: np.ndarray | None) -> np.ndarray:
        table = np.full(FOUND_NOISE + 1, self.noise, np.int32)
        table[: len(self.levels)] = [levels[0][1] for levels in self.levels]
        codes = table.take(classes)
        if height is not None:
            for number, levels in enumerate(self.levels):
                for lowest, code in levels[1:]:
                    codes[(classes == number) & (height >= lowest)] = code
        if self.min_confidence:
            codes[(confidence < self.min_confidence) & (codes != LEAVE) & (classes != FOUND_NOISE)] = self.unclassified
        return codes

    def kept(self, old: np.ndarray, point_format: int | None) -> np.ndarray:
        """Which points keep the code that they have. A missing one is -1."""
        overlap = self.keep_overlap and point_format is not None and point_format <= LAST_FORMAT_WITH_OVERLAP_CLASS
        kept = _among(old, (*self.keep, *[OVERLAP] * overlap))
        return kept if self.replaceable is None else kept | ~_among(old, (-1, *self.replaceable))


def _among(codes: np.ndarray, wanted: Sequence[int]) -> np.ndarray:
    return np.isin(codes, wanted, kind="sort")  # for a few values that is one comparison each
