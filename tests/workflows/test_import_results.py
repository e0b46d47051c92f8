import pandas as pd
import pytest

import pointrank
from pointrank.errors import InputError
from pointrank.tracking import store as tracking_store
from pointrank.workflows import import_results


def write_scores(path, first=0.5):
    rows = [
        f"towns,{block},{model},{epoch},{(first if model == 'a' else 0.6) + epoch / 100}"
        for block in ("north", "süd (2)")
        for model in "ab"
        for epoch in (1, 2)
    ]
    path.write_text("\n".join(["benchmark,block,model,epoch,miou", *rows]), encoding="utf-8")
    return path


def runs_in(name):
    return tracking_store.search(tracking_store.experiment_id(name, create=False))


def test_importing_twice_adds_nothing_even_from_a_copy(store, tmp_path):
    pointrank.run("import", source=write_scores(tmp_path / "scores.csv"), experiment="E")
    before = {run.info.run_id for run in runs_in("E")}
    assert (
        pointrank.run("import", source=write_scores(tmp_path / "copy.csv"), experiment="E").metrics["runs/added"] == 0
    )
    assert {run.info.run_id for run in runs_in("E")} == before


def test_the_figures_imported_last_are_ranked_and_absent_costs_are_explained(store, tmp_path):
    for first in (0.7, 0.5, 0.7):
        pointrank.run("import", source=write_scores(tmp_path / "scores.csv", first), experiment="E")
    folder = pointrank.run("report", experiment="E").artifacts
    assert pd.read_csv(folder / "ranks.csv").to_numpy().tolist() == [["towns", "a", 1], ["towns", "b", 2]]
    assert pd.read_csv(folder / "tables/blocks.csv")["Block"].tolist()[:2] == ["north", "süd (2)"]
    assert pd.read_csv(folder / "fr.csv").empty
    assert "left out, because time was not recorded" in (folder / "report.html").read_text(encoding="utf-8")


def test_curves_have_keys_of_their_own(store, tmp_path):
    pointrank.run("import", source=write_scores(tmp_path / "scores.csv"), experiment="E")
    [run_id] = [run.info.run_id for run in runs_in("E") if run.info.run_name == "a towns"]
    found = {key: store.get_metric_history(run_id, key) for key in ("epoch/test/miou", "test/miou")}
    assert {key: [(point.step, point.value) for point in points] for key, points in found.items()} == {
        "epoch/test/miou": [(1, 0.51), (2, 0.52)],
        "test/miou": [(0, 0.52)],
    }


def test_an_interrupted_import_goes_on_in_its_own_runs(store, tmp_path, monkeypatch):
    source = write_scores(tmp_path / "scores.csv")

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(import_results, "_write", interrupt)
        pointrank.run("import", source=source, experiment="E")
    pointrank.run("import", source=source, experiment="E")
    assert [tracking_store.is_complete(run) for run in runs_in("E")] == [True] * 3


def test_under_the_launcher_runs_go_to_the_named_experiment(store, tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_RUN_ID", store.create_run("0").info.run_id)
    pointrank.run("import", source=write_scores(tmp_path / "scores.csv"), experiment="E")
    assert sorted(run.info.run_name for run in runs_in("E")) == ["a towns", "b towns"]


@pytest.mark.parametrize(("name", "message"), [("absent.csv", "does not exist"), ("empty", "holds no runs.csv")])
def test_a_bad_source_stores_nothing(store, tmp_path, name, message):
    (tmp_path / "empty").mkdir()
    with pytest.raises(InputError, match=message):
        pointrank.run("import", source=tmp_path / name, experiment="E")
    assert store.get_experiment_by_name("E") is None
