import numpy as np
import pytest

from pointrank.inference.metrics import Metrics
from tests.inference.examples import cloud_of, corpus_of


def some_cloud(**keywords):
    return cloud_of(np.eye(3), **keywords)


def add(metrics, dataset, cloud, truth, predicted):
    metrics.add(dataset, cloud, np.array(truth), np.array(predicted))


def test_scenes_pool_each_dataset_and_then_take_the_mean():
    north, south, other = some_cloud(subsets=("north",)), some_cloud(subsets=("south",)), some_cloud()
    metrics = Metrics(corpus_of(town=[north, south], farm=[other]), "test")
    add(metrics, "town", north, [0, 0, 0, -1], [0, 0, 0, 2])
    add(metrics, "town", south, [0, 1], [1, 1])
    add(metrics, "farm", other, [0, 2], [0, 2])
    assert metrics.scores() == pytest.approx(
        {
            "test/miou": (0.625 + 1) / 2,
            "test/oa": 0.9,
            "test/macc": (0.875 + 1) / 2,
            "test/town/oa": 0.8,
            "test/town/macc": 0.875,
            "test/farm/oa": 1,
            "test/farm/macc": 1,
            "test/iou/ground": 0.875,
            "test/iou/building": 0.5,
            "test/iou/vegetation": 1,
            "test/block/town": 0.625,
            "test/block/farm": 1,
            "test/town/miou": 0.625,
            "test/town/iou/ground": 0.75,
            "test/town/iou/building": 0.5,
            "test/town/subset/north/miou": 1,
            "test/town/subset/south/miou": 0.25,
            "test/farm/miou": 1,
            "test/farm/iou/ground": 1,
            "test/farm/iou/vegetation": 1,
        }
    )
    assert metrics.confusion().tolist() == [[4, 1, 0], [0, 1, 0], [0, 0, 1]]


@pytest.mark.parametrize(("published", "expected"), [(False, (0.99 + 1) / 2), (True, (0.99 + 0 + 1) / 3)])
def test_a_stray_point_of_an_absent_class_costs_a_third_only_as_published(published, expected):
    metrics = Metrics(corpus_of(forest=[cloud := some_cloud()]), "test", published)
    add(metrics, "forest", cloud, [0] * 100 + [2] * 100, [1] + [0] * 99 + [2] * 100)
    scores = metrics.scores()
    assert scores["test/miou"] == pytest.approx(expected)
    assert scores["test/forest/false/building"] == 1
    assert ("test/iou/building" in scores) == published


def test_the_blocks_of_a_single_dataset_are_its_classes():
    metrics = Metrics(corpus_of(town=[cloud := some_cloud()]), "test")
    add(metrics, "town", cloud, [0, 1], [0, 0])
    blocks = {key: value for key, value in metrics.scores().items() if "/block/" in key}
    assert blocks == {"test/block/ground": 0.5, "test/block/building": 0}


def test_shapes_give_imiou_over_shapes_and_cmiou_over_categories():
    mug, bag = some_cloud(category=0), some_cloud(category=1)
    categories = {"Mug": (0, 1), "Bag": (2, 3), "Cap": (4,)}
    metrics = Metrics(corpus_of(tuple("abcde"), categories, shapes=[mug, bag]), "test")
    add(metrics, "shapes", mug, [0, 0], [0, 0])  # the handle is in neither, and scores 1
    add(metrics, "shapes", mug, [0, 1], [0, 0])
    add(metrics, "shapes", bag, [2, 3], [3, 2])
    found = metrics.scores()
    assert found["test/miou"] == found["test/imiou"] == pytest.approx((1 + 0.25 + 0) / 3)
    assert found["test/cmiou"] == pytest.approx((0.625 + 0) / 2)
    assert (found["test/block/Mug"], found["test/block/Bag"], "test/block/Cap" in found) == (0.625, 0, False)


def test_nothing_labelled_gives_no_scores():
    metrics = Metrics(corpus_of(town=[cloud := some_cloud()]), "test")
    add(metrics, "town", cloud, [-1], [0])
    assert metrics.scores() == {}
