import pytest

import pointrank
from tests.data.samples import write_las
from tests.inference.examples import BY_LEVEL, classifier
from tests.workflows.predict.tiles import ONES, TILES, UTM, XYZ


@pytest.fixture
def predict(store, tmp_path):
    classifier().save(tmp_path / "model")
    defaults = {"checkpoint": tmp_path / "model", "model": BY_LEVEL, "device": "cpu"}
    return lambda source, output, **options: pointrank.run("predict", input=source, output=output, **defaults | options)


@pytest.fixture
def tiles(tmp_path):
    for name, rows in TILES.items():
        write_las(tmp_path / "in" / name, XYZ[rows] + UTM, ONES[rows])
    return tmp_path / "in"
