"""What a writer is asked to change, and where it gets the new values."""

from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import BinaryIO, NamedTuple, Protocol

import numpy as np

from pointrank.errors import InputError

LABEL = np.dtype([("code", "<i4"), ("confidence", "<f4")])
"""The code -1 leaves a point's class as it is."""
CLASSIFICATION, CONFIDENCE, SECOND_CONFIDENCE = "classification", "confidence", "pointrank_confidence"


def confidence_name(fields: Iterable[str]) -> str:
    """A confidence that the file has already is somebody else's, and stays."""
    return SECOND_CONFIDENCE if CONFIDENCE in map(str.lower, fields) else CONFIDENCE


class Labelled(NamedTuple):
    """The new labels of a reader's `Chunk`."""

    rows: np.ndarray
    """As in `Chunk.index`: ascending, and none twice."""
    labels: np.ndarray
    records: np.ndarray | None = None


class Labels:
    """A file's labels, to be taken once and in order: as they come, or by rows."""

    def __init__(self, chunks: Iterable[Labelled]) -> None:
        self.chunks = iter(chunks)
        self._current: Labelled | None = Labelled(np.empty(0, np.int64), np.empty(0, LABEL))

    def between(self, start: int, stop: int) -> np.ndarray:
        """The `LABEL` of each of these rows. One that is no point stays as it is."""
        found = np.full(stop - start, np.array((-1, 0), LABEL))
        while (chunk := self._current) is not None:
            first, last = chunk.rows.searchsorted([start, stop])
            found[chunk.rows[first:last] - start] = chunk.labels[first:last]
            if last < len(chunk.rows):
                break
            self._current = next(self.chunks, None)
        return found


class Writer(Protocol):
    confidence: str
    """The name under which a confidence would be written."""

    def write(self, out: BinaryIO, labels: Labels) -> None: ...


class Edit(NamedTuple):
    codes: dict[str, int]
    """Each code that may be written, by the name of its class."""
    confidence: bool = False

    @property
    def no_class(self) -> int:
        """The code for a point that has no position and no earlier class."""
        return next(code for code in count() if code not in self.codes.values())

    def require_room(self, source: Path, field: str, highest: int, advice: str) -> None:
        name, code = max(self.codes.items(), key=lambda item: item[1])
        if code > highest:
            raise InputError(
                f"{source}: {field} holds classes up to {highest}, but the model writes {name} as {code}. {advice}"
            )
