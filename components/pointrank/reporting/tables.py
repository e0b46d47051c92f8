"""A table, as it is shown to people and as it is saved for programs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral, Real
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pointrank.textfiles import as_plain_text

ABSENT = "–"
PANEL_CHARACTERS = 130  # what fits across a printed page
WRAP_CHARACTERS = 30  # longer text wraps, and so asks for no more room
Format = str | Callable[[Any], str]


class Cell(NamedTuple):
    text: str
    bold: bool


@dataclass(frozen=True)
class Column:
    title: str
    cells: list[Cell]
    numeric: bool

    @cached_property
    def longest(self) -> int:
        return max((len(cell.text) for cell in self.cells), default=0)

    @property
    def wraps(self) -> bool:
        return not self.numeric and self.longest > WRAP_CHARACTERS

    @property
    def width(self) -> int:
        """About how many characters the column takes, with its padding and its title wrapped."""
        title = max(map(len, self.title.split()), default=0) * 7 // 6  # in bold
        return max(min(self.longest, WRAP_CHARACTERS), title) + 2


@dataclass(frozen=True, eq=False)
class Table:
    """A captioned table. Its first column names the rows; the frame's index is not shown.

    `name` is the stem of its files. `formats` gives a format spec or a function by column title, and `number` the one
    for other floats. `bold` is a mask of the frame's shape. `data` is saved as the CSV in place of `frame`, where that
    joins several numbers in a cell. A `folded` table is shown on a click, and in print.
    """

    name: str
    caption: str
    frame: pd.DataFrame
    formats: Mapping[str, Format] = field(default_factory=dict)
    number: Format = ".3f"
    bold: ArrayLike | None = None
    data: pd.DataFrame | None = None
    folded: bool = False

    @cached_property
    def panels(self) -> list[list[Column]]:
        """The columns, in groups that each fit a page and each start with the first column."""
        first, *others = self.columns
        panels = [[first]]
        for column in others:
            if len(panels[-1]) > 1 and sum(c.width for c in (*panels[-1], column)) > PANEL_CHARACTERS:
                panels.append([first])
            panels[-1].append(column)
        return panels

    @cached_property
    def columns(self) -> list[Column]:
        columns = []
        bold = np.zeros(self.frame.shape, bool) if self.bold is None else np.asarray(self.bold, bool)
        values, absent = self.frame.to_numpy(object), self.frame.isna().to_numpy()
        for index, title in enumerate(self.frame.columns):
            texts = [
                ABSENT if missing else self._text(value, title)
                for value, missing in zip(values[:, index], absent[:, index], strict=True)
            ]
            numeric = index > 0 and all(text == ABSENT or text.lstrip("<+−-([ ")[:1].isdigit() for text in texts)
            columns.append(Column(str(title), list(map(Cell, texts, bold[:, index].tolist())), numeric))
        return columns

    def _text(self, value: Any, title: str) -> str:
        if isinstance(value, str | bool | np.bool_) or not isinstance(value, Real):
            return str(value)
        spec = self.formats.get(title, "d" if isinstance(value, Integral) else self.number)
        return spec(value) if callable(spec) else format(value, spec)


def percent(fraction: float) -> str:
    """A format for scores, which people are always shown in percent."""
    return f"{100 * fraction:.2f}"


def csv_text(frame: pd.DataFrame) -> str:
    """A frame without its index, written so that a spreadsheet takes none of its text for a formula."""
    cells = pd.DataFrame(np.frompyfunc(as_plain_text, 1, 1)(frame.to_numpy(object)), dtype=object)
    return cells.to_csv(header=list(map(as_plain_text, frame.columns)), index=False, lineterminator="\n")


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    path.write_bytes(csv_text(frame).encode())
