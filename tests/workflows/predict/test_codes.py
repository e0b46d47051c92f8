import numpy as np
import pytest

from pointrank.config import PredictOptions
from pointrank.errors import InputError
from pointrank.workflows.predict.codes import coding
from pointrank.workflows.predict.rules import FOUND_NOISE, LEAVE
from tests.data.samples import write_las
from tests.inference.examples import classifier
from tests.workflows.predict.tiles import LEVEL, ONES, RIGHT, UTM, XYZ, classes_in

CLASSES = np.array([0, 1, 2, 2, 2], np.uint8)
HEIGHTS = np.array([0, 6, -0.1, 1, 9])


def rules_for(**options):
    return coding(
        PredictOptions.parse({"checkpoint": "a", "input": "a", "output": "b", **options}), classifier().metadata
    ).rules


@pytest.mark.parametrize(
    ("codes", "expected"),
    [
        (None, [2, 6, 5, 5, 5]),
        ("{Building: 1, vegetation: 1}", [2, 1, 1, 1, 1]),
        ("ground:8,building=64", [8, 64, 5, 5, 5]),
        ({"vegetation": [3, 4, 5]}, [2, 6, 3, 4, 5]),
        ("vegetation: 3-5", [2, 6, 3, 4, 5]),
        ("{vegetation: {0: 3, 2: 5}}", [2, 6, 3, 3, 5]),
        ("{low_vegetation: 3, medium vegetation: 4}", [2, 6, 3, 4, 5]),
        ("lidarhd", [2, 6, 3, 4, 5]),
        ("usgs", [2, 1, 1, 1, 1]),
        ("dales", [1, 8, 2, 2, 2]),
    ],
)
def test_codes_as_people_write_them(codes, expected):
    assert rules_for(codes=codes).codes(CLASSES, np.ones(5), HEIGHTS).tolist() == expected


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"codes": "{bulding: 6}"}, "no class 'bulding'.*building"),
        ({"codes": "{vegetation: [3, 4]}"}, "three for low, medium and high"),
        ({"codes": "{ground: 2.5}"}, "whole number"),
        ({"codes": "{ground: -1}"}, "whole number"),
        ({"codes": "2,6,5"}, "each class's code"),
        ({"only": "water"}, "--only: the model has no class 'water'"),
        ({"keep": "ground"}, "give class codes"),
        ({"min_confidence": 90}, "--min-confidence"),
    ],
)
def test_mistakes_are_named(options, cause):
    with pytest.raises(InputError, match=cause):
        rules_for(**options)


def test_what_is_below_the_confidence_is_unclassified_and_noise_that_was_found_is_7():
    classes, confidence = np.array([0, 1, 1, FOUND_NOISE], np.uint8), np.array([0.5, 0.5, 0.8, 0.5])
    assert rules_for(min_confidence=0.8).codes(classes, confidence, None).tolist() == [1, 1, 6, 7]
    assert rules_for(min_confidence=0.8, only="building").codes(classes, confidence, None).tolist() == [
        LEAVE,
        1,
        6,
        LEAVE,
    ]
    assert rules_for(min_confidence=0.8, codes="dales").codes(classes, confidence, None).tolist() == [0, 0, 8, 7]
    assert rules_for(min_confidence=0.8, codes="usgs").codes(classes, confidence, None).tolist() == [1, 1, 1, 7]


def test_approved_ground_is_neither_lost_nor_added_to(predict, tmp_path):
    old = np.random.default_rng(0).choice([0, 1, 2, 3, 6, 9], len(XYZ))
    predict(write_las(tmp_path / "a.las", XYZ, old), tmp_path / "b.las", only="building,Vegetation")
    assert np.array_equal(classes_in(tmp_path / "b.las"), np.where(np.isin(old, (2, 9)) | (RIGHT == 2), old, RIGHT))


def test_vegetation_is_split_by_its_height_over_the_ground(predict, tmp_path):
    xyz = XYZ + UTM
    predict(write_las(tmp_path / "a.las", xyz, ONES), tmp_path / "b.las", codes="{vegetation: {0: 3, 6: 4, 10: 5}}")
    assert np.array_equal(classes_in(tmp_path / "b.las"), np.take([2, 6, 4], LEVEL))
