import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from pointrank.analysis import rank_blocks, rank_intervals, stability
from pointrank.errors import InputError


def long_table(scores, **columns):
    return pd.DataFrame({"block": "a", "model": "m", "epoch": range(len(scores)), "miou": scores, **columns})


def test_epsilon_is_the_papers_coefficient_of_variation():
    mu, epsilon = stability(long_table([82.55, 82.63, 81.90, 82.36, 83.23]))
    assert (round(mu.loc["a", "m"], 2), round(epsilon.loc["a", "m"], 2)) == (82.53, 0.58)


def test_each_seed_has_its_own_epsilon_and_is_no_block():
    mu, epsilon = stability(pd.concat([long_table([60, 60], seed=0), long_table([80, 80], seed=1)]))
    assert (mu.to_numpy().tolist(), epsilon.to_numpy().tolist()) == ([[70]], [[0]])


def test_a_score_of_zero_and_a_single_epoch_do_not_divide_by_zero():
    assert stability(long_table([0, 0]))[1].loc["a", "m"] == 0
    assert np.isnan(stability(long_table([50]))[1].loc["a", "m"])


def test_equal_mu_goes_to_the_lower_epsilon_and_full_ties_share_their_rank():
    mu, epsilon = pd.DataFrame([[80, 80, 80, 90]]), pd.DataFrame([[2, 1, 2, 9]])
    assert rank_blocks(mu, epsilon).iloc[0].tolist() == [3.5, 2, 3.5, 1]


def test_the_order_of_a_sum_breaks_no_tie():
    assert rank_blocks(pd.DataFrame([[0.1 + 0.2 + 0.3, 0.3 + 0.2 + 0.1]])).iloc[0].tolist() == [1.5, 1.5]


def test_an_unknown_epsilon_is_no_advantage():
    assert rank_blocks(pd.DataFrame([[5, 5]]), pd.DataFrame([[np.nan, 1]])).iloc[0].tolist() == [1.5, 1.5]


def test_a_gap_is_refused_by_name():
    with pytest.raises(InputError, match="kpconv has no value for Cap"):
        rank_blocks(pd.DataFrame({"ppnet": [1], "kpconv": [np.nan]}, ["Cap"]))


def test_rank_intervals_are_wide_only_where_seeds_overlap():
    scores = {"clear": [90, 91, 92], "close": [50, 60, 70], "rival": [55, 59, 65]}
    rows = [(block, model, *seed, 1) for block in "ab" for model in scores for seed in enumerate(scores[model])]
    intervals = rank_intervals(pd.DataFrame(rows, columns=["block", "model", "seed", "mu", "epsilon"]))
    assert intervals.T.to_dict("list") == {"clear": [1, 1], "close": [2, 3], "rival": [2, 3]}


def test_the_statistics_load_late_and_without_mlflow_or_torch():
    program = (
        "import sys, pointrank.analysis.iou; assert not {'pandas', 'scipy.stats'} & sys.modules.keys();"
        "from pointrank.analysis import *; assert not {'mlflow', 'torch', 'matplotlib'} & sys.modules.keys()"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
