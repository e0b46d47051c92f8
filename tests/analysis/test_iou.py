import numpy as np
import pytest

from pointrank.analysis.iou import class_iou, confusion_matrix, mean_iou, shape_iou


def test_iou_matches_its_definition_on_sets():
    rng = np.random.default_rng(0)
    truth, predicted = rng.integers(-1, 200, 5000).astype(np.int16), rng.integers(0, 200, 5000).astype(np.int16)
    predicted[::2] = np.maximum(truth[::2], 0)
    expected = [
        ((truth == label) & (predicted == label)).sum()
        / (((truth == label) | (predicted == label)) & (truth >= 0)).sum()
        for label in range(200)
    ]
    assert class_iou(confusion_matrix(truth, predicted, 200)) == pytest.approx(expected)


def test_an_absent_class_is_left_out_of_a_scene_and_scores_one_in_a_shape():
    counts = confusion_matrix(np.array([0, 0, 1, 1]), np.array([0, 1, 1, 1]), 4)
    assert counts[0, 1] == 1
    assert mean_iou(counts) == pytest.approx((1 / 2 + 2 / 3) / 2)
    assert shape_iou(counts, (0, 1, 2)) == pytest.approx((1 / 2 + 2 / 3 + 1) / 3)


def test_a_stray_point_costs_only_its_true_class_outside_the_published_mean():
    forest = np.array([[999, 1, 0], [0, 0, 0], [0, 0, 1000]])
    assert mean_iou(forest) == pytest.approx((0.999 + 1) / 2)
    assert mean_iou(forest, published=True) == pytest.approx((0.999 + 0 + 1) / 3)
