"""What a reader is told about a file, and what it hands back."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

CHUNK_POINTS = 500_000


class Reading(NamedTuple):
    """What a file cannot say for itself."""

    units: str | None = None
    """Overrides the file's own: one unit, or horizontal/vertical."""
    columns: tuple[str, ...] | None = None
    """The columns of delimited text that has no header row."""
    label_field: str | None = None
    """The field that holds the labels, where it has none of the usual names."""
    palette: tuple[tuple[int, int, int], ...] | None = None
    """For meshes that are labelled by face colour: the colour of each code."""
    item: int | None = None
    """Which cloud to read, from an HDF5 file that holds a stack of them."""
    attributes: tuple[str, ...] | None = None
    """The only attributes that are needed; None for all that the file has."""

    def needs(self, attribute: str) -> bool:
        return self.attributes is None or attribute in self.attributes


@dataclass(frozen=True)
class Chunk:
    """Some of a file's points, in the file's order."""

    xyz: np.ndarray
    """float64 [n, 3], in metres."""
    index: np.ndarray
    """From 0: the record of a LAS file, the vertex of a point PLY, the face of a mesh, or the line of a text file."""
    codes: np.ndarray | None
    """The file's own label codes, if it has any."""
    attributes: dict[str, np.ndarray]
    """[n, width], on the file's own scale."""


@dataclass
class Findings:
    """What the user should hear about a file."""

    units: str = "m (assumed)"
    notes: list[str] = field(default_factory=list)
