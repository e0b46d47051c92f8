"""What `builtin:aerial` holds up under, on synthetic surveys that it was not trained on."""

from dataclasses import replace

import laspy
import numpy as np
import pytest

import pointrank
from pointrank.analysis.iou import confusion_matrix, mean_iou
from pointrank.data import load_corpus
from pointrank.data.synthetic.surveys import Contents, make_survey
from pointrank.inference.predictor import Region
from pointrank.inference.scoring import score
from pointrank.training.finishing import Calibration
from pointrank.workflows.checkpoints import BUILT_IN

CLASS_OF_CODE = np.full(256, 3)
CLASS_OF_CODE[[2, 6, 3, 4, 5]] = 0, 1, 2, 2, 2


@pytest.fixture(scope="module")
def model():
    return pointrank.load("builtin:aerial", "cpu")


def miou(truth, predicted):
    return mean_iou(
        confusion_matrix(np.where(CLASS_OF_CODE[truth] < 3, CLASS_OF_CODE[truth], -1), CLASS_OF_CODE[predicted], 4)
    )


def test_it_is_small_and_writes_asprs_codes(model):
    assert sum(file.stat().st_size for file in BUILT_IN["builtin:aerial"].iterdir()) < 5e6
    assert dict(zip(model.classes, model.metadata.codes, strict=True)) == {
        "ground": 2,
        "building": 6,
        "vegetation": 5,
        "other": 1,
    }


def test_low_noise_is_written_as_noise_and_costs_the_rest_nothing(model):
    survey, rng = make_survey(Contents(side=80), 1001), np.random.default_rng(0)
    noise = survey.xyz[rng.choice(np.flatnonzero(survey.codes == 2), len(survey.xyz) // 1000)]
    noise[:, 2] -= rng.uniform(2, 20, len(noise))
    clean, noisy = model.predict(survey.xyz)[0], model.predict(np.vstack([survey.xyz, noise]))[0]
    assert (noisy[len(clean) :] == 7).mean() > 0.9
    assert (clean == 7).mean() < 1e-3
    assert miou(survey.codes, noisy[: len(clean)]) > miou(survey.codes, clean) - 0.01 > 0.75


@pytest.mark.parametrize("side", [140, 300])
def test_a_large_flat_roof_is_a_building_also_in_blocks_that_lie_wholly_on_it(model, side, monkeypatch):
    survey = make_survey(Contents(side=side + 80, density=0.7, hall=side), 1002)
    roof = (np.abs(survey.xyz[:, :2] - (side + 80) / 2) < side / 2).all(axis=1) & (survey.codes == 6)
    monkeypatch.setattr(model, "region_points", 1)
    assert (model.predict(survey.xyz)[0][roof] == 6).mean() > 0.95


def test_a_tall_closed_canopy_is_not_a_building(model):
    survey = make_survey(Contents(side=70, uses=("forest",), canopy=38, gaps=0.05), 1003)
    assert (model.predict(survey.xyz)[0][survey.codes == 5] == 5).mean() > 0.98


def test_the_per_point_stage_tells_low_vegetation_from_the_ground_in_one_voxel(model, monkeypatch):
    survey = make_survey(Contents(side=50, density=20, uses=("scrub",)), 1004)
    low = np.isin(survey.codes, (2, 3))
    refined = miou(survey.codes[low], model.predict(survey.xyz)[0][low])
    monkeypatch.setattr(model.predictor, "refiner", None)
    assert refined > miou(survey.codes[low], model.predict(survey.xyz)[0][low]) + 0.05


def test_a_region_that_is_all_noise_or_one_point_is_classified(model):
    xyz = make_survey(Contents(side=30), 1005).xyz
    low = np.vstack([xyz[np.abs(xyz[:, :2] - 15).sum(axis=1).argmin()] - (0, 0, 40), xyz])
    bounds = np.array([low.min(axis=0), low.max(axis=0)])
    region = Region(low, 1, {}, bounds[0], bounds)
    hidden, alone = model.classify([region, replace(region, xyz=low[:1])], probabilities=True, height=True)
    assert (hidden.noise.tolist(), alone.noise.tolist()) == ([True], [False])
    assert hidden.height[0] < -20
    assert [hidden.probabilities.sum(), alone.probabilities.sum()] == pytest.approx([1, 1])


@pytest.mark.slow
def test_it_beats_a_ground_filter_on_the_isprs_samples(model, shared):
    errors = []
    for path in (shared / "data/surveys/de_isprs").glob("*.laz"):
        las = laspy.read(path)
        errors.append(((model.predict(las.xyz)[0] == 2) != (np.asarray(las.classification) == 2)).mean())
    assert len(errors) == 5
    assert np.mean(errors) < 0.06  # PDAL's SMRF has 7.2%


@pytest.mark.slow
def test_it_is_accurate_and_calibrated_on_a_site_of_another_country(model, shared):
    corpus = load_corpus(shared / "data/surveys/ch_neuchatel", purpose="evaluate", classes=model.classes)
    calibration = Calibration(corpus, "test")
    assert score(model, corpus, "test", calibration.observe).metrics.scores()["test/miou"] > 0.85
    assert calibration.error() < 0.08
