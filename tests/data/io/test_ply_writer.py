import numpy as np
import pytest

from pointrank.data.io import ply_writer
from pointrank.errors import InputError
from tests.data.io.compare import cycle, rewrite, same_ply
from tests.data.samples import scatter, write_ply

XYZ, OLD = scatter(20, codes=(1, 9))
EXPECTED = cycle(np.arange(20))
ENCODINGS = pytest.mark.parametrize("encoding", [{"text": True}, {"byte_order": "<"}, {"byte_order": ">"}], ids=str)


@ENCODINGS
def test_points_get_a_class_and_a_confidence(tmp_path, monkeypatch, encoding):
    monkeypatch.setattr(ply_writer, "CHUNK_POINTS", 8)
    source = write_ply(tmp_path / "a.ply", XYZ, element="testing", red=OLD.astype(np.uint8), **encoding)
    copy = same_ply(source, rewrite(source, "b.ply", [3], confidence=True), None)["testing"]
    assert copy["classification"].tolist() == [2, 6, 5, 0, *EXPECTED["code"][4:]]
    assert copy["confidence"].tolist() == [0.5, 0.75, 0.5, 0, *EXPECTED["confidence"][4:]]


@ENCODINGS
def test_labelled_vertices_change_in_place_and_their_faces_stay(tmp_path, encoding):
    source = write_ply(tmp_path / "a.ply", XYZ, faces=[[0, 1, 2], [3, 4, 5, 6]], sem_class=OLD, later=OLD, **encoding)
    copy = same_ply(source, rewrite(source, "b.ply", np.flatnonzero(OLD == 9)), "sem_class")["vertex"]
    assert np.array_equal(copy["sem_class"], np.where(OLD == 9, 9, EXPECTED["code"]))
    assert len(copy.properties) == 5


@ENCODINGS
def test_a_mesh_gets_a_class_for_each_face(tmp_path, encoding):
    source = write_ply(tmp_path / "a.ply", XYZ, faces=[[0, 1, 2], [3, 4, 5, 6]], **encoding)
    assert same_ply(source, rewrite(source, "b.ply"), None)["face"]["classification"].tolist() == [2, 6]


def test_a_code_that_the_property_cannot_hold_is_refused(tmp_path):
    source = write_ply(tmp_path / "a.ply", XYZ, label=OLD.astype(np.int8))
    with pytest.raises(InputError, match="'label' holds classes up to 127"):
        rewrite(source, "b.ply", codes={"wire": 128})
