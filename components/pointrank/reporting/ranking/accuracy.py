"""Accuracy: overall, at its best on each split, per block and per class."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from pointrank.analysis.comparison import Comparison
from pointrank.analysis.ranks import mu_epsilon
from pointrank.analysis.readings import Reading
from pointrank.reporting.page import Note, Part, Plot
from pointrank.reporting.ranking.shared import (
    add_legend,
    averaged,
    by_block,
    by_model,
    confidence,
    first_only,
    labelled,
    models_figure,
    plus_minus,
    score_name,
)
from pointrank.reporting.style import SPLIT_NAMES, series, styled
from pointrank.reporting.tables import Table

MOST_ROWS_OPEN = 20


def parts(comparison: Comparison, plots: bool) -> Iterator[Part]:
    if comparison.means[["imiou", "cmiou"]].notna().any(axis=None):
        yield _scores(comparison)
    else:
        yield Note("The overall scores are left out, because the source gives none.")
    if not (bests := comparison.average(Reading.bests)).empty:
        yield _bests(comparison, bests)
        if plots and "imiou test" in bests:
            caption = f"Test {score_name(comparison, 'imiou')} after each epoch.{averaged(comparison)}"
            yield Plot("curves", caption + first_only(comparison), _curves(comparison))
    else:
        yield Note("The best epochs and the curves are left out, because there are no scores per epoch.")
    if not comparison.block_scores.empty:
        yield _blocks(comparison)
    if not (classes := comparison.average(Reading.class_scores).T.dropna(how="all")).empty:
        shown = classes[comparison.shown]
        yield by_block(
            "classes",
            f"Test IoU (%) of each class, at the chosen epoch.{averaged(comparison)}{first_only(comparison)}",
            shown,
            "Class",
            shown.eq(classes.max(axis=1), axis=0),
            number=".2f",
            data=labelled(classes, "Class"),
            folded=len(classes) > MOST_ROWS_OPEN or comparison.block_kind == "classes",
        )


def selection_rule(comparison: Comparison) -> str:
    if all(run.param("import.source") for run in comparison.records) and not any(r.history for r in comparison.records):
        return "as the source gives them"
    if comparison.selection == "test":
        return "at the best test epoch, which is optimistic"
    if any(run.param("import.source") for run in comparison.records):
        return "at the epoch that validation chose, or without validation at the last"
    return "over every labelled point, at the epoch that validation chose"


def _scores(comparison: Comparison) -> Table:
    means, high = comparison.means, []
    columns: dict[str, pd.Series] = {}
    for score in ("imiou", "cmiou"):
        name = score_name(comparison, score)
        high.append(f"Test {name} (%)")
        columns |= {high[-1]: means[score], f"± ({name})": comparison.margin(score)}
    columns[f"Validation {score_name(comparison, 'imiou')} (%)"] = means["val"]
    columns |= {"Epoch": means["imiou_epoch"], "Seeds": comparison.seeds}
    caption = f"Test scores {selection_rule(comparison)}.{averaged(comparison)}"
    if comparison.seeds.max() > 1:
        caption += f" ± is half of the {confidence(comparison)} interval over seeds (Student's t)."
    frame = pd.DataFrame(columns, comparison.order)
    return by_model("accuracy", caption, frame, high, number=".2f", formats={"Epoch": ".0f"})


def _bests(comparison: Comparison, bests: pd.DataFrame) -> Table:
    titles = {key: key.split() for key in bests if not key.endswith("epoch")}
    cells = {
        f"{SPLIT_NAMES[split].capitalize()} {score_name(comparison, score)}": [
            np.nan if np.isnan(value) else f"{value:.2f} ({epoch:.0f})"
            for value, epoch in zip(bests[key], bests[f"{key} epoch"], strict=True)
        ]
        for key, (score, split) in titles.items()
    }
    caption = (
        "The best of the scores (%) that were taken after each epoch, on samples, with its epoch in brackets. The best"
        f" test score is optimistic, since nobody can choose that epoch in advance.{averaged(comparison)}"
    )
    return by_model("best-epochs", caption, pd.DataFrame(cells, bests.index), data=labelled(bests, "Model"))


def _blocks(comparison: Comparison) -> Table:
    scores = comparison.block_scores
    across, down = mu_epsilon(scores.to_numpy().T), mu_epsilon(scores.to_numpy())
    shown = scores[comparison.shown]
    footer = [*map(plus_minus, *(margin[: shown.shape[1]] for margin in down)), np.nan]
    rows = [[*row, plus_minus(*margin)] for row, *margin in zip(shown.to_numpy().tolist(), *across, strict=True)]
    frame = pd.DataFrame([*rows, footer], [*scores.index, "Mean ± ε"], [*shown.columns, "Mean ± ε"])
    bold = np.pad(shown.eq(scores.max(axis=1), axis=0).to_numpy() & (scores.shape[1] > 1), ((0, 1), (0, 1)))
    data = pd.DataFrame(
        np.block([[scores.to_numpy(), np.transpose(across)], [np.array(down), np.full((2, 2), np.nan)]]),
        [*scores.index, "mean", "epsilon"],
        [*scores.columns, "mean", "epsilon"],
    )
    at = "best-CmIoU" if comparison.selection == "test" and "cmiou" in comparison.scores else "chosen"
    caption = f"Test score (%) on each block, at the {at} epoch. The margins give the mean ± ε of each row and column."
    return by_block(
        "blocks", caption + first_only(comparison), frame, "Block", bold, number=".2f", data=labelled(data, "Block")
    )


@styled()
def _curves(comparison: Comparison) -> Figure:
    figure = models_figure(comparison)
    axes = figure.subplots()
    for index, model in enumerate(comparison.shown):
        if histories := [run.history for run in comparison.entries[model] if "test/miou" in run.history]:
            scores, epochs = (np.concatenate([history[key] for history in histories]) for key in ("test/miou", "epoch"))
            curve = 100 * pd.Series(scores).groupby(epochs).mean().dropna()
            every = max(1, len(curve) // 10)
            style = series(index, markevery=(index % every, every), markersize=4, zorder=3 - index / 100)
            axes.plot(curve.index, curve.to_numpy(), gid=model, **style)
    axes.set(xlabel="Epoch", ylabel=f"Test {score_name(comparison, 'imiou')} (%)")
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
    add_legend(figure, axes)
    return figure
