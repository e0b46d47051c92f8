"""Every public sample file is classified with nothing else changed, or refused with its true reason."""

import json
import shutil
import subprocess

import laspy
import numpy as np
import pytest

import pointrank
from pointrank.data.io import FORMATS
from pointrank.errors import InputError
from tests.data.io.compare import same_las, same_ply
from tests.inference.examples import BY_LEVEL, CODES, classifier

pytestmark = pytest.mark.slow

REFUSED = {"sized_dims.ply": "has no element with x, y and z"}


def points_for_pdal(path):
    """How many points PDAL reads from the file; None if it cannot."""
    stages = json.dumps([str(path), {"type": "filters.stats", "dimensions": "X"}])
    if not shutil.which("pdal"):
        pytest.fail("This test needs PDAL on the PATH: micromamba install -c conda-forge pdal")
    done = subprocess.run(
        ["pdal", "pipeline", "--stdin", "--metadata=stdout"], input=stages, text=True, capture_output=True
    )
    return None if done.returncode else json.loads(done.stdout)["stages"]["filters.stats"]["statistic"][0]["count"]


@pytest.mark.parametrize(("folder", "confidence"), [("formats", False), ("formats", True), ("aerial", True)])
def test_real_files(shared, store, tmp_path, folder, confidence):
    classifier().save(tmp_path / "model")
    source = shared / "data" / folder
    options = {"checkpoint": "model", "model": BY_LEVEL, "confidence": confidence, "input": source, "output": "out"}
    inputs = [path for path in source.rglob("*") if path.suffix in FORMATS]
    if refused := [path for path in inputs if path.name in REFUSED]:
        with pytest.raises(InputError, match=f"{len(refused)} of {len(inputs)} files") as failure:
            pointrank.run("predict", **options)
        assert all(f"{path} {REFUSED[path.name]}" in str(failure.value) for path in refused)
    else:
        pointrank.run("predict", **options)

    for path in set(inputs) - set(refused):
        output = tmp_path / "out" / path.relative_to(source).with_name(path.name.replace(".copc", ""))
        if path.suffix == ".ply":
            copy = same_ply(path, output, "label")
            [codes] = [part[name] for part in copy for name in ("label", "classification") if name in part]
            count, waveforms = copy["vertex"].count, False
        else:
            copy = same_las(path, output, confidence)
            old = laspy.read(path)
            kept = np.isin(old.classification, (7, 18, 12) if old.point_format.id < 6 else (7, 18)) | (
                np.asarray(old.withheld) > 0
            )
            assert np.array_equal(np.asarray(copy.classification)[kept], np.asarray(old.classification)[kept]), path
            codes, count = np.asarray(copy.classification)[~kept], len(copy)
            waveforms = copy.point_format.has_waveform_packet  # PDAL opens no such file, ours or the original
            assert not confidence or (copy[list(copy.point_format.dimension_names)[-1]] >= 0.333).all(), path
        assert set(codes.tolist()) <= set(CODES), path
        assert not count or points_for_pdal(output) == (None if waveforms else count), path
