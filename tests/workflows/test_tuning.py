import csv
import json

import optuna
import pytest

import pointrank
from pointrank.config import BenchmarkOptions
from pointrank.errors import InputError
from pointrank.workflows import benchmark, jobs
from pointrank.workflows.tuning import TUNING_SEED, UNTUNED, open_tuning
from tests.workflows.fixtures import children
from tests.workflows.networks import WIDE

POINTWISE = WIDE.replace("wide", "Pointwise")


@pytest.fixture
def studies(store, tiny_collection):
    """The studies of a benchmark, by variant and fold."""

    def make(**values):
        given = {"data": tiny_collection, "tune": 6}
        options = BenchmarkOptions.parse(given | values)
        planner = jobs.Planner(options, gpu=False)
        with open_tuning(options, planner, benchmark._plan(options, planner)) as tuning:
            return tuning.studies

    return make


def test_every_variant_searches_radius_density_and_rate_with_the_work_of_its_untuned_run(studies):
    found = studies(variants={"Ours": {"model": WIDE}, "Fixed rate": {"model": WIDE, "rate": 0.1}}, steps=50)
    ours, fixed = found["Ours", None], found["Fixed rate", None]
    assert ours.name != fixed.name and ours.plan.trials == fixed.plan.trials == 6
    assert ours.plan.space.options == ["sampler", "radius", "density", "rate"]
    assert fixed.plan.space.search["rate"] == (0.1,)
    settings = [setting for _, setting in ours.pending()]
    untuned, *others = map(ours.plan.job, settings)
    assert settings[0] == UNTUNED and untuned.recipe == ours.plan.untuned.recipe.model_copy(
        update={"seed": TUNING_SEED}
    )
    assert len({job.recipe.sample.points for job in others}) == 5
    work = [job.recipe.steps * job.step_points for job in others]
    assert work == pytest.approx([50 * untuned.step_points] * 5, rel=0.03)


def test_a_study_outlasts_other_seeds_and_names_but_not_another_space_or_experiment(studies, tmp_path):
    def name(variant="Ours", **values):
        return studies(variants={variant: {"model": WIDE}}, **values)[variant, None].name

    (tmp_path / "space.yaml").write_text(space := "{search: {rate: [0.1, 0.2]}}")
    assert name() == name("Renamed", seeds="1,2", tune=9) != name(experiment="other")
    assert name() != name(space="space.yaml") == name(space=space, preset="quick")  # as config.yaml gives it


def test_each_fold_is_tuned_on_its_own_validation_data(studies, tiny_collection):
    found = studies(models=WIDE, folds="k2", data=tiny_collection.parent, labels="asprs")
    assert len({study.name for study in found.values()}) == 2
    assert [study.plan.corpus.fold for study in found.values()] == ["1of2", "2of2"]


def test_an_axis_that_one_variant_lacks_is_refused_with_its_name(studies):
    with pytest.raises(InputError, match=r"Plain: --space own, with model_args\.width=4"):
        studies(
            variants={"Ours": {"model": POINTWISE}, "Plain": {"model": WIDE}}, space="{grid: {model_args.width: 4}}"
        )


@pytest.mark.slow
def test_one_file_tunes_trains_and_ranks_and_a_new_name_trains_nothing(store, tiny, tmp_path):
    (tmp_path / "space.yaml").write_text("search: {model_args.width: [4, 32], augment.noise: {low: 0, high: 1}}")
    variants = {"Ours": {"model": POINTWISE}, "Ours, focal": {"model": POINTWISE, "loss": "focal"}}
    (tmp_path / "paper.yaml").write_text(json.dumps(tiny | {"tune": 2, "space": "space.yaml", "variants": variants}))
    outcome = pointrank.run("benchmark", config="paper.yaml")
    runs = children(store, outcome.run_id)
    assert len(runs) == 6 and outcome.metrics["runs/ranked"] == 2
    assert store.get_run(outcome.run_id).data.tags["benchmark.winner"] in variants
    assert len(optuna.get_all_study_names("sqlite:///optuna.db")) == 2
    with (outcome.artifacts / "trials.csv").open(encoding="utf-8-sig") as file:
        trials = list(csv.DictReader(file))
    for name in variants:
        own = [row for row in trials if row["variant"] == name]
        best, params = max(own, key=lambda row: float(row["value"])), runs[f"{name} s0"].data.params
        assert (params["tune.trials"], params["train.seed"]) == ("2", "0")
        assert (params["tune.default"], params["tune.best"]) == (own[0]["value"], best["value"])
        assert runs[f"{name} s0"].data.metrics["parameters"] == store.get_run(best["run_id"]).data.metrics["parameters"]

    config = outcome.artifacts / "config.yaml"
    (tmp_path / "space.yaml").unlink()
    renamed = pointrank.run("benchmark", config=config, variants={"Final": variants["Ours"]})
    assert not children(store, renamed.run_id)
    assert store.get_run(renamed.run_id).data.tags["benchmark.winner"] == "Final"
