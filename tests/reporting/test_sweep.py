import numpy as np
import pandas as pd
import pytest

from pointrank.errors import InputError
from pointrank.reporting import sweep_record
from pointrank.reporting.sweep import write_sweep_report
from pointrank.reporting.sweep_record import SweepRecord, TrialRecord
from tests.analysis.test_generalisation import NAIVE_OVERALL, PAPER, ROWS


def record(trials, **fields):
    given = {"study": "s", "space": "default", "data": "d", "objectives": ["accuracy"], "validation": ["home"]}
    return SweepRecord(
        **given | {"holdout": None, "tests": {}, "trials": trials, "front": [], "importances": {}} | fields
    )


def test_the_report_of_the_papers_dataset_rows_has_its_aggregate_rows(tmp_path):
    tests, keys = {"DALES": sweep_record.TestSet(sensor="lidar", subsets={}, seen=True)}, {}
    for row, (dataset, subset, sensor) in ROWS.items():
        tests.setdefault(dataset, sweep_record.TestSet(sensor=sensor, subsets={}, seen=False))
        tests[dataset].subsets.update({subset: sensor} if subset else {})
        keys[row] = f"test/{dataset}/subset/{subset}/miou" if subset else f"test/{dataset}/miou"
    scores = [dict.fromkeys(ROWS, NAIVE_OVERALL), *PAPER.to_dict("records")]
    trials = [
        TrialRecord(
            number=number,
            state="COMPLETE",
            setting={"points": number},
            reference=number == 0,
            metrics={"val/miou": 0.5, "test/DALES/miou": 0.95} | {key: rows[row] for row, key in keys.items()},
        )
        for number, rows in enumerate(scores)
    ]
    write_sweep_report(record(trials, tests=tests), tmp_path)
    table = pd.read_csv(tmp_path / "tables" / "overall.csv", index_col=0).drop(columns="#0 naive").T
    printed = ["Overall", "Overall LIDAR", "Overall Photogrammetry", "Overall (STD)"]
    np.testing.assert_allclose(table.iloc[:, :4], PAPER[printed], atol=0.001, rtol=0)
    np.testing.assert_allclose(table["Percent of naive"], PAPER["Percent of naive"], atol=0.15, rtol=0)
    assert "since training has seen them: DALES" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_search_has_its_figures_and_keeps_users_text_as_text(tmp_path):
    costs = {"time/total_s": 3.0, "memory/peak_mb": 500.0}
    trials = [
        TrialRecord(
            number=number,
            state=state,
            setting={"radius": 10.0 * (number + 1), "train_on": "=<script>alert(1)</script>"},
            radius=10.0 * (number + 1),
            density=2.0,
            epochs_run=2,
            curve={1: 0.1, 2: 0.2},
            metrics={"val/miou": 0.5 + number / 10} | costs if state == "COMPLETE" else {},
        )
        for number, state in enumerate(["COMPLETE", "COMPLETE", "PRUNED", "FAIL"])
    ]
    sweep = record(trials, objectives=["accuracy", "time", "memory"], front=[1], importances={"radius": 1.0})
    write_sweep_report(sweep, tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Best: trial 1" in page and "<script>alert" not in page
    drawn = {path.stem for path in (tmp_path / "figures").iterdir()}
    assert drawn == {"radius-density", "history", "pareto", "importances"}
    rows = pd.read_csv(tmp_path / "trials.csv")
    assert list(rows["epochs_total"]) == [2, 4, 6, 8] and rows["train_on"][0].startswith("'=")
    assert SweepRecord.parse((tmp_path / "sweep.json").read_text(encoding="utf-8")) == sweep


def test_a_lucky_seed_does_not_win(tmp_path):
    scores = {(10, 0): 0.9, (10, 1): 0.3, (20, 0): 0.7, (20, 1): 0.8, (30, 0): 0.99}
    trials = [
        TrialRecord(number=number, state="COMPLETE", setting={"radius": r, "seed": s}, metrics={"val/miou": score})
        for number, ((r, s), score) in enumerate(scores.items())
    ]
    found = [(one.number, one.setting, one.value, one.seeds) for one in record(trials).ranked]
    assert found == [(3, {"radius": 20}, 0.75, 2), (0, {"radius": 10}, 0.6, 2), (4, {"radius": 30, "seed": 0}, 0.99, 1)]
    write_sweep_report(record(trials), tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Best: trial 3, radius=20<" in page and "<dd>75.00</dd>" in page


def test_a_stored_record_of_format_1_is_read_and_a_newer_one_is_refused():
    stored = """{"format": 1, "study": "s", "space": "default", "data": "d", "objectives": ["accuracy"],
        "validation": ["home"], "holdout": null, "tests": {"away": {"sensor": "lidar", "subsets": {}, "seen": false}},
        "trials": [{"number": 0, "state": "COMPLETE", "setting": {"radius": 25.0}, "metrics": {"val/miou": 0.5}}],
        "front": [0], "importances": {}, "command": "pointrank train"}"""
    assert SweepRecord.parse(stored).ranked[0].value == 0.5
    with pytest.raises(InputError, match="format version 2"):
        SweepRecord.parse(stored.replace('"format": 1', '"format": 2'))
