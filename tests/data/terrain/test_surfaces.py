import tracemalloc

import laspy
import numpy as np
import pytest

from pointrank.data.synthetic.surveys import Contents, make_survey
from pointrank.data.synthetic.surveys.contents import BRIDGE, BUILDING, GROUND
from pointrank.data.terrain import estimate, lowest_points

TOWN = Contents(side=100, density=5, uses=("houses", "old_town", "park"), slope=0.1, ditches=2)
LANDSCAPES = {
    "town": TOWN,
    "courtyards": Contents(density=2, uses=("old_town",)),
    "closed forest": Contents(side=70, density=8, uses=("forest",), canopy=35, gaps=0.05, slope=0.3),
    "terraces": Contents(density=2, uses=("houses", "park"), slope=0.35, terraces=3),
    "cliff": Contents(density=2, uses=("bare", "park"), cliff=25),
    "river": Contents(side=160, density=1, river=40, ditches=3),
    "sparse": Contents(side=400, density=0.2, uses=("houses", "field", "forest"), relief=8),
    "dense": Contents(side=20, density=200, uses=("scrub",), relief=1),
    "photogrammetry": Contents(side=80, density=8, uses=("houses",), photogrammetry=True),
}


def whole(xyz):
    return estimate(xyz, xyz.min(axis=0))


@pytest.mark.parametrize("name", LANDSCAPES)
def test_the_terrain_follows_the_ground_and_takes_none_of_it_for_noise(name):
    survey = make_survey(LANDSCAPES[name])
    terrain = whole(survey.xyz)
    height, is_ground = terrain.heights[:, 0], survey.codes == GROUND
    assert np.median(np.abs(height[is_ground])) < 0.04
    assert (height[is_ground] < 0.2 + 0.3 * terrain.slope[is_ground]).mean() > 0.97
    assert (height[survey.xyz[:, 2] - survey.ground > 2] < 1).sum() < 0.005 * len(height)
    assert terrain.noise.sum() <= 1e-4 * len(height)


@pytest.mark.parametrize(("hall", "density"), [(80, 4), (140, 1), (300, 0.3)])
def test_a_flat_roof_is_as_high_as_it_was_built(hall, density):
    survey = make_survey(Contents(side=1.6 * hall, density=density, hall=hall, hall_height=7))
    errors = whole(survey.xyz).heights[:, :2] - (survey.xyz[:, 2] - survey.ground)[:, None]
    assert (np.abs(errors[survey.codes == BUILDING]) < 1).mean(axis=0).min() > 0.97


def test_a_roof_that_the_edge_of_the_survey_cuts_is_no_plateau():
    xy = np.random.default_rng(0).uniform(0, 150, (20_000, 2))
    roof = (xy > 60).all(axis=1)
    assert whole(np.column_stack([xy, 8.0 * roof])).heights[:, 0] == pytest.approx(8.0 * roof, abs=0.01)


def test_a_region_on_a_roof_learns_of_the_ground_from_the_context():
    xyz = make_survey(Contents(side=480, density=0.4, hall=300, hall_height=8, low_noise=0.001)).xyz
    context = np.concatenate([lowest_points(chunk) for chunk in np.array_split(xyz, 3)])
    region = xyz[(np.abs(xyz[:, :2] - 240) < 90).all(axis=1)]
    assert len(context) < 0.15 * len(xyz)
    assert np.median(estimate(region, xyz.min(axis=0)).heights[:, 0]) < 0.1
    assert np.percentile(estimate(region, xyz.min(axis=0), context).heights[:, 0], 1) > 7


def test_a_bridge_is_over_the_terrain_and_its_embankment_is_not():
    survey = make_survey(Contents(density=3, uses=("bare",), bridge=10))
    height = whole(survey.xyz).heights[:, 0]
    assert np.median(height[survey.codes == BRIDGE]) > 2
    assert np.percentile(height[survey.codes == GROUND], 98) < 0.3


def test_the_surfaces_differ_on_a_mound_with_steep_sides():
    xy = np.random.default_rng(0).uniform(-30, 30, (15_000, 2))
    z = (6 - 1.0 * np.hypot(*xy.T)).clip(0, 3)
    _, stiff, loose = whole(np.column_stack([xy, z])).heights[z == 3].mean(axis=0)
    assert stiff > 1
    assert abs(loose) < 0.5


