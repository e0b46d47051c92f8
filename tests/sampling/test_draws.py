from collections import Counter

import numpy as np
import pytest
import torch

from pointrank.sampling import Augmentation, SampleSpec
from pointrank.sampling.draws import class_weights, fixed_draws, random_draws, shape_draws
from pointrank.sampling.feed import feed
from tests.sampling.scenes import cloud, village

SPEC = SampleSpec("aerial", "radius", 10.0, 128)


@pytest.fixture(scope="module")
def split():
    return {"large": [cloud(village(0, 8)), cloud(village(1, 8))], "small": [cloud(village(2, 0.3))]}


def test_datasets_are_drawn_equally_whatever_their_size(split):
    draws = random_draws(split, 40, np.random.default_rng(0), balance=0.5)
    assert Counter(draw.dataset for draw in draws) == {"large": 20, "small": 20}


def test_a_pass_over_shapes_sees_each_once(split):
    draws = shape_draws({"large": split["large"]}, 6, np.random.default_rng(0))
    assert all({draw.cloud for draw in draws[start : start + 2]} == set(split["large"]) for start in (0, 2, 4))


def test_class_weights_are_the_inverse_frequency():
    points = village().take(np.arange(100))
    points.labels[:] = np.repeat([0, 1, 2], [50, 25, 25])
    assert class_weights({"site": [cloud(points)]}, 1.0) == pytest.approx([0.2, 0.4, 0.4])
    points.labels[:] = 0
    assert np.isfinite(class_weights({"site": [cloud(points)]}, 1.0)).all()


def test_the_seed_fixes_the_batches_and_threads_do_not_change_them(split):
    draws, augmentation = random_draws(split, 9, np.random.default_rng(0)), Augmentation(rotate=True, sparse=0.5)

    def xyz(seed, threads):
        return torch.cat([batch.xyz for batch, _ in feed(SPEC, draws, 2, [seed], augmentation, threads)])

    assert len(xyz(0, 1)) == 9
    assert torch.equal(xyz(0, 1), xyz(0, 3))
    assert not torch.equal(xyz(0, 1), xyz(1, 1))


def test_covering_blocks_hold_every_point_once(split):
    spec, site = SampleSpec("indoor", "block", 4.1, 512, published=True), {"small": split["small"]}
    counts = [int(batch.counts.sum()) for batch, _ in feed(spec, fixed_draws(site, spec, None), 4, [0])]
    assert sum(counts) == split["small"][0].size
