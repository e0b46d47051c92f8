import struct

import laspy
import lazrs
import numpy as np
import pyproj
import pytest
from laspy.vlrs.known import GeoKeyDirectoryVlr, GeoKeyEntryStruct, WktCoordinateSystemVlr

from pointrank.data.io import las, laz
from pointrank.errors import InputError
from tests.data.samples import cached_cloud, in_order, read_file, scatter, write_las

FOOT, US_FOOT = 0.3048, 1200 / 3937


def wkt(crs):
    return WktCoordinateSystemVlr(pyproj.CRS(crs).to_wkt())


def geotiff(keys):
    record = GeoKeyDirectoryVlr()
    record.geo_keys = [GeoKeyEntryStruct(key, 0, 1, value) for key, value in keys.items()]
    record.geo_keys_header.number_of_keys = len(keys)
    return record


@pytest.mark.parametrize("suffix", ["las", "LAZ"])
@pytest.mark.parametrize(("version", "point_format"), [("1.2", 0), ("1.2", 3), ("1.4", 6), ("1.4", 8)])
def test_points_keep_their_precision_and_withheld_ones_are_skipped(tmp_path, suffix, version, point_format):
    xyz, codes = scatter()
    xyz += (500_000, 5_400_000, 0)
    withheld = np.arange(len(xyz)) % 7 == 0
    path = write_las(
        tmp_path / f"a.{suffix}", xyz, codes, version=version, point_format=point_format, withheld=withheld
    )
    points, findings = read_file(path)
    assert np.array_equal(points.index, np.flatnonzero(~withheld))
    assert np.abs(points.xyz - xyz[~withheld]).max() < 1e-6
    assert np.array_equal(points.labels, codes[~withheld])
    assert findings.details == ["58 withheld points were skipped"]


@pytest.mark.parametrize(
    ("records", "wkt_flag", "horizontal", "vertical"),
    [
        ([], True, 1, 1),
        (["EPSG:2994"], True, FOOT, FOOT),
        (["EPSG:26910+6360"], True, 1, US_FOOT),
        (["EPSG:2263+5703"], True, US_FOOT, 1),
        ([{1024: 1, 3072: 2263}], False, US_FOOT, US_FOOT),
        ([{1024: 1, 3072: 32104, 3076: 9003}], False, US_FOOT, US_FOOT),
        ([{1024: 1, 3072: 26910, 4099: 9002}], False, 1, FOOT),
        ([{1024: 1, 3072: 26910, 4096: 6360}], False, 1, US_FOOT),
        (["EPSG:26910", {1024: 1, 3072: 26910, 4099: 9002}], True, 1, FOOT),
        (["EPSG:2263", {1024: 1, 3072: 26910}], True, US_FOOT, US_FOOT),
        (["EPSG:2263", {1024: 1, 3072: 26910}], False, 1, 1),
        (["EPSG:26910+5715"], True, 1, -1),
        ([{1024: 1, 3072: 26910, 4096: 5715, 4099: 9002}], False, 1, -FOOT),
        (["EPSG:2154"], True, 1, 1),  # local coordinates, far outside the projection's area
    ],
)
def test_units_come_from_the_crs(tmp_path, records, wkt_flag, horizontal, vertical):
    xyz, codes = scatter(20)
    records = [wkt(record) if isinstance(record, str) else geotiff(record) for record in records]
    points, _ = read_file(write_las(tmp_path / "a.las", xyz, codes, records=records, wkt=wkt_flag))
    assert np.allclose(points.xyz, xyz * (horizontal, horizontal, vertical), rtol=1e-9, atol=1e-9)


def test_given_units_override_the_crs(tmp_path):
    xyz, codes = scatter(20)
    path = write_las(tmp_path / "a.las", xyz, codes, records=[wkt("EPSG:2263")])
    points, findings = read_file(path, units="Metres/feet")
    assert np.allclose(points.xyz, xyz * (1, 1, FOOT))
    assert findings.units == "m/ft (given)"


def degrees():
    xyz, codes = scatter(200)
    return xyz * (1e-4, 1e-4, 1) + (24.9, 60.2, 0), codes


@pytest.mark.parametrize("record", ["EPSG:4326", {1024: 2, 2048: 4326}])
def test_degrees_are_projected_to_true_distances(tmp_path, record):
    xyz, codes = degrees()
    record = wkt(record) if isinstance(record, str) else geotiff(record)
    points, _ = read_file(write_las(tmp_path / "a.las", xyz, codes, scale=1e-7, records=[record]))
    true = pyproj.Geod(ellps="WGS84").inv(*xyz[:-1, :2].T, *xyz[1:, :2].T)[2]
    assert np.allclose(np.linalg.norm(np.diff(points.xyz[:, :2], axis=0), axis=1), true, atol=0.02)
    assert np.allclose(points.xyz[:, 2], xyz[:, 2])


