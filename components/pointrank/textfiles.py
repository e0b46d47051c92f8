"""Read the YAML files and delimited tables that users write."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import yaml

from pointrank.errors import InputError
from pointrank.limits import MAX_CONFIG_BYTES, MAX_CONFIG_DEPTH, MAX_CONFIG_VALUES, MAX_TABLE_BYTES

TITLE_ROWS = 50
YAML_ADVICE = {  # by the words of PyYAML's message
    "'\\t'": "Indent with spaces, not tabs.",
    "scanning an alias": "Put single quotes around a path that starts with *.",
    "escape": "Put single quotes around a path that has backslashes.",
    "mapping values": "Check the indentation, and that each colon here and above has a plain space after it.",
}


def _read_bytes(path: Path, limit: int) -> bytes:
    try:
        if path.stat().st_size > limit:
            raise InputError(f"{path} is larger than the limit of {limit // 2**20} MB for this kind of file.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}.") from None


class _Loader(yaml.SafeLoader):
    """Safe YAML within limits, without repeated keys, and with the numbers and booleans of YAML 1.2.

    So `010` is ten, `1e-3` is a number, and `no`, `on`, `2024-05-01` and `5080_54435` stay as they are written.
    """

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012

    def __init__(self, stream: str | bytes) -> None:
        super().__init__(stream)
        self.depth = 0
        self.extents: dict[yaml.Node, tuple[int, int]] = {}  # values and levels, with aliases expanded

    def compose_node(self, parent: Any, index: Any) -> Any:
        mark = self.peek_event().start_mark
        if self.check_event(yaml.AliasEvent):
            node = super().compose_node(parent, index)
            if node not in self.extents:
                raise yaml.MarkedYAMLError(problem="this alias contains itself", problem_mark=mark)
            return node
        too_deep = yaml.MarkedYAMLError(problem=f"the limit is {MAX_CONFIG_DEPTH} levels of nesting", problem_mark=mark)
        if self.depth > MAX_CONFIG_DEPTH:
            raise too_deep
        self.depth += 1
        node = super().compose_node(parent, index)
        self.depth -= 1
        children = [self.extents[child] for child in _children(node)]
        values, levels = 1 + sum(size for size, _ in children), max((level + 1 for _, level in children), default=0)
        if levels > MAX_CONFIG_DEPTH:
            raise too_deep
        if max(values, len(self.extents)) > MAX_CONFIG_VALUES:
            raise yaml.MarkedYAMLError(problem=f"the limit is {MAX_CONFIG_VALUES:,} values", problem_mark=mark)
        self.extents[node] = values, levels
        return node


def _children(node: Any) -> Iterator[yaml.Node]:
    if isinstance(node, yaml.SequenceNode):
        yield from node.value
    elif isinstance(node, yaml.MappingNode):
        seen = set()
        for key, value in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(problem=f"'{key.value}' is given twice", problem_mark=key.start_mark)
                seen.add(key.value)
            yield from (key, value)


for _tag, _pattern in {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?[0-9]+",
    "float": r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?",
    "merge": r"<<",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"(?:{_pattern})$"), None)
_Loader.add_constructor("tag:yaml.org,2002:int", lambda _, node: int(node.value))


def parse_yaml(text: str | bytes, where: str) -> Any:
    """Plain data from YAML or JSON. `where` names the file or option in messages."""
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        advice = next((text for sign, text in YAML_ADVICE.items() if sign in f"{error.context} {error.problem}"), "")
        raise InputError(f"{where}{line} is not valid: {error.problem}. {advice}".rstrip()) from None
    except yaml.YAMLError:
        raise InputError(f"{where} is not readable text. Save it as UTF-8.") from None
    except (ValueError, LookupError, AttributeError, TypeError) as error:  # a value that does not fit its !!tag
        raise InputError(f"{where} has a value that cannot be read: {error}.") from None


def read_yaml(path: Path) -> Any:
    """The plain data in a YAML or JSON file; None if it is empty."""
    return parse_yaml(_read_bytes(path, MAX_CONFIG_BYTES), str(path))


def column_key(name: str) -> str:
    """A column's name in lower case, with underscores for spaces."""
    return re.sub(r"\s+", "_", name.strip().lower())


