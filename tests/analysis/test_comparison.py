from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from pointrank.analysis.readings import Reading
from pointrank.analysis.tradeoff import Weights
from tests.reporting.synthetic import compare, field, record


def test_the_headline_is_the_final_test_score_unless_test_selects():
    run = record("a")
    [honest], [optimistic] = compare([run]), compare([run], selection="test")
    assert honest.means.loc["a", ["imiou", "imiou_epoch"]].tolist() == [
        100 * run.summary["test/miou"],
        run.summary["best_epoch"],
    ]
    row = run.history["test/miou"].argmax()
    assert optimistic.means.loc["a", ["imiou", "imiou_epoch", "imiou_s"]].tolist() == [
        100 * run.history["test/miou"][row],
        row + 1,
        run.history["time/elapsed_s"][row],
    ]


def test_shapes_take_their_blocks_at_the_best_cmiou_epoch():
    history = {"epoch": [1, 2], "test/miou": [0.9, 0.8], "test/cmiou": [0.5, 0.6], "test/block/Cap": [0.1, 0.2]}
    run = replace(record("a"), history={key: np.array(values, float) for key, values in history.items()})
    reading = Reading(run, "test")
    assert (reading.headline()["imiou"], reading.headline()["cmiou"]) == (90, 60)
    assert reading.block_scores() == {"Cap": 20}


def test_seeds_are_averaged_inside_a_block_and_give_intervals():
    runs = field(3, seeds=4, blocks=5)
    [comparison] = compare(runs, alpha=0.1)
    own = [run for run in runs if run.param("model.name") == "kpconv"]
    assert (comparison.test.blocks, comparison.block_kind) == (5, "test datasets")
    expected = 100 * np.mean([run.history["test/block/site 2"].mean() for run in own])
    assert comparison.mu.loc["site 2", "kpconv"] == pytest.approx(expected)
    interval = stats.ttest_1samp([100 * run.summary["test/miou"] for run in own], 0).confidence_interval(0.9)
    assert comparison.margin("imiou")["kpconv"] == pytest.approx((interval.high - interval.low) / 2)
    intervals = comparison.rank_intervals
    assert comparison.mean_ranks[intervals.index].between(intervals["low"], intervals["high"]).all()


def test_folds_are_the_blocks_and_count_equally_whatever_their_seeds():
    runs = [record("a", 0.9, seed, data_fold="Area 10") for seed in range(3)] + [record("a", 0.5, data_fold="Area 2")]
    [comparison] = compare(runs)
    scores = [100 * run.summary["test/miou"] for run in runs]
    assert (list(comparison.mu.index), comparison.block_kind) == (["Area 2", "Area 10"], "folds")
    assert comparison.means["imiou"]["a"] == pytest.approx((np.mean(scores[:3]) + scores[3]) / 2)


def test_a_block_that_one_model_lacks_is_dropped_for_all():
    [comparison] = compare([record("a", blocks=3), record("b", blocks=2)])
    assert (len(comparison.ranks), comparison.dropped_blocks) == (2, ["site 3"])


def test_other_hardware_keeps_accuracy_but_not_time_or_memory():
    runs = [record("slow", 0.8, seconds=900), record("fast", 0.6, seconds=9, hardware_name="H100")]
    [comparison] = compare(runs)
    assert (set(comparison.lacking), comparison.usable_weights, comparison.basis) == ({"time", "memory"}, [], "rank")
    assert comparison.order == ["slow", "fast"]
    assert compare(runs, weights=[0.5, "0.7:0:0:0.3"])[0].usable_weights == [Weights(0.7, 0, 0, 0.3)]


@pytest.mark.parametrize(("weights", "best"), [([0.1, 0.5], "accurate"), ([0.1, 0.9], "cheap")])
def test_w_of_a_half_decides_or_else_the_first(weights, best):
    runs = [record("accurate", 0.8, seconds=900, memory=50), record("cheap", 0.6, seconds=9)]
    assert compare(runs, weights)[0].order[0] == best


def test_validation_chooses_among_a_models_seeds():
    scores = [{"val/miou": 0.7, "test/miou": 0.9}, {"val/miou": 0.8, "test/miou": 0.6}]
    runs = [replace(record("a", seed=seed), summary=summary) for seed, summary in enumerate(scores)]
    assert compare(runs)[0].representative("a") is runs[1]
