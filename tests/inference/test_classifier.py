import json
import pickle
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

from pointrank.errors import InputError
from pointrank.inference.classifier import WEIGHTS_FILE, Classifier
from pointrank.inference.metadata import METADATA_FILE
from tests.inference.examples import BY_LEVEL, classifier, terraces
from tests.inference.test_predictor import PARTS, SHAPE


@pytest.fixture
def saved(tmp_path):
    classifier(model="pointnet").save(tmp_path)
    return tmp_path


def change_metadata(folder, **changes):
    metadata = json.loads((folder / METADATA_FILE).read_text())
    for key, value in changes.items():
        metadata[key] = metadata[key] | value if isinstance(value, dict) else value
    (folder / METADATA_FILE).write_text(json.dumps(metadata))


def test_a_saved_classifier_predicts_the_same(saved):
    model, (xyz, _) = classifier(model="pointnet", classes=("végétation", "b", "c")), terraces(12)
    model.network.state_dict().popitem()[1].add_(1)
    model.save(saved)
    loaded = Classifier.load(saved, "cpu")
    assert loaded.metadata == model.metadata
    assert np.array_equal(loaded.predict(xyz)[1], model.predict(xyz)[1])
    assert sorted(path.name for path in saved.iterdir()) == [METADATA_FILE, WEIGHTS_FILE]


def test_metadata_cannot_have_a_module_imported(saved, monkeypatch):
    (saved / "named_by_the_metadata.py").write_text("def build(spec): ...")
    monkeypatch.syspath_prepend(saved)
    change_metadata(saved, model="named_by_the_metadata:build")
    with pytest.raises(InputError, match="name its factory with --model"):
        Classifier.load(saved)
    assert "named_by_the_metadata" not in sys.modules


def test_an_own_network_loads_when_its_factory_is_named(tmp_path):
    classifier().save(tmp_path)
    assert type(Classifier.load(tmp_path, model=BY_LEVEL).network).__name__ == "ByLevel"
    with pytest.raises(InputError, match="does not fit the network pointnet"):
        Classifier.load(tmp_path, model="pointnet")


def test_pickled_weights_are_refused_unopened(saved):
    class Marker:
        def __reduce__(self):
            return Path.touch, (saved / "unpickled",)

    (saved / WEIGHTS_FILE).write_bytes(pickle.dumps(Marker()))
    with pytest.raises(InputError, match="cannot be read"):
        Classifier.load(saved)
    assert not (saved / "unpickled").exists()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"format": 3, "new": 1}, "format version 3; this release reads up to 2"),
        ({"format": None}, "no valid format version"),
        ({"codes": [1]}, "differ in number"),
        ({"spec": {"features": 10**9}}, "not the network's inputs"),
        ({"sample": {"points": 10**9}}, "a sample must hold"),
        ({"sample": {"radius": -1}}, "must be positive"),
        ({"sample": {"radius": float("nan")}}, "sample radius"),
        ({"sample": {"sampler": "cube"}}, "the sampler cube"),
        ({"sample": {"inputs": ["surface@9"]}}, "the feature surface@9"),
        ({"categories": {"Mug": [0]}}, "categories"),
    ],
)
def test_newer_or_damaged_metadata_is_refused_by_its_cause(saved, changes, cause):
    change_metadata(saved, **changes)
    with pytest.raises(InputError, match=cause):
        Classifier.load(saved)


@pytest.mark.parametrize("name", [METADATA_FILE, WEIGHTS_FILE])
def test_a_cut_off_or_missing_file_is_named(saved, name):
    (saved / name).write_bytes((saved / name).read_bytes()[:-20])
    with pytest.raises(InputError, match=name):
        Classifier.load(saved)
    (saved / name).unlink()
    with pytest.raises(InputError, match=name):
        Classifier.load(saved)


def test_weights_that_are_not_numbers_give_no_labels():
    model = classifier()
    model.network.sharpness.data.fill_(torch.nan)
    with pytest.raises(InputError, match="not finite"):
        model.predict(np.eye(3))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"xyz": np.zeros((3, 5))}, r"xyz has the shape \[3, 5\]"),
        ({"xyz": [["a", "b", "c"]]}, "array of numbers"),
        ({"colour": np.eye(3)}, "Unknown feature colour"),
        ({"intensity": [1, 2]}, "intensity has 2 rows and xyz has 3"),
        ({"category": "Mug"}, "for scenes"),
    ],
)
def test_wrong_arrays_are_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        classifier().predict(**{"xyz": np.eye(3)} | arguments)


@pytest.mark.parametrize("category", [None, "Chair"])
def test_a_shape_needs_one_of_the_categories(category):
    with pytest.raises(InputError, match="one of Mug, Bag"):
        classifier(SHAPE, "pointnet", **PARTS).predict(np.eye(3), category)
