import math
import shlex
import shutil

import pytest

from pointrank import cli
from pointrank.config import TrainOptions
from pointrank.data.synthetic import write_demo
from pointrank.errors import InputError
from pointrank.sampling.samplers import sampler_for
from pointrank.workflows import jobs
from tests.workflows.networks import WIDE


def samples(plan):
    """Of the reference, then of each cell."""
    return [plan.job(setting).recipe.sample for setting in (plan.space.reference, *plan.space.cells)]


@pytest.mark.parametrize(
    ("name", "published"),
    [
        ("constant_radius", [(radius, 65536) for radius in (30, 40, 50, 70, 100, 145)]),
        ("Constant-Density", [(30, round(density * math.pi * 900)) for density in (1, 2, 4, 8, 16, 32)]),
        ("radius_and_density", [(36, 4096), (51, 8192), (72, 16384), (102, 32768), (145, 65536)]),
    ],
)
def test_the_grids_are_the_papers(make_plan, name, published):
    plan = make_plan(space=name, trials=50)
    naive, *others = samples(plan)
    assert (naive.sampler, naive.points) == ("knn", 65536)
    assert [(sample.radius, sample.points) for sample in others] == published
    assert plan.trials == len(published) + 1


def test_training_sets_are_tried_alone_and_together_on_the_same_validation_data(make_plan, surveys):
    plan = make_plan(data=surveys, space="training_set")
    corpora = [jobs.load(plan.job(setting).options) for setting in plan.space.cells]
    assert [sorted(corpus.split("train")) for corpus in corpora] == [
        ["farmland"],
        ["hillside"],
        ["riverside"],
        ["farmland", "hillside", "riverside"],
    ]
    assert len({corpus.params()["data.val"] for corpus in corpora}) == 1
    assert plan.trials == 4  # all together is the reference
    assert make_plan(data=surveys, space="training_set", train_on="farmland,hillside").trials == 3


@pytest.mark.parametrize("name", ["constant_radius", "constant_density", "radius_and_density"])
def test_cells_train_on_about_as_many_points(make_plan, name):
    plan = make_plan(space=name)
    recipes = [plan.job(setting).recipe for setting in (plan.space.reference, *plan.space.cells)]
    work = [recipe.steps * recipe.protocol.batch_size * recipe.sample.points for recipe in recipes]
    assert max(work) < 1.2 * min(work)


@pytest.mark.parametrize("options", [{"steps": 42}, {"preset": "paper"}])
def test_given_steps_and_the_published_protocol_are_kept(make_plan, options):
    plan = make_plan(space="constant_density", **options)
    assert {plan.job(setting).recipe.steps for setting in plan.space.cells} == {42}


def test_points_caps_a_grid_and_keeps_its_densities(make_plan):
    naive, *others = samples(make_plan(space="constant_density", points=8192))
    assert naive.points == 8192
    assert [sample.points for sample in others] == [2827, 5655, 8192, 8192, 8192, 8192]
    assert [sampler_for(sample).density for sample in others] == pytest.approx([1, 2, 4, 8, 16, 32], rel=1e-3)


def test_points_is_a_plain_option_where_the_space_sets_no_size(make_plan, space_file):
    plan = make_plan(space=space_file("search: {rate: [0.1, 0.2]}"), points=100_000)
    assert plan.job({"rate": 0.1}).recipe.sample.points == 100_000


def test_a_given_option_replaces_the_spaces_but_leaves_the_reference_naive(make_plan, capsys):
    naive, *others = samples(make_plan(space="constant_density", radius=10))
    assert (naive.sampler, {sample.radius for sample in others}) == ("knn", {10})
    assert "--radius 10 is given" in capsys.readouterr().out


