"""LAS, LAZ and COPC."""

from collections.abc import Iterator
from pathlib import Path

import laspy
import numpy as np

from pointrank.data.chunk import CHUNK_POINTS, Chunk, Findings, Reading
from pointrank.data.readers.crs import stated_units
from pointrank.data.readers.fields import find_label_field, label_codes
from pointrank.data.readers.units import Units
from pointrank.errors import InputError

CHUNK_BYTES = 2**26


def open_las(path: Path) -> laspy.LasReader:
    """A reader for a file that is as long as its header says."""
    reader = laspy.open(path)
    header = reader.header
    room = (path.stat().st_size - header.offset_to_point_data) // header.point_format.size
    if not header.are_points_compressed and room < header.point_count:
        reader.close()
        raise InputError(
            f"{path} is cut off: its header claims {header.point_count:,} points, but it holds {max(room, 0):,}. "
            "Download or export it again."
        )
    return reader


def read(path: Path, reading: Reading, findings: Findings) -> Iterator[Units | Chunk]:
    with open_las(path) as reader:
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
            attributes = _attributes(records, names)
            brightest = np.max(attributes.get("rgb", 0), initial=brightest)
            yield Chunk(xyz, rows, label_codes(path, np.asarray(records[label])), attributes)
        if done < header.point_count:
            raise EOFError(f"its header claims {header.point_count:,} points, but it holds {done:,}")
        if withheld:
            findings.notes.append(f"{withheld:,} withheld points were skipped")
        if 0 < brightest < 256:
            findings.notes.append("8-bit colour in 16-bit fields was scaled up")


def _attributes(records: laspy.ScaleAwarePointRecord, names: list[str]) -> dict[str, np.ndarray]:
    fields = {
        "rgb": ("red", "green", "blue"),
        "normals": ("NormalX", "NormalY", "NormalZ"),
        "intensity": ("Reflectance",) if "Reflectance" in names else ("intensity",),
        "returns": ("return_number", "number_of_returns"),
    }
    return {
        attribute: np.column_stack([records[name] for name in needed])
        for attribute, needed in fields.items()
        if all(name in names for name in needed)
    }
