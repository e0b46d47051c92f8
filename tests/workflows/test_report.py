import json
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import pointrank
from pointrank.config import BenchmarkOptions, RankingOptions
from pointrank.errors import InputError, PointrankError
from pointrank.workflows.more_seeds import seeds_command
from pointrank.workflows.report import write_report
from tests.reporting.synthetic import PUBLISHED, compare, put_in_store, record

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
    assert "Best trade-off: RSConv." in capsys.readouterr().out
    answers = pd.read_csv(folder / "verdict.csv", index_col="benchmark")
    assert answers["test"].to_dict() == {"s3dis": "Tukey HSD over folds", "shapenet": "none"}


def test_a_dead_run_is_listed_but_never_ranked(store, tmp_path):
    finished = [record("a", 0.6), record("b", 0.7)]
    put_in_store(tmp_path, finished)
    put_in_store(tmp_path, [dead := record("dead", 0.9)], "RUNNING", {"pointrank.complete": None})
    ranking = write_report([run.id for run in (*finished, dead)], RankingOptions(), tmp_path / "out")
    assert (ranking.winner, ranking.winner_run_id) == ("b", finished[1].id)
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


def test_a_report_that_ranks_nothing_exits_1(store, tmp_path):
    for message in ("no training runs", "No run can be ranked. a s0: It failed"):
        with pytest.raises(PointrankError, match=message) as raised:
            pointrank.run("report", experiment="Default")
        assert raised.value.exit_code == 1
        put_in_store(tmp_path, [record("a")], "FAILED")


def test_a_benchmark_names_its_variants_cites_imports_and_says_how_to_add_seeds(store, tmp_path, capsys):
    put_in_store(tmp_path, runs := [record("kpconv", 0.6, 5, variant_name="Old name"), record("ppnet", 0.7, 5)])
    (tmp_path / "runs.csv").write_text("benchmark,model,imiou,oa,IoU Building\nTowns,Theirs,80,91,0.5\n")
    pointrank.run("import", source=tmp_path, experiment="Default")
    (out := tmp_path / "out" / "tables").mkdir(parents=True)
    (out / "earlier.csv").touch()
    (out.parent / "variants.json").write_text(json.dumps({runs[0].id: {"variant.name": "Ours"}}))
    write_report([run.id for run in runs], BenchmarkOptions.parse({"data": "my data", "seeds": "5"}), out.parent)
    table = pd.read_csv(out / "results.csv", index_col="Method")
    assert list(table.index) == ["Ours", "ppnet", "Theirs†"]
    assert table.loc["Theirs†"].dropna().to_dict() == pytest.approx({"mIoU": 80, "OA": 91, "building": 0.5})
    assert len(pd.read_csv(out.parent / "pairs.csv")) == 1 and not (out / "earlier.csv").exists()
    assert "To add seeds: pointrank benchmark --data 'my data' --seeds 0,1,5" in capsys.readouterr().out


def test_the_command_that_adds_seeds_is_made_from_the_runs():
    def stored(model, **options):
        text = json.dumps({"options": {"data": "/d", "epochs": 4, "model": model, "seed": 0, "rate": None} | options})
        return replace(record(model), artifact=lambda _: text.encode())

    def command(*runs):
        return seeds_command(compare(runs)[0], RankingOptions()).removeprefix(
            "pointrank benchmark --data /d --epochs 4 "
        )

    assert command(stored("kpconv"), stored("ppnet")) == "--models kpconv,ppnet --seeds 0,1,2"
    variants = '{"kpconv": {"model": "kpconv"}, "ppnet": {"model": "ppnet", "rate": 0.1}}'
    assert command(stored("kpconv"), stored("ppnet", rate=0.1)) == f"--variants '{variants}' --seeds 0,1,2"


def test_the_manuals_example_runs():
    manual = (Path(__file__).parents[2] / "docs" / "report.md").read_text(encoding="utf-8")
    exec(manual.split("```python")[1].split("```")[0], names := {})
    assert names["test"].groups() == [["large", "medium"], ["medium", "small"]]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"experiment": "typo"}, "no such experiment"), ({"run": "x' OR '1"}, "no such run")],
)
def test_nothing_to_report_is_refused(store, options, message):
    with pytest.raises(InputError, match=message):
        pointrank.run("report", **options)
    assert store.get_experiment_by_name("typo") is None
