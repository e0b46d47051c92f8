from dataclasses import replace

import numpy as np
import pytest
import torch

from pointrank.data import Points
from pointrank.sampling.augment import Augmentation
from pointrank.sampling.randomness import Randomness
from pointrank.sampling.spec import SampleSpec
from tests.sampling.scenes import ORIGIN, samples_of, village

MIDDLE = ORIGIN + np.array([20, 20, 2])


def augmented(samples, **settings):
    return Augmentation(**settings)(samples, Randomness(torch.device("cpu"), 0))


def test_normals_stay_on_their_side_and_perpendicular_to_their_surface():
    xy = np.random.default_rng(0).uniform(-1, 1, (200, 2))
    normals = np.tile(np.float32([-1, 0, 1]) / np.float32(2**0.5), (200, 1))
    plane = Points(np.column_stack([xy, xy[:, 0]]), np.zeros(200, np.int16), np.arange(200), {"normals": normals})
    samples = samples_of(SampleSpec("shapes", "shape", 1.0, 200), plane, [ORIGIN] * 8)
    samples = augmented(samples, rotate=True, mirror=True, stretch=0.3)
    xyz, turned = samples.xyz.view(8, 200, 3), samples.attributes["normals"].view(8, 200, 3)
    assert ((xyz - xyz[:, :1]) * turned).sum(2).abs().max() < 1e-5
    assert turned[..., 2].min() > 0 < turned[..., 0].std()


def test_the_papers_augmentation_drops_up_to_nine_tenths_and_adds_half_a_metre_of_noise():
    samples = samples_of(SampleSpec("aerial", "radius", 15.0, 512, published=True), village(), [MIDDLE] * 40)
    samples = augmented(samples, rotate=True, noise=0.5, drop=0.9)
    assert 35 <= samples.counts.min() < 120
    assert 450 < samples.counts.max() <= 512
    assert (samples.xyz[:, 2] - (samples.store.xyz[samples.rows, 2] - MIDDLE[2])).std() == pytest.approx(0.5, rel=0.05)


def test_features_are_forgotten_sample_by_sample():
    samples = samples_of(SampleSpec("aerial", "radius", 2.0, 8), village(rgb=(1, 1, 1)), [MIDDLE] * 400)
    assert augmented(samples, forget=0.3).recorded["rgb"].float().mean() == pytest.approx(0.7, abs=0.07)
    assert torch.equal(augmented(replace(samples)).xyz, samples.xyz)


def test_contrast_stretches_colours_and_noise_keeps_them_in_range():
    samples = samples_of(SampleSpec("aerial", "radius", 8.0, 64), village(rgb=(1, 1, 1)), [MIDDLE] * 200)
    rgb = (
        torch.rand(len(samples.xyz), 3, generator=torch.Generator().manual_seed(0)) * torch.tensor([0.2, 0.2, 0]) + 0.4
    )
    samples = replace(samples, attributes={"rgb": rgb})
    change = augmented(samples, contrast=0.5).attributes["rgb"] - rgb
    assert change[:, 0].ne(0).float().mean() == pytest.approx(0.5, abs=0.1)
    assert (change[rgb < 0.45] <= 0).all() and (change[rgb > 0.55] >= 0).all() and not change[:, 2].any()
    assert (augmented(samples, colour_noise=0.05).attributes["rgb"] - rgb).std() == pytest.approx(0.058, rel=0.05)
    assert augmented(samples, colour_noise=1).attributes["rgb"].aminmax() == (0, 1)


def test_an_elastic_distortion_has_its_deviation_and_moves_neighbours_alike():
    samples = samples_of(SampleSpec("aerial", "radius", 8.0, 64), village(), [MIDDLE] * 200)
    moved, beside = (
        augmented(replace(samples, xyz=xyz), elastic=0.2).xyz - xyz for xyz in (samples.xyz, samples.xyz + 0.01)
    )
    assert moved.std() == pytest.approx(0.2, rel=0.1)
    assert 0 < (moved - beside).std() < 0.01
