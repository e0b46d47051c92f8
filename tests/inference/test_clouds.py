from dataclasses import replace

import numpy as np
import pytest

from pointrank.data import cache_file
from pointrank.inference import clouds
from pointrank.inference.neighbours import surroundings
from pointrank.inference.scoring import score
from pointrank.sampling import SampleSpec
from tests.data.samples import rows_text, write_text
from tests.inference.examples import AERIAL, CODES, classifier, cloud_of, corpus_of, terraces

SAMPLERS = {
    "radius": AERIAL,
    "density, dense": replace(AERIAL, sampler="density", points=4096),
    "knn": replace(AERIAL, sampler="knn"),
    "published": replace(AERIAL, published=True, points=1024),
    "published, filled": replace(AERIAL, published=True, points=2048, fill="duplicate"),
    "block": SampleSpec("indoor", "block", 10.0, 2048),
    "sphere": SampleSpec("indoor", "sphere", 10.0, 2048),
}
SHAPE = SampleSpec("shapes", "shape", 1.0, 128, context="xyz")
PARTS = {"classes": tuple("abcde"), "codes": tuple(range(5)), "categories": {"Mug": (0, 1), "Bag": (2, 3, 4)}}
UTM = np.array([512_345.67, 5_419_876.54, 321.09])


@pytest.fixture(scope="module")
def touchy():
    """Untrained, so that its output moves with any change to a sample's points or their order."""
    return classifier(replace(AERIAL, context="terrain"), "randlanet")


def probabilities(model, cloud, around=None):
    found = np.full((cloud.size, len(model.classes)), np.nan)
    for points, piece in clouds.classify(model, cloud, around):
        assert np.isnan(found[points.index]).all()
        found[points.index] = piece
    assert found.sum(axis=1) == pytest.approx(1, abs=1e-5)
    return found


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_every_sampler_labels_every_point_rightly(sampler):
    xyz, level = terraces()
    right = probabilities(classifier(SAMPLERS[sampler]), cloud_of(xyz)).argmax(axis=1) == level
    assert right.mean() > 0.995


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_strays_duplicates_and_nan_leave_the_rest_right(sampler):
    xyz, level = terraces(32)
    strays = [[5000, 20, 0], [-8000, -9000, 3], [10, 10, 4000]]
    labels, found = classifier(SAMPLERS[sampler]).predict([*xyz, *xyz[:500], *strays, [np.nan, 0, 0], [0, np.inf, 0]])
    assert (labels[: len(xyz)] == np.take(CODES, level)).mean() > 0.99
    assert (labels[len(xyz) : len(xyz) + 500] == labels[:500]).all()
    assert set(labels[-5:-2]) <= set(CODES)
    assert labels[-2:].tolist() == [-1, -1]
    assert found[:-2].sum(axis=1) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("spec", [AERIAL, SAMPLERS["knn"], SAMPLERS["sphere"], SHAPE], ids=lambda spec: spec.sampler)
@pytest.mark.parametrize(
    "xyz",
    [[[1, 2, 3]], [[1, 2, 3]] * 700, [[0, 0, z] for z in range(99)], [[x, 0, 0] for x in range(99)], np.empty((0, 3))],
    ids=["one point", "one position", "a pole", "a line", "none"],
)
def test_clouds_without_an_area_are_classified(spec, xyz):
    labels, found = classifier(spec).predict(xyz)
    assert set(labels) <= set(CODES)
    assert found.shape == (len(xyz), 3)


