"""`predict --executor ray`, against the real parts of conftest.py."""

import laspy
import numpy as np

from tests.data.samples import write_las
from tests.faults.processes import MARKS
from tests.inference.examples import BY_LEVEL, classifier
from tests.workflows.predict.tiles import RIGHT, TILES, XYZ

pytestmark = MARKS


def test_a_folder_is_classified_on_a_cluster(cluster, tmp_path):
    classifier().save(tmp_path / "model")
    for name, rows in TILES.items():
        write_las(tmp_path / "in" / name, XYZ[rows], np.ones(rows.sum(), int))
    paths = {"checkpoint": tmp_path / "model", "input": tmp_path / "in", "output": tmp_path / "out"}
    predict = cluster.start("predict", model=BY_LEVEL, **paths)
    assert predict.wait() == 0, predict.output
    for name, rows in TILES.items():
        assert np.array_equal(laspy.read(tmp_path / "out" / name).classification, RIGHT[rows])
