"""Delimited text with a point on each line: .txt, .pts, .xyz, .csv and the like."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from statistics import median_high
from typing import NamedTuple, TextIO

from pointrank.data.io.chunk import Chunk, Findings, ReadSettings
from pointrank.data.io.fields import is_asprs, recognise
from pointrank.data.io.rows import RowFormat, is_blank, line_batches, read_rows, split_line
from pointrank.data.io.units import Units, unit_named
from pointrank.errors import InputError

HEAD_LINES, SAMPLE_ROWS = 200, 24
SEPARATORS = (";", "\t", "|", None, ",")  # commas come last, as they may be decimal marks
NUMBER = re.compile(r"[+-]?((\d+([.,]\d+)*\.?|[.,]\d+)(e[+-]?\d+)?|nan|inf(inity)?)", re.IGNORECASE)
XYZ = ("x", "y", "z")
LEICA_PTS = {4: (*XYZ, "intensity"), 7: (*XYZ, "intensity", "red", "green", "blue")}


class NotACloudError(InputError):
    """Text without points, such as a note or an index of tiles."""


class TextLayout(NamedTuple):
    rows: RowFormat
    first_line: int
    """From 0. Titles and the header come before it."""
    header_line: int | None
    names: Sequence[str]
    """Of every column: from the header, or as given."""


def open_text(path: Path) -> TextIO:
    """Lines end at LF, CRLF or CR. Bytes that are not UTF-8 only matter within a number, which they damage."""
    return path.open(encoding="utf-8-sig", errors="replace")


def text_layout(path: Path, settings: ReadSettings) -> TextLayout:
    with open_text(path) as file:
        return _find_layout(path, next(line_batches(path, file), []), settings)


def read(path: Path, settings: ReadSettings, findings: Findings) -> Iterator[Units | Chunk]:
    with open_text(path) as file:
        batches = line_batches(path, file)
        head = next(batches, [])
        layout = _find_layout(path, head, settings)
        findings.asprs = "label" in layout.rows.columns and is_asprs(layout.names[layout.rows.columns["label"]])
        if units := _stated_units(layout):
            yield units
        yield from read_rows(
            path, chain([head[layout.first_line :]], batches), layout.rows, findings, layout.first_line
        )


def _stated_units(layout: TextLayout) -> Units | None:
    """From names such as `x (ft)` or `longitude`."""
    x, z = (layout.names[layout.rows.columns[axis]] for axis in "xz")
    stated = [re.search(r"[(\[](.*)[)\]]", name) for name in (x, z)]
    horizontal, vertical = (unit_named(match[1]) if match else None for match in stated)
    horizontal = "degrees" if x.lower().startswith("lon") else horizontal
    if vertical:
        return Units.parse(f"{horizontal or vertical}/{vertical}", "header")
    return Units.parse(horizontal, "header") if horizontal else None


def _find_layout(path: Path, lines: list[str], settings: ReadSettings) -> TextLayout:
    separator, rows = _find_rows(path, lines[:HEAD_LINES])
    [(width, _)] = Counter(len(cells) for cells in reversed(rows.values())).most_common(1)
    sample = [cells for cells in rows.values() if len(cells) == width]
    usual = median_high(map(_count_numbers, sample))
    first_row = next(at for at, cells in rows.items() if len(cells) == width and _count_numbers(cells) >= usual)

    header_line, header = _find_header(path, lines[:first_row], separator)
    first_line = first_row if header_line is None else header_line + 1
    while header_line is None and first_line and _count_numbers(split_line(lines[first_line - 1], separator)) > 1:
        first_line -= 1  # a damaged first row is reported, where a title is passed over
    first_line += lines[first_line].strip().isdigit()  # a count of the points
    above = lines[first_line - 1].strip() if first_line else ""

    filled = max(len(_trimmed(cells)) for cells in sample)
    if not header and not is_blank(above) and len(split_line(above, separator)) == width:
        header_line, header = first_line - 1, _trimmed(split_line(above, separator))
    names = settings.columns or header or _standard_names(path, filled, above.isdigit(), lines[first_row])
    if len(names) < filled or (len(names) > width and not settings.columns):
        raise InputError(
            f"{path} has {filled} values on line {first_row + 1}, but its columns are named {', '.join(names)}. "
            "Name each column. If the numbers have decimal commas, separate them with semicolons."
        )
    names = names[:width]
    columns = _positions(path, names, settings.label_field)
    if not set(XYZ) <= columns.keys():
        raise InputError(
            f"{path}: its columns are named {', '.join(names)}. Name the coordinates x, y and z, there or in --columns."
        )
    if any(at != columns[field] for field, at in _positions(path, header).items() if field in XYZ):
        raise InputError(f"{path}: its header, {', '.join(header)}, has x, y and z elsewhere than --columns says.")
    decimal = _decimal_mark(path, [cells[at] for cells in sample for at in columns.values()])
    return TextLayout(RowFormat(separator, decimal, width, columns), first_line, header_line, names)


def _positions(path: Path, names: Sequence[str], label_field: str | None = None) -> dict[str, int]:
    return {field: names.index(name) for field, name in recognise(path, names, label_field).items()}


def _count_numbers(cells: list[str]) -> int:
    return sum(map(bool, map(NUMBER.fullmatch, cells)))


def _decimal_mark(path: Path, cells: list[str]) -> str:
    with_comma = next((cell for cell in cells if "," in cell and NUMBER.fullmatch(cell)), None)
    if with_comma and any("." in cell for cell in cells):
        raise InputError(
            f"{path} has both commas and points in its numbers, as in {with_comma}. "
            "Use one decimal mark, and leave out thousands separators."
        )
    return "," if with_comma else "."


def _find_rows(path: Path, lines: list[str]) -> tuple[str | None, dict[int, list[str]]]:
    """The separator that cuts most lines into three numbers or more, and the cells of the first such lines."""
    candidates = [(at, line) for at, line in enumerate(lines) if not is_blank(line)]
    found: dict[str | None, dict[int, list[str]]] = {separator: {} for separator in SEPARATORS}
    for at, line in candidates:
        for separator, rows in found.items():
            if separator is None or separator in line:
                cells = split_line(line, separator)
                if _count_numbers(cells) >= 3:
                    rows[at] = cells
        if max(map(len, found.values())) >= SAMPLE_ROWS:
            break
    separator = max(found, key=lambda separator: len(found[separator]))
    if not found[separator]:
        raise NotACloudError(
            f"{path} has no line with x, y and z as numbers, so it is not a point cloud. "
            "If it is one, save it as UTF-8 text with a point on each line."
        )
    return separator, found[separator]


def _find_header(path: Path, lines: list[str], separator: str | None) -> tuple[int | None, list[str]]:
    """The last line above the points that names x, y and z, and its names."""
    for at, line in reversed(list(enumerate(lines))):
        text = re.sub(r"\s+(?=[(\[])", "", line.lstrip("#/ "))
        for candidate in (separator, *SEPARATORS):
            if set(XYZ) <= recognise(path, names := _trimmed(split_line(text, candidate))).keys():
                return at, names
    return None, []


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: max((at + 1 for at, cell in enumerate(cells) if cell), default=0)]


def _standard_names(path: Path, width: int, counted: bool, line: str) -> Sequence[str]:
    """Of a file without a header, where they are beyond doubt. A line with the count of points marks Leica's PTS."""
    if width == len(XYZ):
        return XYZ
    if counted and path.suffix.lower() == ".pts" and width in LEICA_PTS:
        return LEICA_PTS[width]
    raise InputError(
        f"{path} has {width} columns and no header row, as in {line.strip()[:80]!r}. Name each column with --columns, "
        "as in x,y,z,intensity or id,x,y,z,label."
    )
