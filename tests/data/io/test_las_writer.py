import struct

import laspy
import numpy as np
import pyproj
import pytest
from laspy.vlrs.vlrlist import VLRList

from pointrank.data.io import las, laz
from pointrank.errors import InputError
from tests.data.io.compare import cycle, rewrite, same_las

COUNT = 100
EXPECTED = cycle(np.arange(COUNT))


@pytest.fixture(autouse=True)
def _several_chunks(monkeypatch):
    monkeypatch.setattr(las, "CHUNK_POINTS", 32)
    monkeypatch.setattr(laz, "WRITTEN_CHUNK_POINTS", 16)


def write_noise(path, point_format=6, extras=(("amplitude", "u2"), ("normal", "3f8")), crs=32632):
    """Random bits in every field."""
    header = laspy.LasHeader(point_format=point_format)
    header.add_extra_dims([laspy.ExtraBytesParams(*extra) for extra in extras])
    header.add_crs(pyproj.CRS.from_epsg(crs))
    header.vlrs.append(laspy.VLR("somebody", 7, "their own", b"\1\2\3"))
    header.extra_vlr_bytes = b"\xdd\xcc"
    noise = np.random.default_rng(point_format).bytes(COUNT * header.point_format.size)
    las = laspy.LasData(header, laspy.PackedPointRecord.from_buffer(bytearray(noise), header.point_format))
    if point_format >= 9:
        las.scanner_channel[:] = 1
    if point_format >= 6:
        las.evlrs = VLRList([laspy.VLR("somebody", 8, "after the points", b"tail")])
    las.write(path)
    return path


@pytest.mark.parametrize("point_format", range(11))
@pytest.mark.parametrize(("source", "target"), [("a.las", "b.laz"), ("a.laz", "b.las")])
def test_only_the_class_changes(tmp_path, point_format, source, target):
    source = write_noise(tmp_path / source, point_format)
    assert np.array_equal(same_las(source, rewrite(source, target)).classification, EXPECTED["code"])


@pytest.mark.parametrize("point_format", range(11))
@pytest.mark.parametrize("confidence", [False, True])
def test_laszip_reads_the_same_points(tmp_path, point_format, confidence):
    source = write_noise(tmp_path / "a.las", point_format)
    plain, compressed = (rewrite(source, name, confidence=confidence) for name in ("b.las", "b.laz"))
    by_laszip = laspy.read(compressed, laz_backend=laspy.LazBackend.Laszip)
    assert by_laszip.points.array.tobytes() == laspy.read(plain).points.array.tobytes()


def test_a_plain_copy_differs_in_one_byte_a_point(tmp_path):
    source = write_noise(tmp_path / "a.las")
    old, new = (np.fromfile(path, np.uint8) for path in (source, rewrite(source, "b.las")))
    header = laspy.read(source).header
    assert set((np.flatnonzero(old != new) - header.offset_to_point_data) % header.point_format.size) == {16}


@pytest.mark.parametrize(
    ("extras", "name"),
    [((), "confidence"), ([("amplitude", "u2")], "confidence"), ([("Confidence", "f4")], "pointrank_confidence")],
)
def test_confidence_is_added_once_and_kept_classes_stay(tmp_path, extras, name):
    source = write_noise(tmp_path / "a.las", 1, extras)
    old = np.asarray(laspy.read(source).classification)
    kept = np.isin(old, (7, 9))
    first = rewrite(source, "b.laz", np.flatnonzero(kept), confidence=True)
    copy = same_las(source, first, confidence=True)
    assert kept.any()
    assert np.array_equal(copy.classification, np.where(kept, old, EXPECTED["code"]))
    assert np.array_equal(copy[name], np.where(kept, 0, EXPECTED["confidence"]))
    again = same_las(source, rewrite(first, "c.las", confidence=True), confidence=True)
    assert again.point_format == copy.point_format
    assert np.array_equal(again[name], EXPECTED["confidence"])


def test_confidence_comes_after_bytes_that_no_record_describes(tmp_path):
    source = write_noise(tmp_path / "a.las")
    source.write_bytes(source.read_bytes().replace(b"LASF_Spec", b"elsewhere"))
    copy = same_las(source, rewrite(source, "b.las", confidence=True), confidence=True)
    assert np.array_equal(copy.confidence, EXPECTED["confidence"])


@pytest.mark.parametrize("name", ["b.las", "b.laz"])
def test_the_waveforms_of_las_1_3_move_with_their_pointer(tmp_path, name):
    source = write_noise(tmp_path / "a.las", 4)
    data, waveforms = bytearray(source.read_bytes()), b"waveform record" * 9
    struct.pack_into("<Q", data, 227, len(data))
    source.write_bytes(data + waveforms)
    target = rewrite(source, name, confidence=True)
    assert target.read_bytes()[laspy.read(target).header.start_of_waveform_data_packet_record :] == waveforms


def test_waveforms_of_several_channels_are_not_compressed(tmp_path):
    las = laspy.read(source := write_noise(tmp_path / "a.las", 9))
    las.scanner_channel[70:] = 2
    las.write(source)
    same_las(source, rewrite(source, "b.las"))
    with pytest.raises(InputError, match="several scanner channels"):
        rewrite(source, "b.laz")


@pytest.mark.parametrize(
    ("point_format", "arguments", "cause"),
    [
        (3, {"codes": {"wire": 32}}, "point format 3 holds classes up to 31, but the model writes wire as 32"),
        (6, {"codes": {"wire": 256}}, "point format 6 holds classes up to 255"),
        (6, {"name": "b.ply"}, "End the name in .las, .laz"),
    ],
)
def test_what_cannot_be_written_is_refused_first(tmp_path, point_format, arguments, cause):
    source = write_noise(tmp_path / "a.las", point_format)
    with pytest.raises(InputError, match=cause):
        rewrite(source, **{"name": "b.las"} | arguments)
    assert list(tmp_path.iterdir()) == [source]
