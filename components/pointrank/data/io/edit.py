"""What a writer is asked to change, and where it gets the new values."""

from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import BinaryIO, NamedTuple, Protocol

import numpy as np

from pointrank.errors import InputError

LABEL = np.dtype([("code", "<i4"), ("confidence", "<f4")])
"""A point that was not classified has the code -1 and the confidence 0."""
CLASSIFICATION, CONFIDENCE, SECOND_CONFIDENCE = "classification", "confidence", "pointrank_confidence"


def confidence_name(fields: Iterable[str]) -> str:
    """A confidence that the file has already is somebody else's, and stays."""
    return SECOND_CONFIDENCE if CONFIDENCE in map(str.lower, fields) else CONFIDENCE


class Labels(Protocol):
    def between(self, start: int, stop: int) -> np.ndarray:
        """The `LABEL` of each of these rows, which are numbered as a reader's `Chunk.index` is."""

    def nearest(self, xyz: np.ndarray) -> np.ndarray:
        """The `LABEL` of the classified point nearest each position, which is in metres."""


class Writer(Protocol):
    faces: int
    """How many faces a mesh has, which are what gets a class there; 0 for points."""
    confidence: str
    """The name under which a confidence would be written."""

    def write(self, out: BinaryIO, labels: Labels) -> None: ...


class Edit(NamedTuple):
    codes: dict[str, int]
    """The code of each class."""
    keep: tuple[int, ...] = ()
    """Existing codes that stay."""
    confidence: bool = False

    @property
    def unclassified(self) -> int:
        """The code for a point that has no position and no earlier class."""
        return next(code for code in count() if code not in self.codes.values())

    def require_room(self, source: Path, field: str, highest: int, advice: str) -> None:
        name, code = max(self.codes.items(), key=lambda item: item[1])
        if code > highest:
            raise InputError(
                f"{source}: {field} holds classes up to {highest}, but the model writes {name} as {code}. {advice}"
            )

    def merge(self, old: np.ndarray | None, new: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The codes and confidences to write, given the file's codes if it has any. A kept class has confidence 1."""
        if old is None:
            return np.where(new["code"] < 0, self.unclassified, new["code"]), new["confidence"]
        kept = np.isin(old, self.keep)
        return np.where(kept | (new["code"] < 0), old, new["code"]), np.where(kept, np.float32(1), new["confidence"])
