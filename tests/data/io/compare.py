"""Checks that a classified copy differs from its source in the classes alone."""

import laspy
import numpy as np

from pointrank.data.io import read_every_point
from pointrank.data.io.chunk import Findings, ReadSettings
from pointrank.data.io.edit import LABEL, Edit, Labelled, Labels
from pointrank.data.io.ply import read_whole
from pointrank.data.io.writing import open_writer

CODES = {"ground": 2, "building": 6, "vegetation": 5}
HEADER_FIELDS = (
    *("version", "file_source_id", "uuid", "system_identifier", "generating_software", "creation_date", "point_count"),
    *("scales", "offsets", "mins", "maxs", "number_of_points_by_return", "extra_header_bytes", "extra_vlr_bytes"),
)


def cycle(rows, left=()):
    """Labels that follow from the row: 2, 6, 5, 2, ... The rows `left` get none."""
    labels = np.empty(len(rows), LABEL)
    labels["code"], labels["confidence"] = np.take([2, 6, 5], rows % 3), 0.5 + rows % 2 / 4
    labels[np.isin(rows, left)] = (-1, 0)
    return labels


def rewrite(source, name, left=(), codes=CODES, confidence=False, columns=None):
    target, settings = source.with_name(name), ReadSettings("m", columns, editing=True)
    writer = open_writer(source, target, Edit(codes, confidence), settings)
    chunks = ((np.unique(chunk.index), chunk.records) for chunk in read_every_point(source, settings, Findings()))
    with target.open("wb") as out:
        writer.write(out, Labels(Labelled(rows, cycle(rows, left), records) for rows, records in chunks))
    return target


def same_las(source, target, confidence=False):
    """Returns the copy."""
    before, after = laspy.read(source), laspy.read(target)
    for name in HEADER_FIELDS:
        assert np.array_equal(getattr(before.header, name), getattr(after.header, name)), name
    assert before.header.global_encoding.value == after.header.global_encoding.value
    assert before.point_format.id == after.point_format.id
    assert after.header.are_points_compressed == (target.suffix == ".laz")
    assert _records(before.header.vlrs, confidence) == _records(after.header.vlrs, confidence)
    assert _records(before.evlrs or [], False) == _records(after.evlrs or [], False)
    assert not any(record.user_id == "copc" for record in (*after.header.vlrs, *(after.evlrs or [])))
    for name in set(before.point_format.dimension_names) - {"classification", "ExtraBytes"}:
        assert np.asarray(before[name]).tobytes() == np.asarray(after[name]).tobytes(), name
    size, at = before.point_format.size, 16 if before.point_format.id >= 6 else 15
    old, new = (
        las.points.array.view(np.uint8).reshape(len(las), las.point_format.size)[:, :size] for las in (before, after)
    )
    assert np.array_equal(np.delete(old, at, axis=1), np.delete(new, at, axis=1))
    assert after.point_format.size == size + 4 * confidence
    return after


def _records(records, confidence):
    return [
        (record.user_id, record.record_id, record.description, record.record_data_bytes())
        for record in records
        if record.user_id not in ("copc", "laszip encoded")
        and not (confidence and (record.user_id, record.record_id) == ("LASF_Spec", 4))
    ]


def same_ply(source, target, label):
    """Returns the copy."""
    before, after = read_whole(source), read_whole(target)
    for name in ("text", "byte_order", "comments", "obj_info"):
        assert getattr(before, name) == getattr(after, name)
    for old, new in zip(before, after, strict=True):
        assert (old.name, old.count, old.comments) == (new.name, new.count, new.comments)
        assert list(map(str, old.properties)) == list(map(str, new.properties[: len(old.properties)]))
        for name in {field.name for field in old.properties} - {label}:
            assert all(np.array_equal(*pair, equal_nan=True) for pair in zip(old[name], new[name], strict=True)), name
    return after
