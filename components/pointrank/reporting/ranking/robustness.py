"""The evaluation paper's robustness: μ ± ε, ranks, the tests on them, and the critical-difference diagram."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from pointrank.analysis.comparison import MOST_SHOWN, Comparison
from pointrank.analysis.significance import Friedman, nemenyi, wilcoxon_holm
from pointrank.reporting.page import Note, Part, Plot
from pointrank.reporting.ranking.diagram import diagram
from pointrank.reporting.ranking.shared import (
    by_block,
    by_model,
    confidence,
    first_only,
    labelled,
    listing,
    marked,
    p_value,
    with_epsilon,
)
from pointrank.reporting.tables import Format, Table


def parts(comparison: Comparison) -> Iterator[Part]:
    if comparison.ranks.empty:
        yield Note(f"The ranks and tests are left out, because {comparison.lacking['rank']}.")
        return
    test, models = comparison.friedman, list(comparison.mean_ranks.index[:MOST_SHOWN])
    yield (
        "The evaluation paper's tables, as published. In each block, models are ranked by μ, their mean test score over"
        " all epochs; equal μ goes to the lower ε, the standard deviation as a percentage of μ. Seeds are averaged"
        " inside a block. So this curve rank rewards learning early, and need not follow the final scores."
    )
    if dropped := comparison.dropped_blocks:
        yield Note(f"Not ranked, because some models have no score there: {listing(dropped)}.")
    if comparison.block_kind != "folds":
        yield (
            f"The {comparison.block_kind} share the luck of each training run. The tests below therefore describe these"
            " runs, and say nothing of the networks. The verdict does not rest on them."
        )
    if test is None:
        yield Note("The tests are left out, because they need at least two models and two blocks.")
    else:
        yield _diagram_plot(comparison, test)
        yield _test_table(test)
    yield _stability(comparison, models)
    if len(comparison.order) > 1:
        yield _mean_ranks(comparison)
        ranks = comparison.ranks
        caption = f"The rank of each model by μ in each block.{first_only(comparison)}"
        bold = ranks[models].eq(ranks.min(axis=1), axis=0)
        yield by_block(
            "block-ranks", caption, ranks[models], "Block", bold, number="g", data=labelled(ranks, "Block"), folded=True
        )
    if test is not None:
        yield from _pairs(comparison, test, models)


def _stability(comparison: Comparison, models: list[str]) -> Table:
    mu, epsilon = comparison.mu, comparison.epsilon
    cells = np.vectorize(with_epsilon, otypes=[object])(mu[models].to_numpy(), epsilon[models].to_numpy())
    data = pd.DataFrame(
        {"mu": mu.to_numpy().ravel(), "epsilon": epsilon.to_numpy().ravel()},
        pd.MultiIndex.from_product([mu.index, mu.columns], names=["block", "model"]),
    )
    bold = comparison.ranks[models].eq(comparison.ranks.min(axis=1), axis=0) & (len(models) > 1)
    caption = (
        "μ ± ε: the mean test score (%) over all epochs, and its standard deviation as a percentage of μ. Bold is the"
        f" first of a block.{first_only(comparison)}"
    )
    return by_block(
        "robustness", caption, pd.DataFrame(cells, mu.index, models), "Block", bold, data=data.reset_index()
    )


def _mean_ranks(comparison: Comparison) -> Table:
    frame, caption = comparison.mean_ranks.to_frame("Mean rank"), "Curve ranks: mean ranks by μ, where 1 is the best."
    frame["Blocks with the best μ"] = comparison.ranks.eq(comparison.ranks.min(axis=1), axis=0).sum()
    if (intervals := comparison.rank_intervals) is not None:
        frame["Interval from"], frame["Interval to"] = intervals["low"], intervals["high"]
        caption += (
            f" The {confidence(comparison)} intervals come from resampling seeds; few seeds make them too narrow."
        )
    return by_model("mean-ranks", caption, frame, low=["Mean rank"], number=".4f")


def _test_table(test: Friedman) -> Table:
    row = {"Models": len(test.mean_ranks), "Blocks": test.blocks, "Friedman χ²": test.chi2, "Iman–Davenport F": test.f}
    row |= {"Critical F": test.f_critical, "p": test.p}
    caption = f"Do these runs differ in curve rank? α = {test.alpha:g}; χ² is corrected for ties."
    if math.isinf(test.f):
        caption += " All blocks agree, so F is infinite, and p is the exact chance of such agreement."
    formats: dict[str, Format] = {"p": p_value}
    formats["Iman–Davenport F"] = lambda f: "∞" if math.isinf(f) else f"{f:.4f}"
    return Table("friedman-test", caption, pd.DataFrame([row | {"Critical difference": test.cd}]), formats, ".4f")


def _pairs(comparison: Comparison, test: Friedman, models: list[str]) -> Iterator[Table]:
    bold = f"Bold is below α = {test.alpha:g}.{first_only(comparison)}"
    p = nemenyi(comparison.ranks, models)
    licence = bold if test.significant else "No pair counts as different, since the test above found no difference."
    yield _matrix(
        "nemenyi", f"Nemenyi's p-value on the curve ranks of each pair. {licence}", p, test.alpha * test.significant
    )
    caption = (
        "Wilcoxon's exact signed-rank p-value on μ for each pair, with Holm's correction. Unlike Nemenyi's test, it"
        f" compares two models without regard to the others' scores. {bold}"
    )
    if (pairs := math.comb(len(comparison.order), 2)) * 2.0 ** (1 - test.blocks) >= test.alpha:
        caption += f" With {test.blocks} blocks and {pairs:,} pair{'s' * (pairs > 1)}, no value can fall that low."
    yield _matrix("wilcoxon-holm", caption, wilcoxon_holm(comparison.mu).loc[models, models], test.alpha)


def _matrix(name: str, caption: str, p: pd.DataFrame, alpha: float) -> Table:
    shown = p.mask(np.eye(len(p), dtype=bool))
    return marked(name, caption, shown, "Model", shown < alpha, number=p_value, folded=True)


def _diagram_plot(comparison: Comparison, test: Friedman) -> Plot:
    if test.significant:
        bars = "A bar joins runs that cannot be told apart: their mean ranks differ by no more than the critical"
        bars += f" difference, CD (Nemenyi, α = {test.alpha:g})."
    else:
        bars = f"One bar joins all models, because Friedman's test finds no difference at α = {test.alpha:g}."
    caption = (
        f"Mean ranks by μ over {test.blocks} {comparison.block_kind}, best on the left. {bars}{first_only(comparison)}"
    )
    return Plot("critical-difference", caption, diagram(test, comparison.numbers))
