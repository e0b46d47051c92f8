from dataclasses import replace

import pytest

from pointrank.analysis.groups import form_groups
from tests.reporting.synthetic import record


def layout(records):
    contests, _ = form_groups(records)
    return {contest.name: {model: len(runs) for model, runs in contest.entries.items()} for contest in contests}


def on_folds(model, folds, **params):
    return [record(model, data_fold=fold, data_split=f"s{fold}", **params) for fold in folds]


@pytest.mark.parametrize(
    ("difference", "names"),
    [
        ({"data_digest": "other"}, ["towns (data d0)", "towns (data other)"]),
        ({"data_split": "other"}, ["towns (split s0)", "towns (split other)"]),
        ({"epochs": 9}, ["towns (8 epochs)", "towns (9 epochs)"]),
        ({"train_steps": 400}, ["towns (40 steps)", "towns (400 steps)"]),
    ],
)
def test_other_data_split_or_budget_is_another_contest(difference, names):
    found = layout([record("a"), record("b"), record("c", **difference)])
    assert found == {names[0]: {"a": 1, "b": 1}, names[1]: {"c": 1}}


def test_other_settings_are_other_contestants_and_seeds_are_not():
    runs = [record("a"), record("a", seed=1), record("a", sampling_radius=50), record("b", sampling_features="rgb")]
    assert layout(runs) == {"towns": {"a (radius 20.0)": 2, "a (radius 50)": 1, "b": 1}}


def test_names_leave_out_settings_that_only_follow_from_others():
    runs = [record("a", model_size="quick"), record("a", train_preset="paper", model_size="full")]
    assert list(layout(runs)["towns"]) == ["a (preset quick)", "a (preset paper)"]


def test_a_repeated_run_is_no_second_seed():
    old, new = replace(record("a"), started=1), replace(record("a"), started=2)
    [contest], [left_out] = form_groups([new, old])
    assert contest.runs == [new]
    assert left_out.id == old.id
    assert new.id in left_out.problem


def test_of_repeats_the_one_on_the_common_hardware_counts():
    runs = [record("a"), record("b"), replace(record("a", hardware_name="GPU"), started=5)]
    assert form_groups(runs)[0][0].runs == runs[:2]


def test_folds_are_one_contest_though_their_splits_and_passes_differ():
    runs = [run for model in "ab" for fold in (1, 2) for run in on_folds(model, [fold], train_steps=10 * fold)]
    assert layout(runs) == {"towns": {"a": 2, "b": 2}}


def test_a_missing_fold_is_never_filled_in():
    runs = on_folds("a", "1234") + on_folds("b", "1234")
    assert layout(runs + on_folds("c", "123")) == {
        "towns (fold 1 + 2 + 3)": {"a": 3, "b": 3, "c": 3},
        "towns (fold 4)": {"a": 1, "b": 1},
    }
    assert list(layout(runs + on_folds("c", "1")).values()) == [{"a": 4, "b": 4}, {"c": 1}]


def test_a_run_without_test_scores_is_left_out():
    contests, [left_out] = form_groups([replace(record("a"), summary={"val/miou": 0.5})])
    assert (contests, left_out.problem) == ([], "It has no test scores.")
