"""Commands that meet each other, and files that are not as they were."""

import pytest
from mlflow import MlflowClient

from pointrank.tracking import schema
from pointrank.tracking.store import is_complete
from tests.faults.processes import MARKS, results, words
from tests.workflows.fixtures import write_collection, write_plot
from tests.workflows.networks import FRAGILE, NARROW, TROUBLE, WIDE

pytestmark = MARKS


def test_eight_commands_at_once_on_a_new_store_and_an_empty_cache(tiny, fork, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("POINTRANK_CACHE", str(tmp_path / "cache"))
    trains = [words("train", model=WIDE, out=f"out{number}", **tiny) for number in range(5)]
    benchmarks = [words("benchmark", models=NARROW, **tiny)] * 2
    for code, output in fork(*trains, *benchmarks, words("prepare", data=tiny["data"])):
        assert code == 0 and "Traceback" not in output, output
    store = MlflowClient(f"sqlite:///{tmp_path / 'mlflow.db'}")
    runs = store.search_runs([store.get_experiment_by_name("pointrank").experiment_id])
    assert sorted(run.data.tags[schema.KIND] for run in runs) == ["benchmark", "prepare", *["train"] * 6]
    assert all(map(is_complete, runs))
    assert all(results(tmp_path / f"out{number}") == results(tmp_path / "out0") for number in range(5))


def test_read_only_data_a_damaged_cache_and_a_changed_source(store, tiny, fork, tmp_path, monkeypatch):
    monkeypatch.setenv("POINTRANK_CACHE", str(tmp_path / "cache"))
    data = write_collection(tmp_path / "data")

    def train(out):
        ((code, output),) = fork(words("train", model=WIDE, out=out, **tiny | {"data": data}))
        assert code == 0, output
        return results(tmp_path / out)

    data.parent.chmod(0o555)
    untouched = data.parent.stat().st_mtime_ns  # root may write anyway
    first = train("first")
    assert data.parent.stat().st_mtime_ns == untouched
    data.parent.chmod(0o755)

    for file in [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]:
        file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    assert train("damaged") == first
    write_plot(data.parent / "train.las", seed=99)
    assert train("changed") != first


@pytest.mark.parametrize(("trouble", "advice"), [("nan", "--rate"), ("memory", "--batch-size")])
def test_a_run_that_cannot_go_on_exits_with_advice(store, tiny, fork, monkeypatch, trouble, advice):
    monkeypatch.setenv(TROUBLE, trouble)
    ((code, output),) = fork(words("train", model=FRAGILE, experiment="Default", **tiny))
    assert code == 1 and advice in output and "Traceback" not in output
    assert [run.info.status for run in store.search_runs(["0"])] == ["FAILED"]
