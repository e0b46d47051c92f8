"""Delimited text. The class goes into the column that is named for it, or else into a new last one."""

import codecs
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from pointrank.data.io.chunk import ReadSettings
from pointrank.data.io.edit import CLASSIFICATION, Edit, Labels, confidence_name
from pointrank.data.io.lines import LineEditor
from pointrank.data.io.text import text_layout


class TextWriter:
    def __init__(self, source: Path, target: Path, edit: Edit, settings: ReadSettings) -> None:
        self._source, self._layout = source, text_layout(source, settings)
        rows, names = self._layout.rows, [name.lower() for name in self._layout.names]
        label = rows.columns.get("label")
        self.confidence = confidence_name(names)
        confidence = names.index(self.confidence) if self.confidence in names else None
        self._editor = LineEditor(rows, len(names), label, confidence, edit)
        self._added = [CLASSIFICATION] * (label is None) + [self.confidence] * (edit.confidence and confidence is None)

    def write(self, out: BinaryIO, labels: Labels) -> None:
        with self._source.open("rb") as file:
            out.write(codecs.BOM_UTF8 * (file.read(3) == codecs.BOM_UTF8))
        with self._source.open(encoding="utf-8-sig", errors="surrogateescape", newline="") as file:
            head = list(islice(file, self._layout.first_line))
            if (at := self._layout.header_line) is not None:
                head[at] = self._header(head[at])
            for lines in (head, self._editor.edited(file, labels, len(head))):
                out.writelines(line.encode("utf-8", "surrogateescape") for line in lines)

    def _header(self, line: str) -> str:
        """A header may have another separator than the points, as in `//X,Y,Z` above numbers with spaces."""
        names = line.rstrip(" \t\r\n,;|")
        separator = next(mark for mark in (self._layout.rows.separator or ";", *";\t|, ", "") if mark in names) or " "
        return separator.join([names, *self._added]) + line[len(names) :]