def test_a_dotted_axis_sets_one_entry_and_keeps_the_others(make_plan, space_file):
    text = "search: {model_args.width: [4, 8], augment.noise: {low: 0, high: 1}, augment: {rotate: [true, false]}}"
    plan = make_plan(model=WIDE.replace("wide", "Pointwise"), augment="{mirror: false}", space=space_file(text))
    job = plan.job({"model_args.width": 8, "augment.noise": 0.25, "augment.rotate": False})
    assert (job.options.model_args, job.options.augment) == (
        {"width": 8},
        {"mirror": False, "noise": 0.25, "rotate": False},
    )
    assert type(plan.space.search["augment.noise"].high) is float
    pinned = make_plan(model=job.options.model, model_args={"width": 2}, space=space_file(text))
    assert pinned.space.search["model_args.width"] == (2,)


@pytest.mark.parametrize(
    ("axis", "prunes"), [("rate: [0.1, 0.2]", True), ("epochs: [2, 9]", False), ("epochs: 9", True)]
)
def test_trials_are_pruned_only_where_their_curves_can_be_compared(make_plan, space_file, axis, prunes):
    assert make_plan(space=space_file(f"search: {{radius: [10, 20], {axis}}}")).prunes == prunes


def test_a_search_over_samplers_gives_each_the_options_it_takes(make_plan, space_file):
    plan = make_plan(space=space_file("search: {sampler: [knn, radius, density], radius: [20], density: [1]}"))
    given = [
        plan.job({"sampler": name, "radius": 20.0, "density": 1.0}).options for name in ("knn", "radius", "density")
    ]
    assert [(options.radius, options.density) for options in given] == [(None, None), (20, None), (20, 1)]


@pytest.mark.parametrize(
    ("demo", "options", "searched"),
    [
        ("demo", {}, ["sampler", "radius", "density"]),
        ("demo", {"sampler": "radius"}, ["radius", "points"]),
        ("demo", {"sampler": "knn"}, ["points", "rate"]),
        ("demo-rooms", {}, ["radius", "points"]),
        ("demo-shapes", {}, ["points", "rate"]),
    ],
)
def test_the_default_space_suits_the_scene_and_starts_within_its_limits(make_plan, tmp_path, demo, options, searched):
    if demo != "demo":
        options = {"data": write_demo(demo, tmp_path, size=0.05)}
    plan = make_plan(**options)
    assert plan.space.options == searched
    assert plan.allows(plan.space.start)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("search: {sampler: [radius, block]}", "sampler=block: --sampler block does not suit"),
        ("search: {features: [none, rgb]}", "no training file"),
        ("search: {model: [pointnet, 'nowhere:build']}", "nowhere"),
        ("grid: {train_on: [home, abroad]}", "abroad"),
        ("grid: {radius: 5000, density: [1]}", "a sample holds 1 to"),
    ],
)
def test_a_setting_that_cannot_train_is_refused_at_the_start(make_plan, space_file, text, message):
    with pytest.raises(InputError, match=message):
        make_plan(space=space_file(text))


@pytest.mark.parametrize(("name", "message"), [("constant", "Built in are"), ("training_set", "two or more")])
def test_a_space_that_does_not_exist_for_the_data_is_refused(make_plan, name, message):
    with pytest.raises(InputError, match=message):
        make_plan(space=name)


def test_the_printed_command_resolves_to_the_trials_own_job(make_plan, tiny_collection, tmp_path):
    folder = tmp_path / "l'été $HOME; x"
    folder.mkdir()
    shutil.copy(tiny_collection.with_name("train.las"), folder)
    labels = {"bare earth": 2, "it's: up": [5, 6]}
    plan = make_plan(data=folder, labels=labels, space="constant_density", seed=3, epochs=2)
    setting = plan.space.cells[-1]
    program, *words = shlex.split(plan.command(setting))
    command, values = cli.parse(words)
    options = TrainOptions.parse(values)
    assert (program, command) == ("pointrank", "train")
    assert jobs.Planner(options, gpu=False).job(options).key == plan.job(setting).key
