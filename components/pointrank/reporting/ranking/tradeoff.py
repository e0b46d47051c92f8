"""Fᴿ: its table, the sliders, and the winner over the whole range of w."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from pointrank.analysis.comparison import COST_TIE, Comparison
from pointrank.analysis.tradeoff import Weights, winners
from pointrank.reporting.page import Note, Part, Plot, Sliders
from pointrank.reporting.ranking.shared import (
    FR,
    by_model,
    first_only,
    fr_name,
    listing,
    look,
    memory_name,
    models_legend,
    named,
)
from pointrank.reporting.ranking.verdict import why_no_fr
from pointrank.reporting.style import colour, new_figure, styled
from pointrank.reporting.tables import Table


def parts(comparison: Comparison, plots: bool) -> Iterator[Part]:
    if unusable := [weights.label for weights in comparison.weights if weights not in comparison.usable_weights]:
        yield Note(f"{FR} at {listing(unusable)} is left out, because {why_no_fr(comparison)}.")
    if not (weights := comparison.main_weights):
        return
    yield (
        f"{FR} is a weighted sum of accuracy, total time, mean {memory_name(comparison)} and curve rank, each scaled"
        " from 0 for the worst model to 1 for the best. Accuracy has the weight w, and the other three share the rest."
        " The scaling makes a small gap count as much as a large one, so read the scores with the tables above."
        + ("" if comparison.imported else f" A cost whose values all lie within {COST_TIE:.0%} is a tie: all get 1.")
    )
    if not comparison.lacking:
        yield _sliders(comparison, weights)
        at_zero, at_one = (comparison.fr(comparison.main_score, Weights.parse(w)).mean(axis=1) for w in (0, 1))
        spans = winners(at_zero[comparison.order], at_one[comparison.order])
        firsts = [f"{named(model)} for w from {low:.2f} to {high:.2f}" for low, high, model in spans]
        yield f"The first place goes to {listing(firsts)}."
        if plots:
            caption = (
                f"{fr_name(comparison, comparison.main_score)} over the whole range of w. The band shows the winner."
            )
            yield Plot("fr-winner", caption + first_only(comparison), _winner_plot(comparison, at_zero, at_one, spans))
    yield from _tables(comparison)


def _tables(comparison: Comparison) -> Iterator[Table]:
    values = {
        f"{fr_name(comparison, score)}, {weights.label}": comparison.fr(score, weights).loc[comparison.order]
        for weights in comparison.usable_weights
        for score in comparison.merits
    }
    folds = len(comparison.folds) > 1
    means = pd.DataFrame({title: table.mean(axis=1) for title, table in values.items()})
    yield by_model("fr-scores", f"{FR} of each model{', as the mean over folds' * folds}.", means, high=list(values))
    for title, table in values.items() if folds else ():
        yield by_model(
            f"fr-folds {title.removeprefix(FR)}", f"{title}, in each fold.", table, comparison.folds, folded=True
        )


def _sliders(comparison: Comparison, weights: Weights) -> Sliders:
    terms = []
    for score, folds in reversed(comparison.merits.items()):
        values = np.mean([merits.loc[comparison.order] for merits in folds.values()], axis=0)
        terms.append({"name": fr_name(comparison, score), "values": values.tolist()})
    colours = [colour(comparison.numbers[model]) for model in comparison.order]
    presets = [{"name": one.label, "weights": list(one)} for one in comparison.usable_weights]
    start = comparison.usable_weights.index(weights)
    return Sliders({"models": comparison.order, "colours": colours, "presets": presets, "start": start, "terms": terms})


@styled()
def _winner_plot(
    comparison: Comparison, at_zero: pd.Series, at_one: pd.Series, spans: list[tuple[float, float, str]]
) -> Figure:
    figure = new_figure(3.0)
    axes = figure.subplots()
    leaders = [model for *_, model in spans]
    for model in comparison.order:
        if model in comparison.shown or model in leaders:
            weight = {"linewidth": 2.4, "zorder": 3} if model in leaders else {"linewidth": 1}
            axes.plot([0, 1], [at_zero[model], at_one[model]], clip_on=False, **look(comparison, model, **weight))
    for low, high, model in spans:
        axes.fill_between([low, high], 1.05, 1.15, color=colour(comparison.numbers[model]), alpha=0.3, linewidth=0)
        if len(model) <= 90 * (high - low):
            axes.text((low + high) / 2, 1.1, model, ha="center", va="center", in_layout=False)
    axes.set(xlabel="w, the weight of accuracy", ylabel=fr_name(comparison, comparison.main_score))
    axes.set(xlim=(0, 1), ylim=(0, 1.15), yticks=[0, 0.25, 0.5, 0.75, 1])
    models_legend(figure, axes)
    return figure
