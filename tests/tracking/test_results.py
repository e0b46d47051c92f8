import uuid
from dataclasses import replace

import numpy as np
import pytest
from mlflow.exceptions import MlflowException
from mlflow.protos.databricks_pb2 import PERMISSION_DENIED, UNAUTHENTICATED

from pointrank.tracking import results
from tests.reporting.synthetic import put_in_store, record


def artifact(folder, run, name):
    return folder / "mlruns" / "0" / run.id / "artifacts" / name


def test_a_run_comes_back_as_it_was_stored(store, tmp_path):
    put_in_store(tmp_path, [run := record("a")])
    [found] = results.read_experiment("0")
    assert (found.problem, found.params, found.summary) == (None, run.params, run.summary)
    np.testing.assert_allclose(found.history["test/block/site 1"], run.history["test/block/site 1"])
    assert found.artifact("resources.csv") == run.artifact("resources.csv")


@pytest.mark.parametrize(
    ("status", "tags", "reason"),
    [
        ("RUNNING", {"pointrank.complete": None}, "its process died"),
        ("RUNNING", {}, "its process died"),
        ("FINISHED", {"pointrank.complete": None}, "Not all of its results arrived"),
        ("KILLED", {"pointrank.complete": None, "pointrank.error": "Pruned."}, "It was stopped. Pruned."),
        ("FAILED", {"pointrank.error": "No route to postgresql://me:secret@db/x"}, "me:***@db"),
        ("FINISHED", {"pointrank.format": "99"}, "format version 99"),
        ("FINISHED", {"pointrank.kind": None}, "no pointrank results"),
    ],
)
def test_only_a_complete_run_has_scores(store, tmp_path, status, tags, reason):
    put_in_store(tmp_path, [record("a")], status, tags)
    [found] = results.read_experiment("0")
    assert reason in found.problem
    assert not found.summary


def test_damaged_artifacts_cost_only_their_own_run(store, tmp_path):
    put_in_store(tmp_path, runs := [record(name) for name in "abcde"])
    artifact(tmp_path, runs[0], "summary.json").unlink()
    artifact(tmp_path, runs[1], "summary.json").write_text('{"format": 1, "test/mi')
    artifact(tmp_path, runs[2], "history.csv").write_text("epoch,test/miou\n1,0.5\n")
    artifact(tmp_path, runs[3], "summary.json").write_text('{"format": 99, "scores": {}}')
    *damaged, sound = results.read_runs([run.id for run in runs])
    for found, reason in zip(damaged, ["not in the artifact store", "damaged", "cut short", "version 99"], strict=True):
        assert reason in found.problem
    assert sound.problem is None


def test_runs_that_are_gone_are_named(store, tmp_path):
    put_in_store(tmp_path, [run := record("a")])
    store.delete_run(run.id)
    problems = [found.problem for found in results.read_runs([run.id, uuid.uuid4().hex])]
    assert problems == ["It was deleted.", "It is no longer in the store."]


@pytest.mark.parametrize("code", [UNAUTHENTICATED, PERMISSION_DENIED])
def test_a_refusal_is_no_missing_run(store, monkeypatch, code):
    def refuse(*_):
        raise MlflowException("Not for you.", code)

    monkeypatch.setattr(type(store), "get_run", refuse)
    with pytest.raises(MlflowException, match="Not for you"):
        results.read_runs([uuid.uuid4().hex])


def test_a_tuning_trial_is_not_read_and_changed_code_is_its_own(store, tmp_path):
    runs = [record("trial", tune_trial=0), record("a", code_digest="old")]
    put_in_store(tmp_path, runs, tags={"pointrank.changed.code.digest": "new"})
    assert [run.param("code.digest") for run in results.read_experiment("0")] == ["old, then new"]


def test_more_than_a_page_of_runs_are_all_found(store, tmp_path):
    runs = [replace(run, id=uuid.uuid4().hex, params={}) for run in [record("a")] * 1100]
    put_in_store(tmp_path, runs, artifacts=False)
    put_in_store(tmp_path, [record("parent")], tags={"pointrank.kind": "benchmark"})
    assert {found.id for found in results.read_experiment("0")} == {run.id for run in runs}


def test_a_parent_stands_for_its_cells_or_else_its_children(store, tmp_path):
    put_in_store(tmp_path, [parent := record("parent")], tags={"pointrank.kind": "benchmark"})
    put_in_store(tmp_path, [child := record("child")], tags={"mlflow.parentRunId": parent.id})
    assert results.members(store.get_run(parent.id)) == results.members(store.get_run(child.id)) == [child.id]
    artifact(tmp_path, parent, "cells.json").write_text('["reused"]')
    assert results.members(store.get_run(parent.id)) == ["reused"]
