import json

import laspy
import numpy as np
import pytest

import pointrank
from pointrank.analysis.iou import confusion_matrix, mean_iou
from pointrank.errors import InputError
from pointrank.inference import probes
from tests.inference.examples import classifier
from tests.inference.test_clouds import PARTS, SHAPE


def test_evaluate_agrees_with_train_and_with_predict(store, tiny, tiny_collection, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(probes, "PROBED_POINTS", 1)
    trained = pointrank.run("train", model="pointnet", **tiny)
    outcome = pointrank.run("evaluate", checkpoint=trained.run_id, data=tiny["data"], probes="scale")
    summary = json.loads((outcome.artifacts / "summary.json").read_text())
    tested = {key: value for key, value in trained.metrics.items() if key.startswith("test/")}
    assert {key: summary[key] for key in tested} == tested
    assert (summary["points"], summary["trained_on_files"]) == (6000, 0)
    assert 0 <= summary["probe/scale/2/agreement"] <= 1
    run = store.get_run(outcome.run_id)
    assert (run.data.metrics["test/miou"], run.data.tags["pointrank.evaluates"]) == (
        tested["test/miou"],
        trained.run_id,
    )
    assert (outcome.artifacts / "confusion.png").exists()
    assert "was trained on" not in capsys.readouterr().out

    north = tiny_collection.with_name("north.las")
    pointrank.run("predict", checkpoint=f"runs:/{trained.run_id}/model", input=north, output=tmp_path / "north.las")
    truth, found = (np.asarray(laspy.read(path).classification) for path in (north, tmp_path / "north.las"))
    assert mean_iou(confusion_matrix(truth, found, 7)) == pytest.approx(tested["test/north/miou"])

    copy = tmp_path / "renamed.laz"
    laspy.read(tiny_collection.with_name("train.las")).write(copy)
    outcome = pointrank.run("evaluate", checkpoint=trained.artifacts, data=copy)
    assert "was trained on points of renamed.laz, so these scores are optimistic" in capsys.readouterr().out
    assert store.get_run(outcome.run_id).data.tags["pointrank.trained_on_data"] == "renamed.laz"

    with pytest.raises(InputError, match="is a run of evaluate, which has no model"):
        pointrank.load(outcome.run_id)


@pytest.mark.parametrize(
    ("labels", "cause"), [(None, "include none of the classes"), ("{a: 2}", "the model was trained on shapes")]
)
def test_data_of_another_task_is_refused(store, tiny_collection, tmp_path, labels, cause):
    classifier(SHAPE, "pointnet", **PARTS).save(tmp_path / "model")
    with pytest.raises(InputError, match=cause):
        pointrank.run("evaluate", checkpoint="model", data=tiny_collection.with_name("north.las"), labels=labels)
