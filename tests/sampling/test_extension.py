"""A new sampler or feature is one class in one file."""

import sys
from dataclasses import replace

import pytest

from pointrank.config import TrainOptions
from pointrank.inference.classifier import Classifier
from pointrank.sampling import features, samplers
from pointrank.sampling.tables import import_members
from pointrank.training.loop import fit
from pointrank.training.presets import PRESETS
from pointrank.training.recipe import resolve
from tests.sampling.scenes import corpus, village

SAMPLER = """
from pointrank.sampling.samplers.base import Sampler

class Tile(Sampler):
    name, scene, shape = "tile", "aerial", "square"
"""
FEATURE = """
from pointrank.sampling.features.base import Feature

class Depth(Feature):
    name, width = "depth", 1

    def __call__(self, samples, sampler):
        columns, z = samples.columns(), samples.xyz[:, 2]
        return -(columns.at_points(columns.lowest(-z)) + z)[:, None]
"""


@pytest.fixture
def extended(tmp_path, monkeypatch):
    for package, source in ((samplers, SAMPLER), (features, FEATURE)):
        (folder := tmp_path / package.__name__).mkdir()
        (folder / "added.py").write_text(source)
        monkeypatch.setattr(package, "__path__", [*package.__path__, str(folder)])
        import_members(package.__name__)
    yield
    del samplers.SAMPLERS["tile"], features.FEATURES["depth@1"]
    del sys.modules[f"{samplers.__name__}.added"], sys.modules[f"{features.__name__}.added"]


@pytest.mark.usefixtures("extended")
def test_they_train_and_their_checkpoint_predicts(tmp_path, monkeypatch):
    preset = PRESETS["quick", "aerial"]
    monkeypatch.setitem(PRESETS, ("quick", "aerial"), replace(preset, inputs=(*preset.inputs, "depth")))
    options = {
        "sampler": "tile",
        "radius": 12,
        "points": 256,
        "batch_size": 2,
        "epochs": 1,
        "steps": 60,
        "device": "cpu",
    }
    fit(corpus(), resolve(TrainOptions.parse(options), corpus()), tmp_path, "cpu")
    model, points = Classifier.load(tmp_path / "artifacts/model", "cpu"), village(5, 1.0)
    assert (model.sampler.shape, model.metadata.sample.inputs[-1]) == ("square", "depth@1")
    assert (model.predict(points.xyz)[1].argmax(axis=1) == points.labels).mean() > 0.9
