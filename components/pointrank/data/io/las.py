"""LAS, LAZ and COPC."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import laspy
import lazrs
import numpy as np
from laspy import DecompressionSelection as Layers

from pointrank.data.io.chunk import CHUNK_POINTS, Chunk, Findings, Reading
from pointrank.data.io.crs import stated_units
from pointrank.data.io.fields import find_label_field, label_codes
from pointrank.data.io.units import Units
from pointrank.errors import InputError

ALL_LAYERS, PLAIN_LAYERS = Layers.all(), Layers.base() | Layers.Z | Layers.CLASSIFICATION | Layers.FLAGS
"""LAZ stores the fields of point formats 6 to 10 apart, and can skip those that are not needed."""
CHUNK_BYTES = 2**26
LAYERS = {6: 9, 7: 10, 8: 11, 9: 10, 10: 12}  # in a LAZ chunk, by point format
RECORD_HEADER_BYTES, SMALLEST_POINT_BYTES = 54, 20


def open_las(path: Path, layers: Layers = ALL_LAYERS) -> laspy.LasReader:
    """A reader for a file that is as long as its header says."""
    size, backend = path.stat().st_size, None
    with path.open("rb") as file:
        _check_tables(file, size)
        file.seek(0)
        header = laspy.LasHeader.read_from(file)
        if header.are_points_compressed and header.point_count:
            packing = lazrs.LazVlr(header.vlrs.get("LasZipVlr")[0].record_data)
            _check_chunks(file, size, header, packing)
            if not packing.uses_variable_size_chunks() and packing.chunk_size() * packing.item_size() > CHUNK_BYTES:
                backend = laspy.LazBackend.Lazrs  # the parallel one sets memory aside for a whole LAZ chunk
    end = header.start_of_first_evlr if header.number_of_evlrs else size
    room = max(end - header.offset_to_point_data, 0) // header.point_format.size
    if not header.are_points_compressed and room < header.point_count:
        raise InputError(
            f"{path} is cut off: its header claims {header.point_count:,} points, but it holds {room:,}. "
            "Download or export it again."
        )
    return laspy.open(path, laz_backend=backend, decompression_selection=layers)


def _check_tables(file: BinaryIO, size: int) -> None:
    """laspy and lazrs trust these counts, so a damaged one would take hours or end the process."""

    def number(offset: int, length: int) -> int:
        file.seek(min(offset, size))
        return int.from_bytes(file.read(length), "little")

    if file.read(4) != b"LASF":
        raise ValueError("it does not start as a LAS file does")
    points_at, has_extended_records, is_laz = number(96, 4), number(25, 1) >= 4, number(104, 1) >= 128
    if not number(100, 4) * RECORD_HEADER_BYTES <= points_at <= size:
        raise EOFError("its header claims more records than it holds")
    if has_extended_records and (count := number(243, 4)) and number(235, 8) + count * RECORD_HEADER_BYTES > size:
        raise EOFError("its header claims records past its end")
    if is_laz:
        table_at = number(points_at, 8)
        table_at = number(size - 8, 8) if table_at == 2**64 - 1 else table_at  # where a stream's writer puts it
        if number(table_at + 4, 4) * SMALLEST_POINT_BYTES > size:
            raise EOFError("it claims more compressed chunks than it holds")


def _check_chunks(file: BinaryIO, size: int, header: laspy.LasHeader, packing: lazrs.LazVlr) -> None:
    """lazrs also trusts a chunk's length and, in LAZ 1.4, the layer sizes that follow its first point and count."""
    layers = LAYERS[header.point_format.id] + header.point_format.num_extra_bytes if header.point_format.id >= 6 else 0
    start = file.seek(header.offset_to_point_data) + 8
    with suppress(lazrs.LazrsError):  # without a table, the chunks are read one after another
        for points, length in lazrs.read_chunk_table(file, packing):
            file.seek(start + packing.item_size() + 4)
            start += length
            if start > size or (points and length and np.frombuffer(file.read(4 * layers), "<u4").sum() > length):
                raise ValueError("a compressed chunk claims more bytes than it holds")


def read(path: Path, reading: Reading, findings: Findings) -> Iterator[Units | Chunk]:
    with open_las(path, PLAIN_LAYERS if reading.attributes == () and not reading.label_field else ALL_LAYERS) as reader:
        header = reader.header
        if not reading.units and (units := stated_units(path, header, findings.notes)):
            yield units
        names = list(header.point_format.dimension_names)
        label = find_label_field(path, names, reading.label_field or "classification")
        done = withheld = brightest = 0
        for records in reader.chunk_iterator(min(CHUNK_POINTS, CHUNK_BYTES // header.point_format.size)):
            rows = np.arange(done, done + len(records))
            done += len(records)
            if (hidden := np.asarray(records.withheld, bool)).any():
                withheld += int(hidden.sum())
                records, rows = records[~hidden], rows[~hidden]
            xyz = np.column_stack([records.x, records.y, records.z])
            attributes = _attributes(records, names, reading)
            brightest = np.max(attributes.get("rgb", 0), initial=brightest)
            yield Chunk(xyz, rows, label_codes(path, np.asarray(records[label])), attributes)
        if done < header.point_count:
            raise EOFError(f"its header claims {header.point_count:,} points, but it holds {done:,}")
        if withheld:
            findings.notes.append(f"{withheld:,} withheld points were skipped")
        if 0 < brightest < 256:
            findings.notes.append("8-bit colour in 16-bit fields was scaled up")


def _attributes(records: laspy.ScaleAwarePointRecord, names: list[str], reading: Reading) -> dict[str, np.ndarray]:
    fields = {
        "rgb": ("red", "green", "blue"),
        "normals": ("NormalX", "NormalY", "NormalZ"),
        "intensity": ("Reflectance",) if "Reflectance" in names else ("intensity",),
        "returns": ("return_number", "number_of_returns"),
    }
    return {
        attribute: np.column_stack([records[name] for name in needed])
        for attribute, needed in fields.items()
        if reading.needs(attribute) and all(name in names for name in needed)
    }
