"""Parse lines of delimited numbers. A damaged line is dropped and reported, never repaired."""

import csv
import math
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np

from pointrank.data.io.chunk import CHUNK_POINTS, Chunk, Findings
from pointrank.data.io.fields import make_chunk
from pointrank.errors import InputError
from pointrank.limits import MAX_LINE_CHARACTERS

BATCH_CHARACTERS = 2**20
MISSING = ("", "na", "n/a", "#n/a", "null")
FEW_DAMAGED_LINES, DAMAGED_SHARE = 10, 0.01


class RowFormat(NamedTuple):
    separator: str | None
    """None stands for runs of white space."""
    decimal: str
    width: int
    columns: dict[str, int]
    """The position of each field that is read, by its name in `fields.ALIASES`."""

    def split(self, line: str) -> list[str]:
        return split_line(line, self.separator)

    def numbers(self, line: str) -> list[float] | None:
        """The values of `columns`, or None if the line is damaged. A missing value is NaN."""
        cells = self.split(line)
        if len(cells) < self.width or any(cells[self.width :]):
            return None
        with suppress(ValueError):
            texts = (cells[at].replace(self.decimal, ".") for at in self.columns.values())
            return [math.nan if text.lower() in MISSING else float(text) for text in texts]
        return None

    def parse_clean(self, lines: list[str]) -> np.ndarray | None:
        """The fast path: a row for each line, or None unless every line is a clean one."""
        used = set(self.columns.values())
        dtype = np.dtype([(str(at), "f8" if at in used else "U1") for at in range(self.width)])
        if self.decimal not in (".", self.separator):
            lines = [line.replace(self.decimal, ".") for line in lines]
        with suppress(ValueError), warnings.catch_warnings(action="ignore"):  # it warns of blank input
            table = np.loadtxt(lines, dtype, comments=None, delimiter=self.separator, quotechar='"', ndmin=1)
            if len(table) == len(lines):
                return np.column_stack([table[str(at)] for at in self.columns.values()])
        return None


def split_line(line: str, separator: str | None) -> list[str]:
    if '"' not in line:
        return [cell.strip() for cell in line.split(separator)]
    line = line if separator else line.strip().replace("\t", " ")
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator or " ", skipinitialspace=True))]


def is_blank(line: str) -> bool:
    """Whether the line is empty, holds only separators, or is a comment."""
    return not line.strip(' \t,;|"\x1a') or line.lstrip().startswith(("#", "//"))


def line_batches(path: Path, file: TextIO) -> Iterator[list[str]]:
    while text := file.read(BATCH_CHARACTERS):
        lines = (text + file.readline(MAX_LINE_CHARACTERS + 1)).removesuffix("\n").split("\n")
        if max(map(len, lines)) > MAX_LINE_CHARACTERS:
            raise InputError(f"{path} has a line of over {MAX_LINE_CHARACTERS:,} characters. Put one point on a line.")
        yield lines


def read_rows(
    path: Path, batches: Iterable[list[str]], row_format: RowFormat, findings: Findings, first_line: int
) -> Iterator[Chunk]:
    """The points in `batches`, which start at `first_line` of the file. A point's index is its line, from 0."""
    tables: list[np.ndarray] = []
    indices: list[np.ndarray] = []
    damaged: list[tuple[int, str]] = []
    line, points = first_line, 0

    def flush() -> Chunk:
        table, index = np.concatenate(tables), np.concatenate(indices)
        tables.clear()
        indices.clear()
        return make_chunk(path, dict(zip(row_format.columns, table.T, strict=True)), index)

    for lines in filter(None, batches):
        index = np.arange(line, line + len(lines))
        if (table := row_format.parse_clean(lines)) is None:
            rows = {at: row_format.numbers(text) for at, text in enumerate(lines) if not is_blank(text)}
            damaged += [(line + at + 1, lines[at][:80]) for at, row in rows.items() if row is None]
            index = index[[at for at, row in rows.items() if row]]
            table = np.array([row for row in rows.values() if row]).reshape(-1, len(row_format.columns))
        line, points = line + len(lines), points + len(index)
        if len(damaged) > min(max(FEW_DAMAGED_LINES, points * DAMAGED_SHARE), points):
            raise InputError(
                f"{path}: {len(damaged):,} of the first {line:,} lines are not rows of {row_format.width} numbers, "
                f"such as line {damaged[0][0]}: {damaged[0][1]!r}. Write labels as whole numbers, "
                "use one decimal mark, and leave out thousands separators."
            )
        tables.append(table)
        indices.append(index)
        if sum(map(len, indices)) >= CHUNK_POINTS:
            yield flush()
    if tables:
        yield flush()
    if damaged:
        shown = ", ".join(str(number) for number, _ in damaged[:FEW_DAMAGED_LINES])
        more = f" and {len(damaged) - FEW_DAMAGED_LINES:,} more" if len(damaged) > FEW_DAMAGED_LINES else ""
        findings.notes.append(f"dropped the damaged line {shown}{more}")
