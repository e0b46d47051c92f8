"""Whole sweeps, with a real worker process for each trial."""

import csv
import json
import shlex
import sys
from wsgiref.util import setup_testing_defaults

import optuna
import pytest

import pointrank
from pointrank import cli
from pointrank.errors import InputError, PointrankError
from pointrank.tracking import schema
from pointrank.tracking.store import is_complete
from tests.workflows.fixtures import children, logged_steps
from tests.workflows.networks import FRAGILE, NARROW, TROUBLE, WIDE


def trials_of(outcome):
    with (outcome.artifacts / "trials.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_a_sweep_from_its_first_trial_to_the_command_that_repeats_its_best(store, tiny, tmp_path, capsys):
    options = tiny | {"model": WIDE, "study": "demo"}
    first = pointrank.run("sweep", trials=1, **options)
    [earlier] = children(store, first.run_id).values()
    outcome = pointrank.run("sweep", trials=2, register_as="best one", **options)
    command = capsys.readouterr().out.splitlines()[-1]

    rows, runs = trials_of(outcome), {run.info.run_id: run for run in children(store, outcome.run_id).values()}
    study = optuna.load_study(study_name="demo", storage="sqlite:///optuna.db")
    assert outcome.run_id == first.run_id == study.user_attrs["run_id"]
    assert runs[earlier.info.run_id].info.end_time == earlier.info.end_time
    assert list(rows[0])[:7] == ["number", "state", "value", "run_id", "sampler", "radius", "density"]
    assert [(row["state"], row["epochs_total"]) for row in rows] == [("COMPLETE", "2"), ("COMPLETE", "4")]
    for row, trial in zip(rows, study.trials, strict=True):
        run = runs[trial.user_attrs["run_id"]]
        assert (run.data.tags["optuna.study"], run.data.tags["optuna.trial"]) == ("demo", row["number"])
        assert float(row["value"]) == trial.value == run.data.metrics["val/miou"]
        curve = store.get_metric_history(run.info.run_id, "epoch/val/common_miou")
        assert trial.intermediate_values == {metric.step: metric.value for metric in curve} != {}
        assert int(run.data.params["sampling.points"]) <= tiny["points"]
    assert json.loads((outcome.artifacts / "cells.json").read_text()) == [row["run_id"] for row in rows]

    best = runs[study.best_trial.user_attrs["run_id"]]
    assert store.get_run(outcome.run_id).data.metrics["val/miou"] == study.best_value
    assert store.get_model_version_by_alias("best one", "winner").run_id == best.info.run_id
    name, values = cli.parse(shlex.split(command)[1:])
    again = pointrank.run(name, **values).metrics
    assert (again["val/miou"], again["test/miou"]) == (study.best_value, best.data.metrics["test/miou"])

    (tmp_path / "optuna.db").unlink()
    report = pointrank.run("report", run=outcome.run_id)
    assert trials_of(report) == rows
    assert "Overall photogrammetry" in (report.artifacts / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("trouble", "reason"), [("nan", "loss became nan"), ("memory", "out of memory"), ("death", "Its process")]
)
def test_a_failed_trial_is_recorded_and_the_study_goes_on(store, tiny, space_file, monkeypatch, trouble, reason):
    monkeypatch.setenv(TROUBLE, trouble)
    space = space_file(f"grid: {{model: ['{FRAGILE}', '{NARROW}']}}")
    outcome = pointrank.run("sweep", space=space, **tiny | {"epochs": 3})  # a process that dies gets a second try
    failed, complete = trials_of(outcome)
    assert (failed["state"], failed["value"], complete["state"]) == ("FAIL", "", "COMPLETE")
    assert reason in failed["error"]
    assert store.get_run(failed["run_id"]).info.status == "FAILED"


def test_a_pruned_trial_stops_training_and_is_never_the_best(store, tiny, monkeypatch):
    monkeypatch.setattr(optuna.Trial, "should_prune", lambda trial: trial.number == 0)
    outcome = pointrank.run("sweep", model=WIDE, trials=2, **tiny)
    pruned, _ = trials_of(outcome)
    run = store.get_run(pruned["run_id"])
    assert (pruned["state"], pruned["value"], pruned["epochs_run"]) == ("PRUNED", "", "1")
    assert (run.data.tags[schema.ERROR], is_complete(run)) == ("Pruned.", False)
    assert logged_steps(store, pruned["run_id"], "epoch/train/loss") == [1]
    assert outcome.metrics["best_trial"] == 1


def test_a_holdout_site_is_the_whole_objective(store, tiny, surveys):
    outcome = pointrank.run("sweep", model=NARROW, trials=1, holdout="farmland", **tiny | {"data": surveys})
    [run] = children(store, outcome.run_id).values()
    assert outcome.metrics["val/miou"] == run.data.metrics["val/farmland/miou"]
    assert "val/hillside/miou" not in run.data.metrics


def test_a_refused_resume_leaves_the_earlier_run_as_it_was(store, tiny, monkeypatch):
    monkeypatch.setenv(TROUBLE, "nan")
    options = tiny | {"model": FRAGILE, "study": "s", "trials": 1, "experiment": "Default"}
    with pytest.raises(PointrankError, match="No trial is complete"):
        pointrank.run("sweep", **options)
    before = [run.to_dictionary() for run in store.search_runs(["0"])]
    with pytest.raises(InputError, match="another space"):
        pointrank.run("sweep", space="constant_radius", **options)
    assert [run.to_dictionary() for run in store.search_runs(["0"])] == before


def test_a_limit_that_no_setting_meets_is_refused(store, tiny):
    with pytest.raises(InputError, match="no setting gives 1 to 8 points"):
        pointrank.run("sweep", **tiny | {"points": 8})


def test_ray_is_refused_without_its_extra(store, tiny, monkeypatch):
    monkeypatch.delitem(sys.modules, "pointrank.workflows.executors.ray", raising=False)
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(InputError, match="ray extra"):
        pointrank.run("sweep", executor="ray", **tiny)


@pytest.mark.slow
def test_the_study_opens_in_optuna_dashboard(store, tiny):
    dashboard = pytest.importorskip("optuna_dashboard")
    pointrank.run("sweep", model=NARROW, space="radius_and_density", trials=2, **tiny)
    request = {"PATH_INFO": "/api/studies/1"}
    setup_testing_defaults(request)
    page = json.loads(b"".join(dashboard.wsgi("sqlite:///optuna.db")(request, lambda *answer: None)))
    assert [(trial["state"], len(trial["intermediate_values"])) for trial in page["trials"]] == [("Complete", 2)] * 2
    assert len(page["best_trials"]) == 1
