import itertools
import math

import numpy as np
import pandas as pd
import pytest
import scikit_posthocs
from scipy import stats

from pointrank.analysis import friedman, nemenyi, rank_blocks, wilcoxon_holm
from pointrank.errors import InputError


def random_scores(seed, most_blocks=20, most_models=8):
    """Every other table is coarse, so that it has many ties."""
    rng = np.random.default_rng(seed)
    shape = rng.integers(4, most_blocks + 1), rng.integers(3, most_models + 1)
    scores = rng.normal(size=shape) + rng.uniform(0, 3) * rng.random(shape[1])
    return pd.DataFrame(scores.round(0 if seed % 2 else 6)).add_prefix("m")


@pytest.mark.parametrize("seed", range(24))
def test_friedman_and_nemenyi_agree_with_scipy_and_scikit_posthocs(seed):
    scores, alpha = random_scores(seed), (0.05, 0.1, 0.01)[seed % 3]
    n, k = scores.shape
    ranks = rank_blocks(scores)
    test = friedman(ranks, alpha)
    chi2 = stats.friedmanchisquare(*scores.T.to_numpy()).statistic
    assert test.chi2 == pytest.approx(chi2)
    assert test.p == pytest.approx(stats.f.sf((n - 1) * chi2 / (n * (k - 1) - chi2), k - 1, (k - 1) * (n - 1)))
    assert (test.f > test.f_critical) == (test.p < alpha)
    p = scikit_posthocs.posthoc_nemenyi_friedman(scores)
    np.testing.assert_allclose(nemenyi(ranks), p, atol=1e-8)
    for a, b in itertools.combinations(scores, 2):
        assert (abs(test.mean_ranks[a] - test.mean_ranks[b]) > test.cd) == (p.loc[a, b] < alpha)
        joined = any(a in group and b in group for group in test.groups())
        assert joined != (test.significant and p.loc[a, b] < alpha)
    assert not any(set(a) <= set(b) for a, b in itertools.permutations(test.groups(), 2))


@pytest.mark.parametrize("seed", range(8))
def test_wilcoxon_holm_agrees_with_scipy_on_every_sign_pattern(seed):
    scores = random_scores(seed, most_blocks=8, most_models=4)
    pairs = list(itertools.combinations(scores, 2))
    raw = np.array([stats.wilcoxon(scores[a], scores[b]).pvalue for a, b in pairs])
    by_size = np.sort(raw)
    holm = [min(1, max((len(raw) - i) * q for i, q in enumerate(by_size) if q <= p)) for p in raw]
    assert [wilcoxon_holm(scores).loc[pair] for pair in pairs] == pytest.approx(holm)


def test_wilcoxon_holm_agrees_with_scikit_posthocs():
    scores = pd.DataFrame(np.random.default_rng(0).normal(size=(16, 5)) + np.arange(5) / 2)
    expected = scikit_posthocs.posthoc_wilcoxon(scores.T.to_numpy(), p_adjust="holm", method="exact")
    np.testing.assert_allclose(wilcoxon_holm(scores), expected)


def test_the_exact_p_agrees_with_scipys_permutation_test():
    scores = pd.DataFrame([[3, 2, 1], [3, 1, 2], [2, 2, 1], [3, 2, 1]])
    ranks = rank_blocks(scores)
    expected = stats.permutation_test(
        ranks.T.to_numpy(),
        lambda *models, axis: sum(model.sum(axis) ** 2 for model in models),
        permutation_type="samples",
        alternative="greater",
    )
    test = friedman(ranks)
    assert test.exact
    assert test.permutation_p == test.deciding_p == pytest.approx(expected.pvalue)


def test_the_sampled_p_is_repeatable_and_near_the_approximation():
    ranks = rank_blocks(pd.DataFrame(np.random.default_rng(1).normal(size=(12, 6))))
    test = friedman(ranks)
    assert not test.exact
    assert test.permutation_p == friedman(ranks).permutation_p == pytest.approx(test.p, abs=0.03)


@pytest.mark.parametrize("blocks", [3, 20])
def test_all_tied(blocks):
    scores = pd.DataFrame(np.ones((blocks, 3)))
    test = friedman(rank_blocks(scores))
    assert (test.chi2, test.f, test.p, test.deciding_p, test.groups()) == (0, 0, 1, 1, [[0, 1, 2]])
    assert (wilcoxon_holm(scores) == 1).all(axis=None)


@pytest.mark.parametrize(
    ("row", "blocks", "p"), [([1, 2, 3], 4, 6.0**-3), ([1, 2], 3, 0.25), ([1.5, 1.5, 3], 3, 1 / 9), ([1, 2], 6, 1 / 32)]
)
def test_perfect_agreement_gets_its_exact_chance(row, blocks, p):
    test = friedman(pd.DataFrame([row] * blocks))
    assert (test.f, test.chi2, test.p) == (math.inf, pytest.approx(blocks * (len(row) - 1)), pytest.approx(p))
    assert test.significant == (p < 0.05)


@pytest.mark.parametrize(("table", "message"), [([[1, 2]], "two blocks"), ([[0.7, 0.8], [0.6, 0.5]], "rank_blocks")])
def test_what_cannot_be_tested_is_refused(table, message):
    with pytest.raises(InputError, match=message):
        friedman(pd.DataFrame(table))
