import pickle
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

from pointrank.errors import InputError
from pointrank.workflows.import_results import read_source
from tests.reporting.synthetic import compare

CHECKPOINTS = Path(__file__).with_name("checkpoints")


def save(path, saved):
    """The container that `torch.save` writes."""
    path.parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("archive/data.pkl", pickle.dumps(saved, protocol=2))
    return path


def checkpoint(score=50.0, **config):
    return {"stats": {"test": [{"epoch": 1, "miou": np.float32(score)}]}, "run_config": {"model_name": "m", **config}}


def test_both_formats_of_the_librarys_own_checkpoints():
    rooms, shapes = read_source(CHECKPOINTS)
    assert [rooms.param(key) for key in ("model.name", "data.name", "data.fold")] == ["KPConvPaper", "S3DISFused", "5"]
    assert rooms.history["test/miou"].tolist() == [0.385, 0.5025, 0.57, 0.59]
    assert (rooms.summary["best_epoch"], rooms.summary["test/miou"]) == (3, 0.57)
    assert (shapes.summary["test/miou"], shapes.summary["test/cmiou"]) == (0.8, 0.74)
    assert not {"omegaconf", "torch_points3d"} & sys.modules.keys()


def test_nothing_that_the_file_names_is_called(tmp_path):
    class Touch:
        def __reduce__(self):
            return Path.touch, (tmp_path / "touched",)

    [run] = read_source(save(tmp_path / "m.pt", checkpoint(extra=Touch()) | {"models": Touch()}))
    assert run.summary["test/miou"] == 0.5
    assert not (tmp_path / "touched").exists()


def test_one_configuration_makes_seeds_and_another_a_model(tmp_path):
    save(tmp_path / "a" / "m.pt", checkpoint(50, data={"dataroot": "here"}))
    save(tmp_path / "b" / "m.pt", checkpoint(60, data={"dataroot": "there"}))
    save(tmp_path / "c" / "m.pt", checkpoint(70, training={"batch_size": 2}))
    [comparison] = compare(read_source(tmp_path))
    assert sorted(zip(comparison.seeds, comparison.means["imiou"], strict=True)) == [(1, 70), (2, 55)]


def looping():
    config = {}
    config["self"] = config
    return checkpoint() | {"run_config": config}


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ({"weight": 1}, "no score history"),
        ({"stats": {"test": [{"miou": 5}]}}, "no epochs"),
        ({"stats": {"val": [{"epoch": 1, "miou": 5}], "test": [{"epoch": 1, "acc": 5}]}}, "no segmentation scores"),
        (looping(), "limits"),
    ],
)
def test_other_files_are_refused(tmp_path, saved, message):
    with pytest.raises(InputError, match=message):
        read_source(save(tmp_path / "m.pt", saved))


@pytest.mark.parametrize("name", ["KPConvPaper.pt", "pointnet2_charlesssg.pt"])
def test_a_cut_off_file_is_refused(tmp_path, name):
    for length in (0, 10, 2000):
        (tmp_path / name).write_bytes((CHECKPOINTS / name).read_bytes()[:length])
        with pytest.raises(InputError, match="damaged"):
            read_source(tmp_path / name)