def test_degrees_without_a_crs_are_refused(tmp_path):
    with pytest.raises(InputError, match="look like degrees"):
        cached_cloud(write_las(tmp_path / "a.las", *degrees(), scale=1e-7))


def test_earth_centred_coordinates_are_refused(tmp_path):
    with pytest.raises(InputError, match="Earth-centred"):
        read_file(write_las(tmp_path / "a.las", *scatter(), records=[wkt("EPSG:4978")]))


def test_8_bit_colour_gives_the_same_features_as_16_bit(tmp_path):
    xyz, codes = scatter()
    rgb = np.random.default_rng(0).integers(0, 256, (3, len(xyz)))
    for scale in (1, 256, 257):
        colours = dict(zip(("red", "green", "blue"), rgb * scale, strict=True))
        cloud = cached_cloud(write_las(tmp_path / f"{scale}.las", xyz, codes, **colours))
        assert np.allclose(in_order(cloud).attributes["rgb"], rgb.T / 255, atol=0.004)
        assert any("8-bit colour" in note for note in read_file(cloud.source)[1].details) == (scale == 1)


@pytest.mark.parametrize("suffix", ["las", "laz"])
@pytest.mark.parametrize(
    ("offset", "kind", "value"),
    [(247, "<Q", 401), (247, "<Q", 10**12), (100, "<I", 2**32 - 1), (243, "<I", 2**32 - 1), (96, "<I", 2**32 - 1)],
    ids=["one point", "points", "records", "extended records", "offset"],
)
def test_a_header_that_claims_too_much_is_refused(tmp_path, suffix, offset, kind, value):
    path = write_las(tmp_path / f"a.{suffix}", *scatter())
    data = bytearray(path.read_bytes())
    struct.pack_into(kind, data, offset, value)
    path.write_bytes(data)
    with pytest.raises(InputError, match=rf"a\.{suffix} .*cut off"):
        read_file(path)


def test_a_laz_chunk_table_that_claims_too_much_is_refused(tmp_path):
    path = write_las(tmp_path / "a.laz", *scatter())
    data = bytearray(path.read_bytes())
    [table] = struct.unpack_from("<Q", data, *struct.unpack_from("<I", data, 96))
    struct.pack_into("<I", data, table + 4, 2**32 - 1)
    path.write_bytes(data)
    with pytest.raises(InputError, match="more compressed chunks"):
        read_file(path)


def test_a_laz_layer_that_claims_too_much_is_refused(tmp_path):
    path = write_las(tmp_path / "a.laz", *scatter(), point_format=6)
    data = bytearray(path.read_bytes())
    [points_at] = struct.unpack_from("<I", data, 96)
    struct.pack_into("<I", data, points_at + 8 + 30 + 4, 2**32 - 1)
    path.write_bytes(data)
    with pytest.raises(InputError, match="claims more bytes"):
        read_file(path)


def test_a_laz_chunk_that_claims_too_much_is_refused(tmp_path):
    path = write_las(tmp_path / "a.laz", *scatter(), version="1.2", point_format=3)
    with path.open("r+b") as file:
        header = laspy.LasHeader.read_from(file)
        file.seek(int.from_bytes(file.read(8), "little"))
        lazrs.write_chunk_table(file, [(50_000, 2**32 - 9)], lazrs.LazVlr(header.vlrs.get("LasZipVlr")[0].record_data))
    with pytest.raises(InputError, match="cut off"):
        read_file(path)


@pytest.mark.parametrize(
    ("record", "crs", "place"),
    [
        ("EPSG:3857", 3857, (5.8, 44.9)),
        ({1024: 1, 3072: 3857}, 3857, (-70.3, -33)),
        ("EPSG:4087", 4087, (10, 60)),  # stretched along x alone
        ("EPSG:3413", 3413, (0, 88)),
    ],
)
def test_a_distorted_projection_gives_true_lengths_in_one_frame_for_all_tiles(tmp_path, record, crs, place):
    xyz, codes = scatter(200, side=100)
    project = pyproj.Transformer.from_crs(4326, crs, always_xy=True).transform
    xyz[:, :2] += np.round(project(*place))
    record = wkt(record) if isinstance(record, str) else geotiff(record)
    points, findings = read_file(write_las(tmp_path / "a.las", xyz, codes, records=[record]))
    lon, lat = project(*xyz[:, :2].T, direction="INVERSE")
    true = pyproj.Geod(ellps="WGS84").inv(lon[:-1], lat[:-1], lon[1:], lat[1:])[2]
    assert np.allclose(np.linalg.norm(np.diff(points.xyz[:, :2], axis=0), axis=1), true, atol=0.01)
    assert np.allclose(findings.frame.to_file(points.xyz), xyz, rtol=0, atol=1e-4)
    tile, _ = read_file(write_las(tmp_path / "b.las", xyz[150:], codes[150:], records=[record]))
    assert np.allclose(tile.xyz, points.xyz[150:], rtol=0, atol=1e-6)


