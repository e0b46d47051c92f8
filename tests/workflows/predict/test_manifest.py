"""Nothing is replaced but what pointrank wrote and nobody changed."""

import os

import numpy as np
import pytest

from pointrank.data.io.las_writer import LasWriter
from pointrank.errors import InputError, PointrankError
from tests.data.samples import write_las, write_text
from tests.workflows.predict.tiles import ONES, RIGHT, ROOF, TILES, XYZ, classes_in, files_in


def counts(outcome):
    return tuple(outcome.metrics[f"files/{name}"] for name in ("classified", "reused", "left_alone"))


def correct(path):
    """One byte, with the file's size and time left as they were."""
    status, data = path.stat(), bytearray(path.read_bytes())
    data[-20] ^= 1
    path.write_bytes(data)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    return data


def test_a_folder_job_does_only_what_has_changed(predict, tiles):
    out = tiles / "out"
    assert counts(first := predict(tiles, out)) == (3, 0, 0)
    assert counts(again := predict(tiles, out)) == (0, 3, 0)
    assert (again.artifacts / "review.geojson").read_text() == (first.artifacts / "review.geojson").read_text()
    (out / "roof.las").unlink()
    os.utime(out / "east.laz", (1, 1))  # its contents are still pointrank's
    assert counts(predict(tiles, out)) == (1, 2, 0)
    assert np.array_equal(classes_in(out / "roof.las"), RIGHT[ROOF])
    assert counts(predict(tiles, out, confidence=True)) == (3, 0, 0)
    write_las(tiles / "far.las", XYZ, ONES)
    assert counts(predict(tiles, out, confidence=True)) == (1, 3, 0)
    os.utime(tiles / "roof.las", (1, 1))  # its neighbours saw its old points
    assert counts(predict(tiles, out, confidence=True)) == (3, 1, 0)
    assert files_in(out) == sorted([*TILES, "far.las"])


def test_a_corrected_output_is_left_alone_and_named(predict, tiles, tmp_path, capsys):
    out = tmp_path / "out"
    predict(tiles, out)
    corrected = correct(out / "roof.las")
    assert counts(predict(tiles, out)) == (0, 2, 1)
    assert counts(predict(tiles, out, confidence=True)) == (2, 0, 1)
    assert f"(--overwrite replaces them): {out / 'roof.las'}" in capsys.readouterr().out
    with pytest.raises(InputError, match="was changed after pointrank wrote it"):
        predict(tiles / "roof.las", out / "roof.las")
    assert (out / "roof.las").read_bytes() == corrected
    assert counts(predict(tiles, out, confidence=True, overwrite=True)) == (1, 2, 0)
    assert np.array_equal(classes_in(out / "roof.las"), RIGHT[ROOF])


def test_somebody_elses_file_needs_overwrite_and_pointranks_own_does_not(predict, tiles, tmp_path):
    output = write_text(tmp_path / "b.laz", "a delivery")
    with pytest.raises(InputError, match="--overwrite"):
        predict(tiles / "east.laz", output)
    assert output.read_text() == "a delivery"
    predict(tiles / "east.laz", output, overwrite=True)
    predict(tiles / "old/west.laz", output)
    assert np.array_equal(classes_in(output), RIGHT[TILES["old/west.laz"]])


def test_without_the_cache_only_missing_outputs_are_written(predict, tiles, tmp_path, monkeypatch):
    predict(tiles, tmp_path / "out")
    (tmp_path / "out" / "roof.las").unlink()
    monkeypatch.setenv("POINTRANK_CACHE", str(tmp_path / "another machine"))
    assert counts(predict(tiles, tmp_path / "out", confidence=True)) == (1, 0, 2)
    assert np.array_equal(classes_in(tmp_path / "out" / "roof.las"), RIGHT[ROOF])


def test_a_file_that_appears_while_the_command_runs_is_left_alone(predict, tiles, tmp_path, monkeypatch):
    monkeypatch.setattr(LasWriter, "_copy_tail", lambda *_: write_text(tmp_path / "out" / "a.laz", "theirs"))
    with pytest.raises(InputError, match="while this command ran"):
        predict(tiles / "east.laz", tmp_path / "out" / "a.laz")
    assert [path.read_text() for path in (tmp_path / "out").iterdir()] == ["theirs"]


@pytest.mark.parametrize(
    ("error", "raised"), [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(28, "No space left"), PointrankError)]
)
def test_a_file_that_is_not_finished_leaves_the_older_output(predict, tiles, tmp_path, monkeypatch, error, raised):
    def fail(self, out):
        raise error

    monkeypatch.setattr(LasWriter, "_copy_tail", fail)
    output = write_text(tmp_path / "out" / "a.laz", "older")
    with pytest.raises(raised):
        predict(tiles / "east.laz", output, overwrite=True)
    assert (os.listdir(output.parent), output.read_text()) == (["a.laz"], "older")


def test_the_input_is_never_replaced(predict, tiles, tmp_path):
    before = {name: (tiles / name).read_bytes() for name in TILES}
    (tmp_path / "out").mkdir()
    os.link(tiles / "east.laz", tmp_path / "out" / "roof.las")
    one = tiles / "east.laz"
    for source, output in [(one, one), (one, tiles), (tiles, tiles / "old" / ".."), (tiles, tmp_path / "out")]:
        with pytest.raises(InputError, match="never"):
            predict(source, output, overwrite=True)
    assert {name: (tiles / name).read_bytes() for name in TILES} == before
