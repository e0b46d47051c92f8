import csv
import json

import laspy
import numpy as np
import pytest

import pointrank
from pointrank.analysis.iou import confusion_matrix, mean_iou
from pointrank.errors import InputError
from pointrank.inference import probes
from tests.data.samples import scatter, write_las
from tests.inference.examples import classifier
from tests.inference.test_predictor import PARTS, SHAPE


def table(outcome, name):
    return list(csv.DictReader((outcome.artifacts / f"{name}.csv").read_text().splitlines()))


def test_evaluate_agrees_with_train_and_with_predict(store, tiny, tiny_collection, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(probes, "PROBED_POINTS", 1)
    trained = pointrank.run("train", model="pointnet", **tiny)
    outcome = pointrank.run("evaluate", checkpoint=trained.run_id, data=tiny["data"], probes="scale")
    summary = json.loads((outcome.artifacts / "summary.json").read_text())
    tested = {key: value for key, value in trained.metrics.items() if key.startswith("test/")}
    assert {key: summary[key] for key in tested} == tested
    assert (summary["points"], summary["trained_on_files"]) == (6000, 0)
    assert "probe/scale/2/agreement" in summary
    by_file = {row["file"]: float(row["miou"]) for row in table(outcome, "tiles")}
    assert by_file == pytest.approx({f"{name}.las": tested[f"test/{name}/miou"] for name in ("north", "south")})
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
    ("labels", "cause"), [("asprs", "include none of the classes"), ("{a: 2}", "the model was trained on shapes")]
)
def test_data_of_another_task_is_refused(store, tiny_collection, tmp_path, labels, cause):
    classifier(SHAPE, "pointnet", **PARTS).save(tmp_path / "model")
    with pytest.raises(InputError, match=cause):
        pointrank.run("evaluate", checkpoint="model", data=tiny_collection.with_name("north.las"), labels=labels)


def test_the_checkpoints_label_map_is_used(store, tmp_path):
    xyz, codes = scatter(600, codes=(2, 3, 4, 6, 9))
    data = write_las(tmp_path / "a.las", xyz, codes)
    options = {"model": "pointnet", "epochs": 1, "steps": 1, "batch_size": 2, "points": 64, "device": "cpu"}
    trained = pointrank.run("train", data=data, labels="{ground: [2, 9], vegetation: [4, 6]}", **options)
    expected = [str(np.isin(codes, members).sum()) for members in ((2, 9), (4, 6))]
    outcome = pointrank.run("evaluate", checkpoint=trained.artifacts, data=data)
    assert [row["points"] for row in table(outcome, "classes")] == expected

    metadata = trained.artifacts / "model/pointrank.json"  # without the map, as in format 1, the run's options tell
    metadata.write_text(json.dumps(json.loads(metadata.read_text()) | {"labels": None}))
    outcome = pointrank.run("evaluate", checkpoint=trained.artifacts, data=data)
    assert [row["points"] for row in table(outcome, "classes")] == expected


def test_classified_files_get_their_scores_tables_and_page(store, tmp_path, capsys):
    truth = np.repeat([2, 2, 2, 6, 6, 5, 1], [70, 20, 10, 45, 5, 50, 30])
    given = np.repeat([2, 6, 1, 6, 2, 6, 2], [70, 20, 10, 45, 5, 50, 30])
    for number, (name, codes) in enumerate({"=a<b>.las": given, "right.las": np.where(truth == 5, 1, truth)}.items()):
        xyz = scatter(len(truth), number)[0] + (600_000 + 40 * number, 6_400_000, 0)
        write_las(tmp_path / "tiles" / name, xyz, codes if number else truth)
        write_las(tmp_path / "tiles/classified" / name, xyz[::-1], codes[::-1])
    outcome = pointrank.run("evaluate", data="tiles", predicted="tiles/classified")

    ground, building, vegetation = table(outcome, "classes")
    assert [float(ground[key]) for key in ("points", "precision", "recall", "f1", "iou")] == pytest.approx(
        [200, 170 / 175, 170 / 200, 340 / 375, 170 / 205]
    )
    assert (building["points"], vegetation["precision"], vegetation["recall"]) == ("100", "", "0.0")
    assert (outcome.artifacts / "confusion.csv").read_text().splitlines() == [
        "class,ground,building,vegetation,(no class)",
        *("ground,170,20,0,10", "building,5,95,0,0", "vegetation,0,50,0,0"),
    ]
    scores = [outcome.metrics[f"test/{key}"] for key in ("accuracy", "ground_type_1", "ground_type_2", "miou")]
    assert scores == pytest.approx([265 / 350, 30 / 200, 5 / 150, (170 / 205 + 95 / 170) / 3])
    assert [(row["file"], row["errors"]) for row in table(outcome, "tiles")] == [
        ("'=a<b>.las", "85"),
        ("right.las", "0"),
    ]
    page = (outcome.artifacts / "report.html").read_text()
    assert all(
        text in page for text in ("Never predicted: vegetation", "=a&lt;b&gt;.las, of tiles: 85 of 200", "x 6000")
    )
    assert "Never predicted: vegetation (50 points)" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("options", "cause"),
    [({}, "--checkpoint is required"), ({"predicted": ".", "probes": "all"}, "Leave out --probes")],
)
def test_evaluate_needs_a_model_or_files(options, cause):
    with pytest.raises(InputError, match=cause):
        pointrank.run("evaluate", **options)
