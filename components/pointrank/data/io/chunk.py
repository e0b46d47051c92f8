"""What a reader is told about a file, and what it hands back."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from pointrank.data.io.units import Frame, Units
from pointrank.errors import InputError

CHUNK_POINTS = 500_000
NOISE = (7, 18)
"""The ASPRS classes of low and high noise."""


class ReadSettings(NamedTuple):
    """What a file cannot say for itself, and how much of it is wanted."""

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
    noise: tuple[int, ...] = NOISE
    """The codes that are hidden, where the labels are in a field called classification, as those of LAS are."""
    meridian: int | None = None
    """For a file that is reprojected: that of its neighbours' `Frame`, in place of its own."""
    rows: tuple[int, int] | None = None
    """One of a LAS file's `parts`, in place of the whole file."""
    editing: bool = False
    """A copy will be written: LAS chunks carry their records, and every face of a mesh gets a point."""

    @classmethod
    def given(cls, units: str | None, columns: str | None) -> Self:
        """From the text of the options with these names."""
        if units:
            Units.parse(units, "given")
        return cls(units, tuple(re.split(r"\s*[,;]\s*|\s+", columns.strip(" []"))) if columns else None)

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
    hidden: np.ndarray | None = None
    """bool [n]: withheld points and marked noise, which no model may see."""
    records: np.ndarray | None = None
    """uint8 [n, size]: the points of a LAS file as it stores them."""

    def visible(self) -> "Chunk":
        if self.hidden is None or not self.hidden.any():
            return self
        seen = ~self.hidden
        attributes = {name: values[seen] for name, values in self.attributes.items()}
        return Chunk(self.xyz[seen], self.index[seen], None if self.codes is None else self.codes[seen], attributes)


@dataclass
class Findings:
    """What was learnt of a file while it was read."""

    units: str = "m (assumed)"
    notes: list[str] = field(default_factory=list)
    """What the user may have to act on."""
    details: list[str] = field(default_factory=list)
    """What needs no action."""
    frame: Frame = field(default_factory=Frame)
    crs: str | None = None
    """Of the file's own coordinates, as WKT or as EPSG:<code>."""
    point_format: int | None = None
    """Of a LAS file."""
    is_mesh: bool = False
    asprs: bool = False
    """The labels are in a field called classification, so the ASPRS codes of noise apply."""
    withheld: int = 0
    noise: int = 0


def undercounted(path: Path, count: int) -> InputError:
    """Other programs would read only the counted points, so neither choice is safe to make for the user."""
    advice = "Correct the count" + (" with `lasinfo -repair`" if path.suffix.lower() == ".las" else "")
    return InputError(
        f"{path} holds more points than the {count:,} that its header counts. {advice}, or export it again."
    )
