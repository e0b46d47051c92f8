import json
import os
import shutil
from dataclasses import replace

import laspy
import numpy as np
import plyfile
import pyproj
import pytest

import pointrank
from pointrank.errors import InputError
from pointrank.sampling.spec import SampleSpec
from tests.data.io.compare import same_las
from tests.data.samples import rows_text, write_las, write_ply, write_text
from tests.inference.examples import AERIAL, BY_LEVEL, classifier
from tests.workflows.predict.tiles import LEVEL, ONES, RIGHT, ROOF, TILES, UTM, XYZ, classes_in, files_in


def test_a_file_is_classified_as_python_does_it_and_the_run_is_tracked(predict, store, tmp_path, capsys):
    old = np.where(np.arange(len(XYZ)) % 50, 1, 9)
    source = write_las(tmp_path / "in" / "a.las", XYZ + UTM, old, intensity=LEVEL)
    outcome = predict(source, tmp_path / "out" / "b.laz", keep="9", confidence=True)
    copy = same_las(source, tmp_path / "out" / "b.laz", confidence=True)
    labels, probabilities = pointrank.load(tmp_path / "model", model=BY_LEVEL).predict(copy.xyz)
    assert np.array_equal(labels, RIGHT)
    assert np.array_equal(copy.classification, np.where(old == 9, 9, labels))
    assert np.allclose(copy.confidence, np.where(old == 9, 1, probabilities.max(axis=1)), atol=1e-5)
    assert os.listdir(tmp_path / "out") == ["b.laz"]
    assert store.get_run(outcome.run_id).data.metrics["points"] == len(XYZ)
    assert "a.las: no CRS, so metres are assumed" in capsys.readouterr().out


def test_the_review_pictures_the_doubtful_place(predict, tmp_path):
    xyz = XYZ.copy()
    xyz[ROOF, 2] = 2  # halfway between two classes
    outcome = predict(write_las(tmp_path / "a.laz", xyz + UTM, ONES), tmp_path / "b.laz")
    first = json.loads((outcome.artifacts / "review.geojson").read_text())["features"][0]["properties"]
    assert [first["x"], first["y"]] == pytest.approx(UTM[:2] + np.array([10, 14]), abs=1)
    assert "<b>1.</b> a.laz, at x 512012.0, y 5419012.0" in (outcome.artifacts / "report.html").read_text()


def test_a_files_colour_reaches_a_model_that_takes_it(predict, tmp_path, capsys):
    (model := classifier(replace(AERIAL, inputs=("rgb@1", "normals@1")), "pointnet")).save(tmp_path / "colour")
    rgb = np.eye(3, dtype=np.uint16)[LEVEL] * 255
    source = write_las(tmp_path / "a.laz", XYZ, LEVEL, **dict(zip(("red", "green", "blue"), rgb.T, strict=True)))
    predict(source, tmp_path / "b.las", checkpoint=tmp_path / "colour", model=None, confidence=True)
    copy = laspy.read(tmp_path / "b.las")
    assert np.allclose(copy.confidence, model.predict(copy.xyz, rgb=rgb)[1].max(axis=1), atol=1e-5)
    assert "a.laz: no normals, which the model was trained with" in capsys.readouterr().out


@pytest.mark.parametrize("echoes", [1, 2])
def test_single_returns_count_as_returns_beside_a_tile_with_more(predict, tmp_path, capsys, echoes):
    classifier(replace(AERIAL, inputs=("returns@1",)), "pointnet").save(tmp_path / "returns")
    for name, rows, count in ("bare.laz", XYZ[:, 0] < 12, 1), ("wood.laz", XYZ[:, 0] >= 12, echoes):
        returns = {"return_number": ONES[rows], "number_of_returns": count * ONES[rows]}
        write_las(tmp_path / "in" / name, XYZ[rows] + UTM, ONES[rows], **returns)
    predict(tmp_path / "in", tmp_path / "out", checkpoint=tmp_path / "returns", model=None)
    assert ("no returns" in capsys.readouterr().out) == (echoes == 1)


