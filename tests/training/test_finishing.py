import numpy as np
import pytest
from scipy.special import softmax

from pointrank.data import Points
from pointrank.inference.predictor import Prediction
from pointrank.training.finishing import Calibration
from tests.sampling.scenes import corpus


@pytest.mark.parametrize(("sharpened", "expected"), [(0.1, 0.25), (0.6, 0.6), (1, 1), (2.5, 2.5), (5, 4)])
def test_the_temperature_undoes_the_sharpening_of_true_probabilities_within_its_bounds(sharpened, expected):
    rng = np.random.default_rng(0)
    logits = rng.normal(size=(20_000, 3))
    truth = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1).astype(np.int16)
    calibration, probabilities = Calibration(corpus(), "val"), softmax(sharpened * logits, axis=1).astype(np.float32)
    calibration.observe("village", None, Points(logits, truth, truth, {}), Prediction(None, None, probabilities))
    assert calibration.temperature() == pytest.approx(expected, rel=0.04)
