"""A working folder of release 0.1.0, with a benchmark, a sweep and an interrupted run. make_store.py wrote it.

It was made elsewhere, so each test also opens a store that has moved.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import laspy
import mlflow.pyfunc
import numpy as np
import optuna
import pandas as pd
import pytest

import pointrank
from pointrank.tracking import store
from tests.workflows.fixtures import children, logged_steps

FOLDER = Path(__file__).parent / "store"
RUNS = json.loads((FOLDER / "runs.json").read_bytes())
MODEL = "own_networks:Pointwise"


@pytest.fixture(autouse=True)
def released(tmp_path, monkeypatch):
    shutil.copytree(FOLDER, tmp_path, dirs_exist_ok=True)
    (tmp_path / "artifacts").rename(tmp_path / "mlruns")
    for name in ("mlflow", "optuna"):
        with closing(sqlite3.connect(tmp_path / f"{name}.db")) as database:
            database.executescript((FOLDER / f"{name}.sql").read_text(encoding="utf-8"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("POINTRANK_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "sqlite:///mlflow.db")
    return store.client()


def stored(command, name):
    return FOLDER / "artifacts" / "1" / RUNS[command]["id"] / "artifacts" / name


def test_the_benchmark_is_reported_with_the_same_ranks():
    report = pointrank.run("report", run=RUNS["benchmark"]["id"])
    assert (report.metrics["runs/ranked"], report.metrics["runs/left_out"]) == (2, 0)
    then = pd.read_csv(stored("benchmark", "ranks.csv"))
    pd.testing.assert_frame_equal(pd.read_csv(report.artifacts / "ranks.csv")[then.columns], then)


def test_the_sweep_is_reported_with_the_same_trials():
    then = pd.read_csv(stored("sweep", "trials.csv"))
    now = pd.read_csv(pointrank.run("report", run=RUNS["sweep"]["id"]).artifacts / "trials.csv")
    pd.testing.assert_frame_equal(now[then.columns], then)


def test_the_registered_model_scores_what_it_scored(released, monkeypatch):
    monkeypatch.setenv("POINTRANK_MODEL", MODEL)
    (Path(released.get_model_version_download_uri("town", "1")) / "code").mkdir()  # its own copy is not stored here
    winner = released.get_run(released.get_model_version_by_alias("town", "winner").run_id)
    model, north = pointrank.load("models:/town@winner", "cpu", MODEL), laspy.read("data/north.laz")
    labels, _ = model.predict(north.xyz)
    served = mlflow.pyfunc.load_model("models:/town@winner").predict(pd.DataFrame(north.xyz, columns=list("xyz")))
    assert np.array_equal(served["label"], labels)
    labelled = np.asarray(north.classification) > 1
    ground, called_ground = np.asarray(north.classification)[labelled] == 2, labels[labelled] == 2
    iou = (ground & called_ground).sum() / (ground | called_ground).sum()
    assert iou == pytest.approx(winner.data.metrics["test/north/iou/ground"], abs=0.02)


def test_the_interrupted_run_goes_on(released):
    run_id = RUNS["interrupted"]["id"]
    history = pd.read_csv(pointrank.run("train", resume=run_id, data="data/collection.yaml").artifacts / "history.csv")
    then = pd.read_csv(stored("interrupted", "history.csv"))
    assert history["train/loss"][:2].tolist() == pytest.approx(then["train/loss"].tolist())
    assert history["train/loss"][2] < history["train/loss"][1]
    assert store.is_complete(released.get_run(run_id))
    assert logged_steps(released, run_id, "epoch/train/loss") == [1, 2, 3]


@pytest.mark.slow
def test_the_sweep_goes_on_in_its_run_and_its_study(released):
    sweep = pointrank.run("sweep", **RUNS["sweep"]["options"] | {"trials": 3})
    trials = optuna.load_study(study_name="radii", storage="sqlite:///optuna.db").trials
    assert [(trial.params["radius"], trial.state.name) for trial in trials] == [(r, "COMPLETE") for r in (10, 20, 30)]
    assert sweep.run_id == RUNS["sweep"]["id"] and len(children(released, sweep.run_id)) == 3


@pytest.mark.slow
def test_the_benchmark_is_repeated_and_its_winner_registered_beside_the_old_one(released):
    benchmark = pointrank.run("benchmark", **RUNS["benchmark"]["options"])
    assert benchmark.metrics["runs/ranked"] == 2 and len(released.search_model_versions("name = 'town'")) == 2
    assert pointrank.run("report", run=RUNS["benchmark"]["id"]).metrics["runs/ranked"] == 2
