from dataclasses import replace

import pytest

from pointrank.analysis.groups import form_groups
from tests.reporting.synthetic import record


def layout(records):
    groups, _ = form_groups(records)
    return {group.name: {model: len(runs) for model, runs in group.entries.items()} for group in groups}


def on_folds(model, folds, **params):
    return [record(model, data_fold=fold, data_split=f"s{fold}", **params) for fold in folds]


@pytest.mark.parametrize(
    ("difference", "names"),
    [
        ({"data_digest": "other"}, ["towns (data d0)", "towns (data other)"]),
        ({"data_split": "other"}, ["towns (split s0)", "towns (split other)"]),
        ({"epochs": 10}, ["towns (8 epochs)", "towns (10 epochs)"]),
        ({"train_batch_size": 32}, ["towns (trained on 5,242,880 points)", "towns (trained on 41,943,040 points)"]),
        ({"score_mean": "truth"}, ["towns (mean over true and predicted classes)", "towns (mean over true classes)"]),
    ],
)
def test_other_data_split_or_budget_is_another_group(difference, names):
    found = layout([record("a"), record("b"), record("c", **difference)])
    assert found == {names[0]: {"a": 1, "b": 1}, names[1]: {"c": 1}}


def test_other_settings_are_other_models_and_seeds_are_not():
    runs = [record("a"), record("a", seed=1), record("a", sampling_radius=50), record("b", sampling_features="rgb")]
    assert layout(runs) == {"towns": {"a (radius 20.0)": 2, "a (radius 50)": 1, "b": 1}}


def test_equal_work_is_one_budget_whatever_the_steps():
    runs = [
        record("a"),
        record("b", train_steps=5, train_batch_size=32),
        record("c", train_steps=27, sampling_points=6000),
    ]
    tuned = record("d", train_steps=1, train_budget=8 * 40 * 4 * 4096)
    assert layout([*runs, tuned]) == {"towns": dict.fromkeys("abcd", 1)}


@pytest.mark.parametrize(
    ("key", "values", "word"),
    [
        ("code_digest", ["old", "new"], "code"),
        ("code_version", ["0.1.0", "0.1.0+g12"], "code"),
        ("model_args", ['{"width": 16}', '{"width": 32}'], "args"),
        ("train_loss", ["ce", "focal"], "loss"),
        ("augment_noise", [0, 0.1], "noise"),
        ("train_steps", [40, 42], "steps"),
        ("data_digest", ["2025", "2026"], "data"),
        ("data_split", ["s0", "s1"], "split"),
    ],
)
def test_runs_that_differ_in_more_than_the_seed_are_compared_but_never_averaged(key, values, word):
    runs = [record("a", seed=seed, data_test="t0", **{key: value}) for seed, value in enumerate(values)]
    assert layout(runs) == {"towns": {f"a ({word} {value})": 1 for value in values}}


def test_without_a_code_digest_the_parameter_count_shows_an_edited_network():
    runs = [record("a", seconds=1), record("a", seed=1, seconds=2)]
    assert list(layout(runs)["towns"]) == ["a (1,000 parameters)", "a (2,000 parameters)"]


def test_other_test_points_are_never_compared():
    assert len(layout([record("a", data_test="t0"), record("b", data_test="t1")])) == 2


def test_a_variant_that_was_tuned_on_each_fold_is_one_model():
    runs = [
        record("net", variant_name=name, tune_trials=4, sampling_radius=radius * fold, data_fold=fold, data_test=fold)
        for name, radius in (("Ours", 10), ("Another", 15))
        for fold in (1, 2)
    ]
    assert list(layout(runs)["towns"].items()) == [("Ours", 2), ("Another", 2)]


def test_names_leave_out_settings_that_only_follow_from_others():
    runs = [record("a", model_size="quick"), record("a", train_preset="paper", model_size="full")]
    assert list(layout(runs)["towns"]) == ["a (preset quick)", "a (preset paper)"]


def test_a_repeated_run_is_no_second_seed():
    old, new = replace(record("a"), started=1), replace(record("a"), started=2)
    [group], [left_out] = form_groups([new, old])
    assert group.runs == [new]
    assert left_out.id == old.id
    assert new.id in left_out.problem


def test_of_repeats_the_one_on_the_common_hardware_counts():
    runs = [record("a"), record("b"), replace(record("a", hardware_name="GPU"), started=5)]
    assert form_groups(runs)[0][0].runs == runs[:2]


def test_folds_are_one_group_though_their_splits_and_passes_differ():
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
    groups, [left_out] = form_groups([replace(record("a"), summary={"val/miou": 0.5})])
    assert (groups, left_out.problem) == ([], "It has no test scores.")