@pytest.mark.parametrize("seed", range(12))
def test_any_settings_give_each_point_one_distribution(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    spec = list(SAMPLERS.values())[seed % len(SAMPLERS)]
    spec = replace(spec, points=int(rng.choice([1, 5, 200])), radius=float(rng.choice([0.5, 4, 300])))
    monkeypatch.setattr(clouds, "BLOCK_POINTS", 30)
    monkeypatch.setattr(clouds, "PIECE_POINTS", 100)
    xyz = rng.standard_normal((150, 3)) * rng.choice([0.01, 1, 5], (150, 1))
    assert probabilities(classifier(spec), cloud_of(xyz + UTM)).min() >= 0


def test_the_result_does_not_depend_on_the_origin_the_units_or_the_order(touchy):
    xyz, _ = terraces(32)
    near_zero = probabilities(touchy, cloud_of(xyz))
    assert near_zero.std(axis=0).min() > 1e-4
    assert np.array_equal(probabilities(touchy, cloud_of(xyz + UTM)), near_zero)
    assert np.array_equal(probabilities(touchy, cloud_of((xyz + UTM) / 0.3048 * 0.3048)), near_zero)
    reversed_file = probabilities(touchy, cloud_of(xyz[::-1]))[::-1]  # equally near neighbours may swap
    assert np.isclose(reversed_file, near_zero, atol=1e-6).all(axis=1).mean() > 0.999


def test_the_labels_in_a_file_do_not_reach_the_network():
    xyz, level = terraces(16)
    model, seen = classifier(), []
    model.network.register_forward_pre_hook(lambda _, inputs: seen.append(int(inputs[0].labels.max())))
    probabilities(model, cloud_of(xyz, level))
    assert set(seen) == {-1}


def test_blocks_and_pieces_leave_no_seams(touchy, monkeypatch):
    cloud = cloud_of(terraces(64, 2)[0])
    whole = probabilities(touchy, cloud)
    monkeypatch.setattr(clouds, "BLOCK_POINTS", 1)
    monkeypatch.setattr(clouds, "PIECE_POINTS", 500)
    assert len(list(clouds.classify(classifier(), cloud))) > 16
    assert np.isclose(probabilities(touchy, cloud), whole, atol=1e-6).all(axis=1).mean() > 0.99


def test_adjacent_tiles_give_the_result_of_one_large_file(touchy):
    xyz = terraces(48, 2)[0] + UTM
    whole = probabilities(touchy, cloud_of(xyz))
    quarter = (xyz[:, :2] > UTM[:2] + np.array([21, 26])) @ [1, 2]
    tiles = [cloud_of(xyz[quarter == number]) for number in range(4)]
    for number, (tile, around) in enumerate(zip(tiles, surroundings(AERIAL, tiles), strict=True)):
        same = np.isclose(probabilities(touchy, tile, around), whole[quarter == number], atol=1e-6).all(axis=1)
        alone = np.isclose(probabilities(touchy, tile), whole[quarter == number], atol=1e-6).all(axis=1)
        assert same.mean() > 0.99 > 0.5 > alone.mean()


def test_only_aerial_tiles_that_lie_side_by_side_are_neighbours():
    xyz, _ = terraces(30, 0.2)

    def neighbours(spec, *shifts, **keywords):
        tiles = [cloud_of(xyz + np.array([shift, 0, 0]), name=str(shift)) for shift in shifts[:-1]]
        tiles.append(cloud_of(xyz + np.array([shifts[-1], 0, 0]), name=str(shifts[-1]), **keywords))
        return [[other.name for other in around.neighbours] for around in surroundings(spec, tiles)]

    assert neighbours(AERIAL, 0, 30, 58, 500) == [["30"], ["0", "58"], ["30"], []]
    assert neighbours(AERIAL, 0, 1, 30) == [[], [], []]  # two of them share local coordinates
    assert neighbours(AERIAL, 0, 30, subsets=("another year",)) == [[], []]
    assert neighbours(SAMPLERS["block"], 0, 30) == [[], []]


def test_tiles_in_degrees_stand_alone(tmp_path):
    xyz, _ = terraces(30, 0.2)
    tiles = []
    for longitude, shift in ((8, 0), (9, 30)):  # far apart, and yet side by side once each is projected
        degrees = (xyz + np.array([shift, 0, 0])) / (111_320, 111_320, 1) + (longitude, 0, 0)
        text = write_text(tmp_path / f"{longitude}.csv", "lon,lat,alt\n" + rows_text(degrees, separator=","))
        tiles.append(cache_file(text, tmp_path))
    assert tiles[1].lower[0] == pytest.approx(tiles[0].upper[0], abs=2)
    assert [around.neighbours for around in surroundings(AERIAL, tiles)] == [(), ()]


def test_scores_cover_every_labelled_point_with_the_help_of_neighbours():
    xyz, level = terraces()
    level[::10] = -1
    roof = (xyz[:, :2] // 4 == (5, 6)).all(axis=1)  # a tile that has no ground of its own
    corpus = corpus_of(town=[cloud_of(xyz[part], level[part]) for part in (roof, xyz[:, 0] < 20, xyz[:, 0] >= 24)])
    scored = score(classifier(), corpus, "test")
    assert scored.metrics.confusion().sum() == sum(cloud.class_counts.sum() for cloud in corpus.split("test")["town"])
    assert scored.metrics.scores()["test/miou"] > 0.995
    points, truth, predicted = scored.picture
    assert len(points) == len(truth) > 0.99 * (truth == predicted).sum() > 1000


def test_a_shape_gets_only_parts_of_its_category_at_any_scale():
    model, xyz = classifier(SHAPE, "pointnet", **PARTS), np.random.default_rng(0).random((300, 3))
    labels, found = model.predict(xyz, category="bag")
    assert set(labels) <= {2, 3, 4}
    assert not found[:, :2].any()
    assert set(model.predict(xyz, category="Mug")[0]) <= {0, 1}
    assert model.predict(xyz * 1000 + 77, category="Bag")[1] == pytest.approx(found, abs=1e-3)


def test_features_reach_the_network_and_may_be_absent():
    model, (xyz, level) = classifier(replace(AERIAL, features=("rgb",)), "pointnet"), terraces(12)
    colour = np.eye(3)[level]
    with_colour = model.predict(xyz, rgb=colour * 255)[1]
    assert np.array_equal(model.predict(xyz, rgb=colour * 65535)[1], with_colour)
    assert not np.allclose(model.predict(xyz)[1], with_colour)
