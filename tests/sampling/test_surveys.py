"""The augmentations that imitate real surveys."""

import numpy as np
import pytest
import torch

from pointrank.sampling.augment import SURVEY_CHANGES, Augmentation
from pointrank.sampling.randomness import Randomness
from pointrank.sampling.spec import SampleSpec
from tests.sampling.scenes import ORIGIN, samples_of, village

GROUND, BUILDING, VEGETATION = range(3)


@pytest.fixture(scope="module")
def clean():
    spec = SampleSpec("aerial", "radius", 20.0, 4096, ("terrain@1",))
    return samples_of(spec, village(density=6), [ORIGIN + np.array([20, 20, 2])] * 24)


def changed(clean, name):
    return SURVEY_CHANGES[name](clean, Randomness(torch.device("cpu"), 0))


def height(samples, label=None):
    heights = samples.attributes["heights"][:, 0]
    return heights if label is None else heights[samples.labels == label]


def terrain(samples):
    """By the row in the store, which is the same point in every sample."""
    return torch.zeros(len(samples.store.xyz)).index_copy(0, samples.rows, samples.xyz[:, 2] - height(samples))


@pytest.mark.parametrize("name", SURVEY_CHANGES)
def test_a_change_leaves_other_samples_and_the_terrain_alone(clean, name):
    random, last = Randomness(torch.device("cpu"), 0), clean.owner == 23
    after = clean.changing_first(23, lambda some: SURVEY_CHANGES[name](some, random))
    assert torch.equal(after.xyz[after.owner == 0], clean.xyz[last])
    assert torch.equal(height(after)[after.owner == 0], height(clean)[last])
    assert after.counts.tolist() == torch.bincount(after.owner).tolist()
    moved = (terrain(after) - terrain(clean))[after.rows].abs().max()
    assert name == "forest" or (moved > 0.1 if name in ("hills", "terrain_error") else moved < 1e-4)


def test_roofs_are_high_buildings_and_can_cover_a_whole_sample(clean):
    after = changed(clean, "roofs")
    assert height(after, BUILDING).min() > 2.2
    assert torch.bincount(after.owner, after.labels != BUILDING).min() == 0


def test_a_forest_grows_and_the_rest_does_not(clean):
    after = changed(clean, "forest")
    assert after.xyz[after.labels == VEGETATION, 2].max() > clean.xyz[clean.labels == VEGETATION, 2].max() + 7
    assert (height(after, VEGETATION) < 0.1).float().mean() > 0.005  # where the terrain has climbed
    assert height(after, BUILDING).max() == height(clean, BUILDING).max()


def test_photogrammetry_sees_only_the_top_of_a_crown(clean):
    after = changed(clean, "photogrammetry")
    assert len(height(after, VEGETATION)) < 0.5 * len(height(clean, VEGETATION))
    assert height(after, VEGETATION).std() < 0.6 * height(clean, VEGETATION).std()


def test_water_strips_and_outliers(clean):
    assert 0.5 < len(changed(clean, "water").xyz) / len(clean.xyz) < 0.85
    rise = changed(clean, "strips").xyz[:, 2] - clean.xyz[:, 2]
    assert 0.2 < rise.max() <= 0.3
    assert (rise > 0).float().mean() == pytest.approx(0.5, abs=0.03)
    noisy = changed(clean, "outliers")
    assert torch.equal(noisy.labels < 0, noisy.xyz[:, 2] != clean.xyz[:, 2])
    assert height(noisy).min() < -5


def test_heights_follow_a_stretch_and_ignore_a_slope(clean):
    random = Randomness(torch.device("cpu"), 0)
    assert torch.equal(height(Augmentation(steep=1.0, tilt=0.1)(clean, random)), height(clean))
    stretched = Augmentation(stretch=0.3)(clean, random)
    torch.testing.assert_close(height(stretched) * clean.xyz[:, 2], height(clean) * stretched.xyz[:, 2])