def test_the_slope_is_that_of_the_ground():
    xy = np.random.default_rng(0).uniform(0, 60, (10_000, 2))
    assert np.median(whole(np.column_stack([xy, xy @ (0.3, 0.4)])).slope) == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize(
    ("name", "share", "cluster"),
    [*((name, *noise) for name in ("town", "closed forest") for noise in ((0.001, 1), (0.003, 30))), ("town", 0.01, 1)],
)
def test_low_noise_is_found_and_leaves_the_terrain_alone(name, share, cluster):
    rng, survey = np.random.default_rng(0), make_survey(LANDSCAPES[name])
    ground, count = survey.xyz[survey.codes == GROUND], round(share * len(survey.xyz) / cluster)
    low = (rng.choice(ground, count) - rng.uniform(3, 30, (count, 1)) * (0, 0, 1)).repeat(cluster, axis=0)
    terrain = estimate(np.vstack([low + rng.normal(0, 0.4, low.shape), survey.xyz]), survey.xyz.min(axis=0))
    assert terrain.noise[: len(low)].mean() > 0.8
    assert terrain.noise[len(low) :].sum() < 5e-4 * len(survey.xyz)
    assert (np.abs(terrain.heights[len(low) :, 0] - whole(survey.xyz).heights[:, 0]) > 0.5).mean() < 0.03


def test_a_real_pit_is_no_noise_but_the_same_points_under_the_ground_are():
    xyz = np.random.default_rng(0).uniform(0, (40, 40, 0.03), (30_000, 3))
    inside = (np.abs(xyz[:, :2] - 22) < 2).all(axis=1)
    sunk = xyz - 4 * inside[:, None] * (0, 0, 1)
    assert not whole(sunk).noise.any()
    assert whole(np.vstack([sunk[inside], xyz])).noise.tolist() == [True] * inside.sum() + [False] * len(xyz)


def test_neither_the_origin_nor_the_order_matters():
    xyz = make_survey(TOWN._replace(low_noise=0.002)).xyz.round(2)
    order = np.random.default_rng(0).permutation(len(xyz))
    first, second = whole(xyz), whole(xyz[order] + (654_321.37, -6_543_210.81, 1234.56))
    np.testing.assert_allclose(second.heights, first.heights[order], atol=1e-4)
    assert (second.noise == first.noise[order]).all()


def test_regions_with_a_margin_agree_with_the_whole():
    xyz = make_survey(TOWN._replace(side=300, density=0.7)).xyz
    region, core = xyz[:, 0] > 90, xyz[:, 0] > 150
    part = estimate(xyz[region], xyz.min(axis=0), lowest_points(xyz)).heights[core[region]]
    assert (np.abs(part - whole(xyz).heights[core]) > 0.05).mean() < 0.005


@pytest.mark.parametrize("count", [0, 1, 2, 3, 10])
@pytest.mark.parametrize("step", [(0, 0, 0), (3, 0, 0), (2, 2, 0), (5000, 7000, 0)])
def test_a_handful_of_level_points_lie_on_the_terrain(count, step):
    xyz = np.arange(count)[:, None] * step + 100.0
    terrain = estimate(xyz, np.full(3, 100.0), lowest_points(xyz))
    assert terrain.heights.tolist() == [[0, 0, 0]] * count
    assert not terrain.noise.any()


def test_a_corridor_and_stray_points_cost_only_their_points():
    along, across = np.random.default_rng(0).uniform(0, (20_000, 3), (50_000, 2)).T
    corridor = np.column_stack([along + across, along - across, 0.01 * along]) + np.array([500_000, 5_000_000, 300])
    xyz = np.vstack([corridor, [0, 0, 0], [900_000, 5_000_000, 9000]])
    whole(xyz[:100])
    tracemalloc.start()
    terrain = whole(xyz)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1000 * len(xyz)
    assert np.abs(terrain.heights[:-2]).max() < 0.1


@pytest.mark.slow
def test_a_threshold_on_the_height_beats_smrf_on_the_isprs_samples(shared):
    errors = []
    for path in (shared / "data/surveys/de_isprs").glob("*.laz"):
        las = laspy.read(path)
        terrain = whole(np.asarray(las.xyz))
        found = (terrain.heights[:, 0] < 0.4 + 0.3 * terrain.slope) & ~terrain.noise
        errors.append((found != (np.asarray(las.classification) == GROUND)).mean())
    assert np.mean(errors) < 0.045  # PDAL's SMRF has 0.072