def test_feet_give_the_classes_of_metres(predict, tmp_path):
    las = laspy.read(write_las(tmp_path / "feet.las", (XYZ + UTM) / 0.3048, np.zeros(len(XYZ), int)))
    las.header.add_crs(pyproj.CRS.from_epsg(2222))
    las.write(tmp_path / "feet.las")
    predict(tmp_path / "feet.las", tmp_path / "out")
    assert np.array_equal(laspy.read(tmp_path / "out" / "feet.las").classification, RIGHT)


def test_units_and_columns_can_be_given(predict, tmp_path):
    source = write_text(tmp_path / "a.txt", rows_text(np.arange(len(XYZ)), XYZ / 0.3048))
    with pytest.raises(InputError, match="--columns"):
        predict(source, tmp_path / "b.txt")
    predict(source, tmp_path / "b.txt", units="ft", columns="id,x,y,z")
    assert np.array_equal(np.loadtxt(tmp_path / "b.txt")[:, 4], RIGHT)


@pytest.mark.parametrize(("version", "point_format"), [("1.2", 1), ("1.4", 6)])
def test_noise_withheld_points_and_overlap_keep_their_class(predict, tmp_path, version, point_format):
    xyz, old = XYZ.copy(), np.resize([7, 18, 12, 4, *[1] * 36], len(XYZ))
    xyz[np.isin(old, (7, 18, 4)), 2] -= 50
    source = write_las(tmp_path / "a.laz", xyz, old, version=version, point_format=point_format, withheld=old == 4)
    outcome = predict(source, tmp_path / "b.las")
    kept = np.isin(old, (7, 18, 4, 12) if point_format < 6 else (7, 18, 4))
    found = np.asarray(same_las(source, tmp_path / "b.las").classification)
    assert np.array_equal(found, np.where(kept, old, RIGHT))
    [listed] = json.loads((outcome.artifacts / "files.json").read_text())
    assert (listed["kept"], sum(listed["classes"].values())) == (kept.sum(), len(old))
    assert listed["classes"].items() >= {"ground": (found == 2).sum(), "noise": np.isin(old, (7, 18)).sum()}.items()


def test_codes_that_are_not_noise_are_classified(predict, tmp_path):
    source = write_las(tmp_path / "a.las", XYZ, np.resize([7, 12], len(XYZ)), version="1.2", point_format=1)
    predict(source, tmp_path / "b.las", keep="none")
    assert np.array_equal(classes_in(tmp_path / "b.las"), RIGHT)
    classifier(codes=(7, 12, 5)).save(tmp_path / "own")
    predict(source, tmp_path / "c.las", checkpoint=tmp_path / "own")
    assert np.array_equal(classes_in(tmp_path / "c.las"), np.take((7, 12, 5), LEVEL))


def test_text_and_ply_keep_their_order_around_rows_that_are_not_points(predict, tiles, tmp_path, capsys):
    xyz = np.vstack([XYZ[:5], [np.nan] * 3, XYZ[5:]])
    shutil.rmtree(tiles)
    write_ply(tiles / "a.ply", xyz)
    write_text(tiles / "b.csv", "x,y,z\n# a comment\n" + rows_text(xyz, separator=","))
    write_text(tiles / "index.txt", "a.ply\nb.csv\n")
    predict(tiles, tmp_path / "out")
    expected = np.insert(RIGHT, 5, 0)
    assert np.array_equal(plyfile.PlyData.read(tmp_path / "out" / "a.ply")["vertex"]["classification"], expected)
    assert np.array_equal(np.loadtxt(tmp_path / "out" / "b.csv", delimiter=",", skiprows=1)[:, 3], expected)
    assert "a.ply, b.csv: points with NaN" in capsys.readouterr().out