def test_a_zone_that_is_cited_in_metres_and_used_in_feet_is_not_taken_for_distorted(tmp_path):
    xyz, codes = scatter(20)
    xyz += (500_000 / FOOT, 5_000_000 / FOOT, 0)
    record = geotiff({1024: 1, 3072: 26910, 3076: 9002})
    points, findings = read_file(write_las(tmp_path / "a.las", xyz, codes, records=[record], wkt=False))
    assert np.allclose(points.xyz, xyz * FOOT, rtol=0, atol=1e-3)
    assert pyproj.Proj(findings.crs)(*xyz[0, :2], inverse=True) == pytest.approx((-123, 45.15), abs=0.01)


def test_marked_noise_is_skipped_unless_its_codes_mean_something_else(tmp_path):
    xyz, codes = scatter(codes=(2, 7, 18))
    path = write_las(tmp_path / "a.laz", xyz, codes)
    assert np.array_equal(read_file(path)[0].index, np.flatnonzero(codes == 2))
    assert np.array_equal(read_file(path, noise=(18,))[0].index, np.flatnonzero(codes != 18))


@pytest.mark.parametrize("suffix", ["las", "laz"])
@pytest.mark.parametrize(("version", "point_format", "at", "kind"), [("1.2", 1, 107, "<I"), ("1.4", 6, 247, "<Q")])
@pytest.mark.parametrize("counted", [0, 12_000, 50_000, 50_099])
def test_a_header_that_counts_too_few_is_refused(tmp_path, suffix, version, point_format, at, kind, counted):
    path = write_las(tmp_path / f"a.{suffix}", *scatter(50_100), version=version, point_format=point_format)
    data = bytearray(path.read_bytes())
    struct.pack_into(kind, data, at, counted)
    path.write_bytes(data)
    with pytest.raises(InputError, match=f"more points than the {counted:,}"):
        read_file(path)


@pytest.mark.parametrize(
    "tail", [bytes(500), b"\0\0LAStools".ljust(18, b"\0") + b"an index" * 20], ids=["zeros", "record"]
)
def test_what_follows_the_points_is_not_taken_for_more(tmp_path, tail):
    path = write_las(tmp_path / "a.las", *scatter(), version="1.2", point_format=1)
    path.write_bytes(path.read_bytes() + tail)
    assert len(read_file(path)[0]) == 400


def test_points_that_compress_to_nothing_are_not_taken_for_more(tmp_path):
    path = write_las(tmp_path / "a.laz", np.zeros((3000, 3)), np.ones(3000, int), version="1.2", point_format=0)
    assert len(read_file(path)[0]) == 3000


@pytest.mark.parametrize("suffix", ["las", "laz"])
def test_the_parts_of_a_file_make_up_the_whole(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(las, "CHUNK_POINTS", 30_000)
    monkeypatch.setattr(laz, "WRITTEN_CHUNK_POINTS", 30_000)  # so that parts start within the file's chunks
    xyz, codes = scatter(70_000)
    xyz = xyz[xyz[:, 0].argsort()] * (1e-3, 1e-3, 1) + (24.49, 60, 0)  # the last part is nearer to another meridian
    path = write_las(tmp_path / f"a.{suffix}", xyz, codes, scale=1e-7, records=[wkt("EPSG:4326")])
    parts = [read_file(path, rows=rows)[0] for rows in las.LasFile(path).parts()]
    assert [len(part) for part in parts] == [30_000, 30_000, 10_000]
    assert np.array_equal(np.vstack([part.xyz for part in parts]), read_file(path)[0].xyz)


def test_a_laz_file_with_huge_chunks_is_read_as_a_stream(tmp_path, monkeypatch):
    monkeypatch.setattr(laz, "MOST_CHUNK_BYTES", 1000)
    xyz, codes = scatter()
    path = write_las(tmp_path / "a.laz", xyz, codes)
    assert not las.LasFile(path).parts()
    assert np.array_equal(read_file(path)[0].labels, codes)
