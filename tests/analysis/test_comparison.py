from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from pointrank.analysis.ranking import choose
from pointrank.analysis.run_metrics import RunMetrics
from pointrank.analysis.tradeoff import Weights
from tests.reporting.synthetic import compare, field, record, scored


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
    metrics = RunMetrics(run, "test")
    assert (metrics.headline()["imiou"], metrics.headline()["cmiou"]) == (90, 60)
    assert metrics.block_scores() == {"Cap": 20}


def test_seeds_are_averaged_inside_a_block_and_give_intervals():
    runs = field(3, seeds=4, blocks=5)
    [comparison] = compare(runs, alpha=0.1)
    own = [run for run in runs if run.param("model.name") == "kpconv"]
    assert (comparison.friedman.blocks, comparison.block_kind) == (5, "test datasets")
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


@pytest.mark.parametrize("other", ["hardware_name", "hardware_kernels", "hardware_memory_source"])
def test_other_hardware_keeps_accuracy_but_not_time_or_memory(other):
    runs = [record("slow", 0.8, seconds=900), record("fast", 0.6, seconds=9, **{other: "other"})]
    [comparison] = compare(runs)
    assert (set(comparison.lacking), comparison.usable_weights) == ({"time", "memory"}, [])
    assert comparison.order == ["slow", "fast"]
    assert compare(runs, weights=[0.5, "0.7:0:0:0.3"])[0].usable_weights == [Weights(0.7, 0, 0, 0.3)]


@pytest.mark.parametrize(("weights", "best"), [([0.1, 0.5], "accurate"), ([0.1, 0.9], "cheap")])
def test_w_of_a_half_decides_or_else_the_first(weights, best):
    runs = [record("accurate", 0.8, seconds=900, memory=50), record("cheap", 0.6, seconds=9)]
    assert compare(runs, weights)[0].best_tradeoff == best


def test_the_most_accurate_is_the_one_that_ends_best_whatever_its_curve():
    def run(model, curve):
        history = {"epoch": np.arange(1.0, 5), "test/block/a": np.array(curve), "test/block/b": np.array(curve)}
        return replace(scored(model, curve[-1]), history=history)

    [comparison] = compare([run("steady", [0.7] * 4), run("late", [0.1, 0.3, 0.6, 0.9])])
    assert (comparison.most_accurate, comparison.mean_ranks.idxmin()) == ("late", "steady")


@pytest.mark.parametrize(
    ("memory", "source", "merit"), [(2.63, {}, 1), (2.7, {}, 0), (2.41, {"import_source": "runs.csv"}, 0)]
)
def test_costs_within_a_tenth_tie_for_runs_trained_here(memory, source, merit):
    [comparison] = compare([record("a", memory=2.4, **source), record("b", memory=memory, **source)])
    assert comparison.merits["imiou"][""]["memory"].to_dict() == {"a": 1, "b": merit}
    assert ("memory" in comparison.tied) == merit


def test_validation_chooses_the_model_and_its_seed():
    runs = [scored("lucky", 0.95, val=0.3), scored("sound", 0.6, val=0.9), scored("sound", 0.5, seed=1, val=0.95)]
    assert choose(compare(runs), by_tradeoff=False) == ("sound", runs[2])


def test_weights_choose_only_if_given_and_never_see_test_scores():
    runs = [record("dear", 0.8, seconds=900, memory=50), record("cheap", 0.6, seconds=9)]
    assert [choose(compare(runs, [0.1]), given)[0] for given in (False, True)] == ["dear", "cheap"]
    for name in ("summary", "history"):
        dear, cheap = (getattr(run, name) for run in runs)
        for key in [key for key in dear if key.startswith("test/")]:
            dear[key], cheap[key] = cheap[key], dear[key]
    comparisons = compare(runs, ["0.4:0:0:0.6"])
    assert (comparisons[0].best_tradeoff, choose(comparisons, by_tradeoff=True)[0]) == ("cheap", "dear")