@dataclass(frozen=True)
class Row:
    path: Path
    line: int
    cells: dict[str, str]
    """Stripped text by `column_key`, with "" for a missing cell."""
    decimal_commas: bool
    """Whether another cell of the table shows that commas are decimal marks."""

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column_key(column), "")

    def number(self, column: str) -> float | None:
        """The cell as a number, or None if it is blank. A comma is a decimal mark, and `85%` is 0.85."""
        text = self[column].replace("\N{MINUS SIGN}", "-")
        if text.lower() in ("", "-", "na", "n/a", "#n/a", "nan", "null", "none"):
            return None
        if not (match := re.fullmatch(r"([+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d{1,2})?)\s*(%?)", text)):
            raise self.error(f"{column} is '{text}', which is not a number. Leave out units and thousands separators")
        if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", match[1]) and not self.decimal_commas:
            raise self.error(f"{column} is '{text}', which may be thousands or a fraction. Write it without the comma")
        return float(match[1].replace(",", ".")) / (100 if match[2] else 1)

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.path}, line {self.line}: {problem}.")


def read_table(path: Path, required_columns: Sequence[str]) -> list[Row]:
    """The rows under the first line that names every required column. Titles and blank rows are passed over."""
    try:
        text = _read_bytes(path, MAX_TABLE_BYTES).decode("utf-8-sig")
        separator, header_line, columns = _find_header(path, text, required_columns)
        records = [(line, cells) for line, cells in _records(text, separator) if line > header_line and any(cells)]
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as CSV UTF-8.") from None
    except csv.Error as error:
        raise InputError(f"{path} is not a readable table: {error}.") from None
    clear_decimal = re.compile(r"[+-]?(0,\d+|\d{4,},\d+|\d+,(\d{1,2}|\d{4,}))\s*%?")
    decimal_commas = any(clear_decimal.fullmatch(cell) for _, cells in records for cell in cells if "," in cell)
    rows = []
    for line, cells in records:
        named = {column: cell for column, cell in zip(columns, cells + [""] * len(columns), strict=False) if column}
        rows.append(Row(path, line, named, decimal_commas))
        if any(cells[len(columns) :]):
            raise rows[-1].error(
                f"there are more cells than the {len(columns)} columns. Quote cells with '{separator}'"
            )
    return rows


def _records(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    return ((reader.line_num, [cell.strip() for cell in cells]) for cells in reader)


def _find_header(path: Path, text: str, required_columns: Sequence[str]) -> tuple[str, int, list[str]]:
    required = [column_key(column) for column in required_columns]
    candidates = [
        (separator, line, [column_key(cell) for cell in cells])
        for separator in ",;\t|"
        for line, cells in islice(_records(text[:65536], separator), TITLE_ROWS)
    ]
    separator, line, columns = max(
        candidates,
        key=lambda found: (len(set(required) & set(found[2])), -found[1], len(found[2])),
        default=("", 0, []),
    )
    if missing := [column for column in required if column not in columns]:
        raise InputError(f"{path} has no column {', '.join(missing)}. Its header row must name {', '.join(required)}.")
    if repeated := [column for column in columns if column and columns.count(column) > 1]:
        raise InputError(f"{path} has two columns named {repeated[0]}. Rename or remove one.")
    return separator, line, columns


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """CSV in which no text is taken for a formula by a spreadsheet."""
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows(map(as_plain_text, row) for row in (header, *rows))


def as_plain_text(cell: Any) -> Any:
    formula = isinstance(cell, str) and (cell.lstrip().startswith(tuple("=+-@")) or cell.startswith(("\t", "\r")))
    return f"'{cell}" if formula else cell
