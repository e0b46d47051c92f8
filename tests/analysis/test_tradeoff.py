import numpy as np
import pandas as pd
import pytest

from pointrank.analysis import Weights, fr_scores, pareto_front
from pointrank.analysis.tradeoff import winners
from pointrank.errors import InputError


def random_terms(seed):
    return pd.DataFrame(np.random.default_rng(seed).random((7, 4)), list("abcdefg"), Weights._fields)


def test_fr_by_hand():
    terms = pd.DataFrame({"accuracy": [80, 85, 90], "time": [1, 2, 5], "memory": [30, 10, 20], "rank": [3, 2, 1]})
    assert fr_scores(terms, Weights(0.4, 0.3, 0.2, 0.1)).tolist() == pytest.approx([0.3, 0.675, 0.6])
    assert fr_scores(terms, 0.7).equals(fr_scores(terms, Weights.parse("0.7")))


@pytest.mark.parametrize("term", Weights._fields)
def test_a_level_term_leaves_the_order_alone(term):
    terms, weights = random_terms(0), Weights(0.4, 0.3, 0.2, 0.1)
    level = fr_scores(terms.assign(**{term: [0.1 + 0.2, *[0.3] * 6]}), weights)
    without = fr_scores(terms.drop(columns=term), weights._replace(**{term: 0}))
    assert (level - without).tolist() == pytest.approx([getattr(weights, term)] * 7)


@pytest.mark.parametrize("weights", [1.5, Weights(0.5, 0.5, 0.5, 0)])
def test_impossible_weights_are_refused(weights):
    with pytest.raises(InputError, match="sum to at most 1"):
        fr_scores(random_terms(0), weights)


@pytest.mark.parametrize("seed", range(10))
def test_the_winners_cover_the_range_and_do_win(seed):
    terms = random_terms(seed)
    spans = winners(fr_scores(terms, 0), fr_scores(terms, 1))
    assert [low for low, _, _ in spans] + [1] == [0] + [high for _, high, _ in spans]
    assert len({model for *_, model in spans}) == len(spans)
    for low, high, model in spans:
        assert fr_scores(terms, low + 1e-6).idxmax() == fr_scores(terms, high - 1e-6).idxmax() == model


def test_the_pareto_front_keeps_twins_and_drops_what_is_only_as_good():
    front = pareto_front(pd.Series([1, 1, 2, 3, 3]), pd.Series([70, 70, 70, 80, 75]))
    assert front.tolist() == [True, True, False, True, False]
