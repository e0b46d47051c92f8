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
from pointrank.data.io.las_writer import LasWriter
from pointrank.errors import InputError, PointrankError
from pointrank.workflows.executors import Failed, Link, Progress
from pointrank.workflows.executors.interface import Executor, attempt
from pointrank.workflows.predict import command, steps
from tests.data.samples import rows_text, write_las, write_ply, write_text
from tests.data.writers.compare import same_las
from tests.inference.examples import AERIAL, BY_LEVEL, CODES, classifier, terraces
from tests.inference.test_clouds import PARTS, SHAPE, UTM

XYZ, LEVEL = terraces(24)
RIGHT = np.take(CODES, LEVEL)
ROOF = (XYZ[:, :2] // 4 == (2, 3)).all(axis=1)
TILES = {"east.laz": XYZ[:, 0] >= 12, "roof.las": ROOF, "old/west.laz": XYZ[:, 0] < 8}


class InProcess(Executor):
    """Saves the start of a process for each job. A job's process dies when it has sent `lives` results."""

    slots, gpu, lives = 1, False, -1

    def __init__(self, *_):
        self.queue = []

    def submit(self, key, job, *arguments):
        self.queue.append((key, job, arguments))

    def events(self):
        while self.queue:
            (key, job, arguments), sent = self.queue.pop(0), []
            end = attempt(key, job, Link("cpu", False, lambda value, sent=sent: not sent.append(value)), arguments)
            for value in sent:
                InProcess.lives -= not isinstance(value, float)
                if InProcess.lives == 0:
                    InProcess.lives, end = -1, Failed(key, "Its process was killed by signal 9.")
                    break
                yield Progress(key, value)
            yield end

    def stop(self, key): ...
    def close(self): ...


@pytest.fixture
def predict(store, tmp_path):
    classifier().save(tmp_path / "model")
    defaults = {"checkpoint": tmp_path / "model", "model": BY_LEVEL, "device": "cpu"}
    return lambda source, output, **options: pointrank.run("predict", input=source, output=output, **defaults | options)


@pytest.fixture
def tiles(tmp_path, monkeypatch):
    monkeypatch.setattr(command, "open_executor", InProcess)
    monkeypatch.setattr(InProcess, "lives", -1)
    for name, rows in TILES.items():
        write_las(tmp_path / "in" / name, XYZ[rows] + UTM, np.ones(rows.sum(), int))
    return tmp_path / "in"


def files_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def test_a_file_is_classified_as_python_does_it_and_the_run_is_tracked(predict, store, tmp_path, capsys):
    old = np.where(np.arange(len(XYZ)) % 50, 1, 9)
    source = write_las(tmp_path / "in" / "a.las", XYZ + UTM, old, intensity=LEVEL)
    outcome = predict(source, tmp_path / "out" / "b.laz", keep="9", confidence=True)
    copy = same_las(source, tmp_path / "out" / "b.laz", confidence=True)
    labels, probabilities = pointrank.load(tmp_path / "model", model=BY_LEVEL).predict(copy.xyz)
    assert np.array_equal(labels, RIGHT)
    assert np.array_equal(copy.classification, np.where(old == 9, 9, labels))
    assert np.array_equal(copy.confidence, np.where(old == 9, 1, probabilities.max(axis=1)))
    assert os.listdir(tmp_path / "out") == ["b.laz"]
    assert store.get_run(outcome.run_id).data.metrics["points"] == len(XYZ)
    assert "a.las: no CRS, so metres are assumed" in capsys.readouterr().out


def test_a_files_colour_reaches_a_model_that_takes_it(predict, tmp_path, capsys):
    (model := classifier(replace(AERIAL, features=("rgb", "normals")), "pointnet")).save(tmp_path / "colour")
    rgb = np.eye(3, dtype=np.uint16)[LEVEL] * 255
    source = write_las(tmp_path / "a.laz", XYZ, LEVEL, **dict(zip(("red", "green", "blue"), rgb.T, strict=True)))
    predict(source, tmp_path / "b.las", checkpoint=tmp_path / "colour", model=None, confidence=True)
    copy = laspy.read(tmp_path / "b.las")
    assert np.array_equal(copy.confidence, model.predict(copy.xyz, rgb=rgb)[1].max(axis=1))
    assert "a.laz: no normals, which the model was trained with" in capsys.readouterr().out


def test_feet_give_the_classes_of_metres(predict, tmp_path):
    las = laspy.read(write_las(tmp_path / "feet.las", (XYZ + UTM) / 0.3048, np.zeros(len(XYZ), int)))
    las.header.add_crs(pyproj.CRS.from_epsg(2222))
    las.write(tmp_path / "feet.las")
    predict(tmp_path / "feet.las", tmp_path / "out")
    assert np.array_equal(laspy.read(tmp_path / "out" / "feet.las").classification, RIGHT)


def test_withheld_points_get_a_class_but_do_not_sway_the_others(predict, tmp_path):
    xyz, withheld = XYZ.copy(), np.arange(len(XYZ)) % 40 == 0
    xyz[withheld, 2] -= 50
    xyz[0, :2] = 900
    predict(write_las(tmp_path / "a.laz", xyz, np.ones(len(xyz), int), withheld=withheld), tmp_path / "b.las")
    found = same_las(tmp_path / "a.laz", tmp_path / "b.las").classification
    assert np.array_equal(found[~withheld], RIGHT[~withheld])
    assert set(found[withheld]) == {2}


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
    assert "a.ply, b.csv: 1 points with NaN" in capsys.readouterr().out


def test_the_faces_of_a_mesh_are_classified(predict, tmp_path):
    square = np.array([[0, 0, 0], [4, 0, 0], [4, 4, 0], [0, 4, 0]])
    xyz = np.vstack([square, square + np.array([4, 0, 4]), square * 1e-4 + (5, 1, 4)])
    predict(write_ply(tmp_path / "a.ply", xyz, faces=np.arange(12).reshape(3, 4)), tmp_path / "b.ply")
    assert plyfile.PlyData.read(tmp_path / "b.ply")["face"]["classification"].tolist() == [2, 6, 6]


def test_a_shape_is_classified_within_its_category(predict, tmp_path):
    classifier(SHAPE, "pointnet", **PARTS).save(tmp_path / "parts")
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


def test_a_folder_job_goes_on_where_it_stopped(predict, tiles, tmp_path, monkeypatch):
    def counts(**options):
        metrics = predict(tiles, tiles / "out", **options).metrics
        return metrics["files/classified"], metrics["files/reused"]

    monkeypatch.setattr(steps, "FREE_DISK_BYTES", 2**80)
    InProcess.lives = 5  # three surveys, one file, and then death
    with pytest.raises(PointrankError, match=r"1 of 3 files(.|\n)*roof.las: Its process was killed") as failure:
        counts()
    assert failure.value.exit_code == 1
    assert counts() == (1, 2)
    assert counts() == (0, 3)
    (tiles / "out" / "east.laz").unlink()
    assert counts() == (1, 2)
    assert counts(confidence=True) == (3, 0)
    write_las(tiles / "far.las", XYZ, np.ones(len(XYZ), int))
    os.utime(tiles / "roof.las", (1, 1))  # its neighbours saw its old points
    assert counts(confidence=True) == (4, 0)
    assert files_in(tiles / "out") == sorted([*TILES, "far.las"])


def test_an_interrupted_file_leaves_the_older_output(predict, tiles, tmp_path, monkeypatch):
    def interrupt(self, out):
        raise KeyboardInterrupt

    monkeypatch.setattr(LasWriter, "_copy_tail", interrupt)
    output = write_text(tmp_path / "out" / "a.laz", "older")
    with pytest.raises(KeyboardInterrupt):
        predict(tiles / "east.laz", output)
    assert (os.listdir(output.parent), output.read_text()) == (["a.laz"], "older")


def test_the_input_is_never_replaced(predict, tiles, tmp_path):
    before = {name: (tiles / name).read_bytes() for name in TILES}
    (tmp_path / "out").mkdir()
    os.link(tiles / "east.laz", tmp_path / "out" / "roof.las")
    one = tiles / "east.laz"
    for source, output in [(one, one), (one, tiles), (tiles, tiles / "old" / ".."), (tiles, tmp_path / "out")]:
        with pytest.raises(InputError, match="never"):
            predict(source, output)
    assert {name: (tiles / name).read_bytes() for name in TILES} == before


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
        ("in/east.laz", "b.las", {"model": None}, "name its factory with --model"),
        ("in/east.laz", "b.las", {"device": "cuda:99"}, "--device cuda:99"),
    ],
)
def test_mistakes_are_refused_before_a_run_is_made(predict, store, tiles, source, output, options, cause):
    with pytest.raises(InputError, match=cause):
        predict(source, output, **options)
    assert store.get_experiment_by_name("pointrank") is None


def test_worker_processes_classify_a_folder(predict, tiles, tmp_path, monkeypatch):
    monkeypatch.setattr(command, "open_executor", pointrank.workflows.executors.open_executor)
    outcome = predict(tiles, tmp_path / "out")
    listing = json.loads((outcome.artifacts / "files.json").read_text())
    assert [sum(file["classes"].values()) for file in listing] == [TILES[name].sum() for name in sorted(TILES)]
    assert np.array_equal(laspy.read(tmp_path / "out" / "roof.las").classification, RIGHT[ROOF])
