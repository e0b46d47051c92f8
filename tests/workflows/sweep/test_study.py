"""The study alone, with a formula in place of training."""

import math
from itertools import islice

import optuna
import pytest

from pointrank.errors import InputError
from pointrank.workflows.sweep.study import CURVE, Study

EPOCHS = 8


def quality(setting):
    """Highest at a radius of 40 m, whatever else is set."""
    return 0.9 - 0.2 * abs(math.log(setting.get("radius", 10) / 40))


def play(study, count=None, score=quality):
    for number, setting in islice(study.pending(), count):
        rows = ({"epoch": epoch, CURVE: score(setting) - 0.1 / epoch} for epoch in range(1, EPOCHS + 1))
        if not any(study.report(number, row, EPOCHS) for row in rows):
            costs = {"time/total_s": setting.get("radius", 1), "memory/peak_mb": 1}
            study.complete(number, {"val/miou": score(setting), "test/miou": -score(setting), "epochs": EPOCHS} | costs)
    return study.records()


@pytest.fixture
def storage():
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    return optuna.storages.InMemoryStorage()


def test_the_default_search_keeps_to_its_limits_prunes_and_closes_in(storage, make_plan):
    plan = make_plan(trials=30)
    study = Study(storage, "s", plan)
    trials = play(study)
    sizes = [plan.job(trial.setting).recipe.sample.points for trial in trials]
    pruned = [trial for trial in trials if trial.state == "PRUNED"]
    assert len(trials) == 30
    assert plan.space.min_points <= min(sizes) <= max(sizes) <= plan.space.max_points
    assert pruned
    assert all(trial.epochs_run == 2 and trial.value is None and trial.number >= 3 for trial in pruned)
    [best] = study.front()
    assert trials[best].setting["radius"] == pytest.approx(40, rel=0.1)  # where the test score is lowest
    assert next(iter(study.importances())) == "radius"
    last = optuna.load_study(study_name="s", storage=storage).trials[-1]
    assert last.user_attrs["epochs_total"] == sum(trial.epochs_run for trial in trials)


def test_a_study_that_is_opened_anew_for_each_trial_equals_an_unbroken_one(storage, make_plan):
    plan = make_plan(trials=9)
    for _ in range(9):
        next(Study(storage, "broken", plan).pending())  # begun, and killed
        play(Study(storage, "broken", plan), 1)
    broken = Study(storage, "broken", plan)
    assert not list(broken.pending())
    assert broken.records() == play(Study(storage, "whole", plan))
    assert len({str(trial.setting) for trial in broken.records()}) == 9


def test_another_seed_gives_another_search(storage, make_plan):
    first, second = (play(Study(storage, str(seed), make_plan(trials=2, seed=seed)))[1] for seed in (0, 1))
    assert first.setting != second.setting


def test_epochs_that_a_resumed_run_repeats_are_not_judged_or_counted_again(storage, make_plan):
    study = Study(storage, "s", make_plan(trials=4))
    play(study, 3)
    number, _ = next(study.pending())
    assert not any(study.report(number, {"epoch": epoch, CURVE: 1.0}, EPOCHS) for epoch in (1, 2, 3, 1))
    study.fail(number, "No memory.")
    assert (study.records()[-1].epochs_run, study.records()[-1].error) == (3, "No memory.")


def test_a_grid_runs_each_cell_once_with_the_reference_first_and_never_prunes(storage, make_plan):
    play(Study(storage, "s", make_plan(space="constant_radius", trials=3)))
    trials = play(Study(storage, "s", make_plan(space="constant_radius", trials=99)))
    assert [trial.setting.get("radius") for trial in trials] == [None, 30, 40, 50, 70, 100, 145]
    assert [trial.reference for trial in trials] == [True] + [False] * 6
    assert {trial.state for trial in trials} == {"COMPLETE"}


def test_a_search_over_few_choices_repeats_none(storage, make_plan, space_file):
    text = "search: {sampler: radius, radius: [10, 20, 40], seed: [0, 1]}\nreference: {sampler: knn}"
    trials = play(Study(storage, "s", make_plan(space=space_file(text), trials=7)))
    assert len({str(trial.setting) for trial in trials}) == 7
    assert trials[0].reference


def test_a_seed_axis_gives_each_setting_every_seed_unpruned_and_the_best_mean_wins(storage, make_plan, space_file):
    def score(setting):
        return {10: (0.9, 0.1, 0.2), 20: (0.5, 0.5, 0.5), 40: (0.1, 0.1, 0.1)}[setting["radius"]][setting["seed"]]

    text = "search: {radius: [10, 20, 40], seed: {low: 0, high: 2}}"
    study = Study(storage, "s", make_plan(space=space_file(text), trials=9))
    trials = play(study, score=score)
    assert [trial.setting["seed"] for trial in trials] == [0, 1, 2] * 3
    assert all(len({trial.setting["radius"] for trial in trials[at : at + 3]}) == 1 for at in (0, 3, 6))
    assert {trial.state for trial in trials} == {"COMPLETE"}
    assert (study.record().ranked[0].setting, study.record().ranked[0].value) == ({"radius": 20}, 0.5)


def test_a_study_is_not_gone_on_with_under_other_code(storage, make_plan, monkeypatch):
    before = make_plan()
    Study(storage, "s", before)
    monkeypatch.setattr("pointrank.workflows.codebase.OWN_DIGEST", "edited")
    assert make_plan().study_name() != before.study_name()
    with pytest.raises(InputError, match="begun with other code"):
        Study(storage, "s", make_plan())


def test_the_pareto_front_holds_the_trials_that_none_beats(storage, make_plan):
    study = Study(storage, "s", make_plan(space="pareto", trials=10))
    points = [(trial.value, -trial.metrics["time/total_s"]) for trial in play(study)]
    beaten = [any(other != one and other[0] >= one[0] and other[1] >= one[1] for other in points) for one in points]
    assert study.front() == [number for number in range(10) if not beaten[number]]
    assert 1 < len(study.front()) < 10
    assert len(study.records()[0].curve) == EPOCHS


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"space": "constant_radius"}, "another space"),
        ({"space": "pareto"}, "another space"),
        ({"points": 4096}, "another space or limit"),
        ({"epochs": 3}, "begun with --epochs 2"),
        ({"model": "randlanet"}, "begun with --model kpconv"),
        ({"rate": 0.1}, "begun without --rate"),
        ({"data": None}, "other data"),
    ],
)
def test_resuming_under_other_conditions_is_refused(storage, make_plan, surveys, change, message):
    play(Study(storage, "s", make_plan(epochs=2)), 1)
    with pytest.raises(InputError, match=message):
        Study(storage, "s", make_plan(**{"epochs": 2} | {key: value or surveys for key, value in change.items()}))
    assert len(play(Study(storage, "s", make_plan(epochs=2, trials=2, device="cpu", experiment="x")))) == 2


def test_someone_elses_study_is_left_alone(storage, make_plan):
    optuna.create_study(storage=storage, study_name="theirs")
    with pytest.raises(InputError, match="not made by pointrank"):
        Study(storage, "theirs", make_plan())
    assert not optuna.load_study(storage=storage, study_name="theirs").user_attrs


def test_a_study_of_a_newer_format_is_refused(storage, make_plan):
    optuna.create_study(storage=storage, study_name="new").set_user_attr("pointrank", {"format": 99})
    with pytest.raises(InputError, match="The study new has format version 99"):
        Study(storage, "new", make_plan())
