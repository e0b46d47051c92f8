from pathlib import Path

import pandas as pd
import pytest

import pointrank
from pointrank.config import RankingOptions
from pointrank.errors import InputError
from pointrank.workflows.report import write_report
from tests.reporting.synthetic import PUBLISHED, put_in_store, record

MODELS = ["PointNet", "PointNet++", "KPConv", "PPNet", "RSConv"]


def test_the_published_results_give_the_published_statistics(store, tmp_path, capsys):
    pointrank.run("import", source=PUBLISHED, experiment='paper\'s "E"')
    folder = pointrank.run("report", experiment='paper\'s "E"', out=tmp_path / "out").artifacts

    ranks = pd.read_csv(folder / "ranks.csv").pivot(index="benchmark", columns="model", values="mean_rank")
    assert ranks[MODELS].round(4).T.to_dict("list") == {
        "shapenet": [4.875, 3.0625, 2.6875, 2.3125, 2.0625],
        "s3dis": [5, 4, 1.8333, 1.5, 2.6667],
    }
    tests = pd.read_csv(folder / "friedman.csv", index_col="benchmark")
    assert tests.drop(columns="p").round(4).T.to_dict("list") == {
        "shapenet": [5, 16, 31.8, 14.8137, 1.5249],
        "s3dis": [5, 6, 20.9333, 34.1304, 2.4901],
    }
    critical = [pd.read_csv(folder / f"tables/{name}-friedman-test.csv")["Critical F"][0] for name in tests.index]
    assert sorted(critical) == pytest.approx([2.5252, 2.8661], abs=5e-5)

    expected, found = (pd.read_csv(path, dtype=str) for path in (PUBLISHED / "fr_scores.csv", folder / "fr.csv"))
    cells = expected.merge(found, validate="one_to_one")
    assert len(cells) == 130
    assert cells["value"].astype(float).tolist() == pytest.approx(cells["recomputed"].astype(float).tolist(), abs=5e-4)

    summary = pd.read_csv(folder / "tables/s3dis-summary.csv", index_col="Model")
    assert summary.loc["PPNet", ["Aggregation", "Place: mIoU"]].tolist() == ["position pooling", "1st in 4, 2nd in 1"]
    assert "shapenet: RSConv is the best choice" in capsys.readouterr().out


def test_a_dead_run_is_listed_but_never_ranked(store, tmp_path):
    finished = [record("a", 0.6), record("b", 0.7)]
    put_in_store(tmp_path, finished)
    put_in_store(tmp_path, [dead := record("dead", 0.9)], "RUNNING", {"pointrank.complete": None})
    ranking = write_report([run.id for run in (*finished, dead)], RankingOptions(), tmp_path / "out")
    assert ranking.winner_run_id == finished[1].id
    assert ranking.metrics["test_miou/b"] == pytest.approx(finished[1].summary["test/miou"])
    assert pd.read_csv(tmp_path / "out/ranks.csv")["model"].tolist() == ["b", "a"]
    assert pd.read_csv(tmp_path / "out/tables/left-out.csv")["Run id"].tolist() == [dead.id]


def test_under_the_launcher_it_reads_the_named_experiment(store, tmp_path, monkeypatch):
    put_in_store(tmp_path, [record("a")])
    launched = store.create_run(store.create_experiment("launcher")).info.run_id
    monkeypatch.setenv("MLFLOW_RUN_ID", launched)
    outcome = pointrank.run("report", experiment="Default")
    assert (outcome.run_id, outcome.metrics["runs/ranked"]) == (launched, 1)


def test_a_run_stands_for_its_children_only(store, tmp_path):
    put_in_store(tmp_path, [parent := record("parent")], tags={"pointrank.kind": "benchmark"})
    put_in_store(tmp_path, [record("child")], tags={"mlflow.parentRunId": parent.id})
    put_in_store(tmp_path, [record("stranger")])
    outcome = pointrank.run("report", run=parent.id)
    assert pd.read_csv(outcome.artifacts / "ranks.csv")["model"].tolist() == ["child"]


def test_the_manuals_example_runs():
    manual = (Path(__file__).parents[2] / "docs" / "report.md").read_text(encoding="utf-8")
    exec(manual.split("```python")[1].split("```")[0], names := {})
    assert names["test"].groups() == [["large", "medium"], ["medium", "small"]]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"experiment": "typo"}, "no such experiment"), ({"run": "x' OR '1"}, "no such run"), ({}, "no training runs")],
)
def test_nothing_to_report_is_refused(store, options, message):
    with pytest.raises(InputError, match=message):
        pointrank.run("report", **options)
    assert store.get_experiment_by_name("typo") is None
