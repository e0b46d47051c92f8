"""PLY points, which are streamed, and PLY meshes, which plyfile reads whole."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np
import plyfile

from pointrank.data.io.chunk import CHUNK_POINTS, Chunk, Findings, ReadSettings, undercounted
from pointrank.data.io.fields import is_asprs, label_codes, make_chunk, recognise
from pointrank.data.io.mesh import Mesh
from pointrank.data.io.rows import RowFormat, is_blank, line_batches, read_rows
from pointrank.errors import InputError

HEADER_BYTES = 2**20
PADDING = b"\0\r\n "
TRIANGLES = {"face": {"vertex_indices": 3, "vertex_index": 3, "texcoord": 6}}


class PlyHeader(NamedTuple):
    ply: plyfile.PlyData
    """The elements, without their data."""
    size: int
    """In bytes."""
    lines: int
    points: plyfile.PlyElement
    """The element with the coordinates; DALES does not call it `vertex`."""
    is_mesh: bool
    """It has faces, and they are labelled or the vertices are not."""


def read_header(path: Path) -> PlyHeader:
    """The header of a file that is long enough for the rows that it claims."""
    lines, size = _header_lines(path)
    ply = plyfile.PlyData._parse_header(io.BytesIO(_tidy(lines)))  # plyfile has no public way to stop after the header
    least = sum(element.count * _least_bytes(element, ply.text) for element in ply)
    if min((element.count for element in ply), default=0) < 0 or least > path.stat().st_size - size + ply.text:
        claims = " and ".join(f"{element.count:,} {element.name} rows" for element in ply)
        raise InputError(f"{path} is cut off: it is too short for the {claims} of its header. Export it again.")
    points = next((element for element in ply if {"x", "y", "z"} <= _fields(path, element).keys()), None)
    if points is None:
        raise InputError(f"{path} has no element with x, y and z, so it is not a point cloud.")
    has_faces = "face" in ply and ply["face"].count > 0
    is_mesh = has_faces and ("label" in _fields(path, ply["face"]) or "label" not in _fields(path, points))
    return PlyHeader(ply, size, len(lines), points, is_mesh)


def read_whole(path: Path) -> plyfile.PlyData:
    """Every element, in memory or mapped."""
    lines, size = _header_lines(path)
    if _tidy(lines) != b"".join(lines):
        return plyfile.PlyData.read(io.BytesIO(_tidy(lines) + path.read_bytes()[size:]))
    with suppress(plyfile.PlyElementParseError):  # binary triangles can be mapped, where other polygons must be parsed
        return plyfile.PlyData.read(path, known_list_len=TRIANGLES)
    return plyfile.PlyData.read(path)


def read(path: Path, settings: ReadSettings, findings: Findings) -> Iterator[Chunk | Mesh]:
    header = read_header(path)
    if header.is_mesh:
        yield _read_mesh(path, header, settings)
        return
    element = header.points
    fields = _fields(path, element, settings.label_field)
    findings.asprs = is_asprs(fields.get("label"))
    is_last = not any(other.count for other in header.ply if other is not element)
    if element is not header.ply.elements[0] or _lists(element):
        yield _chunk(path, read_whole(path)[element.name].data, fields, 0)
        return
    with path.open("rb") as file:
        file.seek(header.size)
        if not header.ply.text:
            for start in range(0, element.count, CHUNK_POINTS):
                rows = np.fromfile(file, element.dtype(header.ply.byte_order), min(CHUNK_POINTS, element.count - start))
                yield _chunk(path, rows, fields, start)
            if is_last and len(rest := file.read(HEADER_BYTES)) >= _least_bytes(element, False) and rest.strip(PADDING):
                raise undercounted(path, element.count)
            return
        names = [field.name for field in element.properties]
        row_format = RowFormat(None, ".", len(names), {field: names.index(name) for field, name in fields.items()})
        with io.TextIOWrapper(file, "ascii", "replace") as text:
            lines = _first_lines(path, text, element.count, is_last)
            for chunk in read_rows(path, lines, row_format, findings, header.lines):
                yield replace(chunk, index=chunk.index - header.lines)


def _header_lines(path: Path) -> tuple[list[bytes], int]:
    """The header's lines as they stand, and their size in bytes."""
    with path.open("rb") as file:
        head = file.read(HEADER_BYTES)
    if not (end := re.search(rb"(?<=[\r\n])end_header[ \t]*(\r\n|\n|\r|\Z)", head)):
        raise EOFError("it has no end_header line")
    return head[: end.end()].splitlines(keepends=True), end.end()


def _tidy(lines: list[bytes]) -> bytes:
    """Without the padding, byte-order mark and accented comments that plyfile refuses."""
    stripped = (line.removeprefix(codecs.BOM_UTF8).strip() for line in lines)
    return re.sub(rb"[\x80-\xff]", b"?", b"\n".join(filter(None, stripped))) + b"\n"


def _fields(path: Path, element: plyfile.PlyElement, label_field: str | None = None) -> dict[str, str]:
    return recognise(
        path, [field.name for field in element.properties if field.name not in _lists(element)], label_field
    )


def _lists(element: plyfile.PlyElement) -> list[str]:
    return [field.name for field in element.properties if isinstance(field, plyfile.PlyListProperty)]


def _least_bytes(element: plyfile.PlyElement, text: bool) -> int:
    if text:
        return max(2 * len(element.properties), 1)
    sizes = (np.dtype(getattr(field, "len_dtype", field.val_dtype)).itemsize for field in element.properties)
    return max(sum(sizes), 1)


def _chunk(path: Path, rows: np.ndarray, fields: dict[str, str], start: int) -> Chunk:
    return make_chunk(path, {field: rows[name] for field, name in fields.items()}, np.arange(start, start + len(rows)))


def _first_lines(path: Path, file: TextIO, count: int, is_last: bool) -> Iterator[list[str]]:
    left = count
    for lines in line_batches(path, file):
        yield lines[:left]
        if is_last and not all(map(is_blank, lines[left:])):
            raise undercounted(path, count)
        if not (left := max(left - len(lines), 0)) and not is_last:
            return
    if left:
        raise EOFError(f"its header claims {count:,} points, but it holds {count - left:,}")


def _read_mesh(path: Path, header: PlyHeader, settings: ReadSettings) -> Mesh:
    ply = read_whole(path)
    faces = ply["face"]
    polygons = faces[next((name for name in _lists(faces) if name.startswith("vertex_ind")), "vertex_indices")]
    label = _fields(path, faces, settings.label_field).get("label")
    return Mesh.from_polygons(
        _chunk(path, ply[header.points.name].data, _fields(path, header.points), 0).xyz,
        np.concatenate(polygons).astype(np.int64),
        np.array([len(polygon) for polygon in polygons]),
        label_codes(path, faces[label]) if label else None,
    )
