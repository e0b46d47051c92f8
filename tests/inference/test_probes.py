from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from pointrank.data import Points
from pointrank.inference import corruptions, probes
from pointrank.inference.corruptions import ADDED, STRENGTHS, ProbedSample
from tests.inference.examples import AERIAL, classifier, cloud_of, corpus_of, terraces
from tests.inference.test_predictor import PARTS, SHAPE

XYZ = np.random.default_rng(0).uniform(-1, 1, (400, 3))


@pytest.fixture(autouse=True)
def _few_samples(monkeypatch):
    monkeypatch.setattr(probes, "PROBED_POINTS", 1)


def corrupted(name, strength):
    normals = (XYZ / np.linalg.norm(XYZ, axis=1, keepdims=True)).astype(np.float32)
    points = Points(XYZ, np.zeros(400, np.int16), np.arange(400), {"normals": normals})
    sample = ProbedSample(points, (XYZ.min(axis=0), XYZ.max(axis=0)), 0.1)
    return getattr(corruptions, name)(sample, strength, np.random.default_rng(1)).points


def test_each_corruption_does_what_its_strength_says():
    shuffled = corrupted("permutation", 0.5)
    assert np.array_equal(shuffled.xyz, XYZ[shuffled.index])
    assert 190 < (shuffled.index != np.arange(400)).sum() <= 200
    assert corrupted("rotation_z", 90).xyz == pytest.approx(XYZ[:, [1, 0, 2]] * (-1, 1, 1))
    turned = corrupted("rotation", 60)
    assert pdist(turned.xyz) == pytest.approx(pdist(XYZ))
    assert np.trace(np.linalg.lstsq(XYZ, turned.xyz)[0]) == pytest.approx(1 + 2 * np.cos(np.pi / 3))
    assert np.cross(turned.attributes["normals"], turned.xyz) == pytest.approx(0, abs=1e-6)
    assert corrupted("scale", 2).xyz == pytest.approx(2 * XYZ)
    assert len(corrupted("density", 0.75)) == len(corrupted("missing", 0.75)) == 100
    assert (corrupted("noise", 0.5).xyz - XYZ).std() == pytest.approx(0.05, rel=0.1)
    scattered = corrupted("outliers", 0.2)
    assert np.array_equal((scattered.xyz != XYZ).any(axis=1), scattered.index == ADDED)
    assert (scattered.index == ADDED).sum() == 80


@pytest.mark.parametrize("fill", ["mask", "duplicate"])
def test_probes_find_the_invariances_that_a_network_is_known_to_have(fill):
    corpus = corpus_of(town=[cloud_of(*terraces(40, 1))], farm=[cloud_of(*terraces(30, 1, seed=1))])
    model = classifier(replace(AERIAL, fill=fill))
    found = probes.run_probes(model, corpus, ["all"])
    assert len(found) == 1 + 2 * sum(map(len, STRENGTHS.values()))
    assert found["probe/clean/miou"] == 1
    for unharmed in ("permutation/1", "rotation_z/90", "density/0.5", "missing/0.25", "outliers/0.2"):
        assert found[f"probe/{unharmed}/miou"] == found[f"probe/{unharmed}/agreement"] == 1
    for harmed in ("rotation/90", "scale/0.5", "noise/1"):
        assert found[f"probe/{harmed}/miou"] < found[f"probe/{harmed}/agreement"] < 0.9
    assert found["probe/rotation/5/miou"] > found["probe/rotation/45/miou"]
    assert probes.run_probes(model, corpus, ["noise"]) == {
        key: value for key, value in found.items() if key.split("/")[1] in ("clean", "noise")
    }


def test_order_and_scale_reach_the_network_of_a_shape():
    model, batches = classifier(SHAPE, "pointnet", **PARTS), []
    model.network.register_forward_pre_hook(lambda _, inputs: batches.append(inputs[0].xyz.numpy()))
    corpus = corpus_of(
        PARTS["classes"], PARTS["categories"], shapes=[cloud_of(XYZ * 50, np.full(400, 3), "a", 5, category=1)]
    )
    probes.run_probes(model, corpus, ["permutation", "scale"])
    clean, shuffled, doubled = batches[0], batches[3], batches[-1]
    assert not np.array_equal(shuffled, clean)
    assert np.array_equal(np.sort(shuffled, axis=0), np.sort(clean, axis=0))
    assert doubled == pytest.approx(2 * clean, abs=1e-6)