def test_the_faces_of_a_mesh_are_classified(predict, tmp_path):
    square = np.array([[0, 0, 0], [4, 0, 0], [4, 4, 0], [0, 4, 0]])
    xyz = np.vstack([square, square + np.array([4, 0, 4]), square * 1e-4 + (5, 1, 4)])
    predict(write_ply(tmp_path / "a.ply", xyz, faces=np.arange(12).reshape(3, 4)), tmp_path / "b.ply")
    assert plyfile.PlyData.read(tmp_path / "b.ply")["face"]["classification"].tolist() == [2, 6, 6]


def test_a_shape_is_classified_within_its_category(predict, tmp_path):
    parts = {"classes": tuple("abcde"), "codes": range(5), "categories": {"Cap": (0, 1), "Bag": (2, 3, 4)}}
    classifier(SampleSpec("shapes", "shape", 1.0, 128), "pointnet", **parts).save(tmp_path / "parts")
    source = write_text(tmp_path / "a.pts", rows_text(XYZ[:200]))
    predict(source, tmp_path / "b.pts", checkpoint=tmp_path / "parts", model=None, category="bag")
    assert set(np.loadtxt(tmp_path / "b.pts")[:, 3]) <= {2, 3, 4}


def test_tiles_lend_context_and_a_bad_file_stops_no_other(predict, tiles, tmp_path):
    (tiles / "cut.laz").write_bytes((tiles / "east.laz").read_bytes()[:900])
    with pytest.raises(InputError, match=r"1 of 4 files were not classified(.|\n)*cut.laz is damaged or cut off"):
        predict(tiles, tmp_path / "out")
    assert files_in(tmp_path / "out") == sorted(TILES)
    for name, rows in TILES.items():
        assert np.array_equal(same_las(tiles / name, tmp_path / "out" / name).classification, RIGHT[rows])


def test_an_empty_tile_and_files_that_are_skipped_are_named(predict, tiles, tmp_path, capsys):
    write_las(tiles / "empty.laz", XYZ[:0], ONES[:0])
    write_las(tiles / "noise.laz", XYZ[:9], 7 * ONES[:9])
    np.save(tiles / "other.npy", XYZ)
    predict(tiles, tmp_path / "out")
    told = capsys.readouterr().out
    assert "empty.laz: no points" in told
    assert told.index("other.npy") < told.index("no CRS")
    assert [classes_in(tmp_path / "out" / name).tolist() for name in ("empty.laz", "noise.laz")] == [[], [7] * 9]
    with pytest.raises(InputError, match="has no points"):
        predict(tiles / "empty.laz", tmp_path / "b.laz")


@pytest.mark.parametrize(
    ("source", "output", "options", "cause"),
    [
        ("none.las", "b.las", {}, "none.las does not exist"),
        ("model", "out", {}, "has no point-cloud file"),
        ("in", "b.las", {}, "name a folder here too"),
        ("in/east.laz", "b.txt", {}, "keeps its format"),
        ("in/east.laz", "in/roof.las/b.las", {}, "not a folder that you can write to"),
        ("in/east.laz", "b.las", {"checkpoint": "nowhere"}, "nowhere does not exist"),
        ("in/east.laz", "b.las", {"checkpoint": "in"}, "is not a checkpoint"),
        ("in/east.laz", "b.las", {"checkpoint": "0" * 32}, "no such run"),
        ("in/east.laz", "b.las", {"checkpoint": "models:/none@winner"}, "cannot be fetched"),
        ("in/east.laz", "b.las", {"units": "yards"}, "Unknown units"),
        ("in/east.laz", "b.las", {"codes": "{building: 300}"}, "holds classes up to 255"),
        ("in/east.laz", "b.las", {"model": None}, "name its factory with --model"),
        ("in/east.laz", "b.las", {"device": "cuda:99"}, "--device cuda:99"),
    ],
)
def test_mistakes_are_refused_before_a_run_is_made(predict, store, tiles, source, output, options, cause):
    with pytest.raises(InputError, match=cause):
        predict(source, output, **options)
    assert store.get_experiment_by_name("pointrank") is None
