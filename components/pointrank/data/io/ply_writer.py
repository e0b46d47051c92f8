"""PLY. Points get their class in a property of each vertex, and a mesh in one of each face."""

import io
import shutil
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import numpy as np
import plyfile

from pointrank.data.io.chunk import CHUNK_POINTS, ReadSettings
from pointrank.data.io.edit import CLASSIFICATION, Edit, Labels, confidence_name
from pointrank.data.io.fields import recognise
from pointrank.data.io.lines import LineEditor
from pointrank.data.io.ply import read_header, read_whole
from pointrank.data.io.rows import RowFormat


class PlyWriter:
    def __init__(self, source: Path, target: Path, edit: Edit, settings: ReadSettings) -> None:
        self._source, self._edit, self._header = source, edit, read_header(source)
        self._element = self._header.ply["face"] if self._header.is_mesh else self._header.points
        self._types = {
            field.name: np.dtype(field.val_dtype)
            for field in self._element.properties
            if not isinstance(field, plyfile.PlyListProperty)
        }
        self._fields = recognise(source, self._types)
        self._label = self._fields.get("label", CLASSIFICATION)
        self._added = []
        if (kind := self._types.get(self._label)) is None:
            self._added.append(plyfile.PlyProperty(self._label, "uchar" if max(edit.codes.values()) < 256 else "int"))
        elif kind.kind != "f":
            edit.require_room(source, f"'{self._label}'", np.iinfo(kind).max, "Save that property as an int.")
        self.confidence = confidence_name(field.name for field in self._element.properties)
        if edit.confidence and self.confidence not in self._element:
            self._added.append(plyfile.PlyProperty(self.confidence, "float"))

    def write(self, out: BinaryIO, labels: Labels) -> None:
        element, ply = self._element, self._header.ply
        if element is not ply.elements[0] or len(self._types) < len(element.properties):
            self._write_whole(out, labels)
            return
        with self._source.open("rb") as file:
            out.write(self._new_header(file.read(self._header.size)))
            if ply.text:
                text = io.TextIOWrapper(file, "latin-1", newline="")
                for lines in (self._editor().edited(islice(text, element.count), labels, 0), text):
                    out.writelines(line.encode("latin-1") for line in lines)
                return
            dtype = element.dtype(ply.byte_order)
            for start in range(0, element.count, CHUNK_POINTS):
                stop = min(start + CHUNK_POINTS, element.count)
                rows = np.frombuffer(file.read((stop - start) * dtype.itemsize), dtype)
                out.write(self._edited(rows, labels.between(start, stop), ply.byte_order).tobytes())
            shutil.copyfileobj(file, out)

    def _new_header(self, header: bytes) -> bytes:
        lines = header.splitlines(keepends=True)
        properties = [at for at, line in enumerate(lines) if line.split()[:1] == [b"property"]]
        last = properties[len(self._element.properties) - 1]
        newline = lines[last][len(lines[last].rstrip(b"\r\n")) :]
        lines[last + 1 : last + 1] = [str(field).encode() + newline for field in self._added]
        return b"".join(lines)

    def _editor(self) -> LineEditor:
        column = {name: at for at, name in enumerate(self._types)}
        rows = RowFormat(None, ".", len(column), {field: column[name] for field, name in self._fields.items()})
        return LineEditor(rows, len(column), column.get(self._label), column.get(self.confidence), self._edit)

    def _edited(self, rows: np.ndarray, new: np.ndarray, byte_order: str) -> np.ndarray:
        names = rows.dtype.names or ()
        added = [(field.name, field.dtype(byte_order)) for field in self._added]
        edited = np.empty(len(rows), [*((name, rows.dtype[name]) for name in names), *added])
        for name in names:
            edited[name] = rows[name]
        old = rows[self._label] if self._label in names else self._edit.no_class
        edited[self._label] = np.where(new["code"] < 0, old, new["code"])
        if self._edit.confidence:
            edited[self.confidence] = new["confidence"]
        return edited

    def _write_whole(self, out: BinaryIO, labels: Labels) -> None:
        """Rows with lists differ in length, so plyfile reads and writes them all at once."""
        ply = read_whole(self._source)
        element = ply[self._element.name]
        element.data = self._edited(element.data, labels.between(0, element.count), "=")
        element.properties = (*element.properties, *self._added)
        ply.write(out)
