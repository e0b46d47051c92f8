"""The figures of a sweep's report."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, StrMethodFormatter

from pointrank.reporting.style import INK, MUTED, colour, new_figure, styled
from pointrank.reporting.sweep_record import ACCURACY, OBJECTIVES, SCORE_TITLES, SweepRecord, TrialRecord

MAX_LABELS = 40
COST_TITLES = {"time": "Total time (s)", "memory": "Peak memory (MB)"}
STOPPED = {"PRUNED": {"marker": "x", "label": "pruned"}, "FAIL": {"marker": "v", "label": "failed"}}


@styled()
def sampling_map(trials: Sequence[TrialRecord]) -> Figure:
    """Each trial at its radius and density, coloured by validation mIoU and, beside that, by test mIoU."""
    figure = new_figure(3.8)
    keys = [key for key in SCORE_TITLES if any(key in trial.metrics for trial in trials)]
    for axes, key in zip(figure.subplots(1, len(keys), sharey=True, squeeze=False)[0], keys, strict=True):
        scored = [trial for trial in trials if key in trial.metrics]
        dots = axes.scatter(*_places(scored), c=[100 * trial.metrics[key] for trial in scored], s=90, ec=INK, lw=0.5)
        figure.colorbar(dots, ax=axes, location="bottom", aspect=35)
        _label(axes, scored, *_places(scored))
        for state, look in STOPPED.items():
            if stopped := [trial for trial in trials if trial.state == state]:
                axes.scatter(*_places(stopped), color=MUTED, s=20, lw=1, **look)
        axes.set(xscale="log", yscale="log", xlabel="Radius (m)")
        axes.set_title(SCORE_TITLES[key])
        axes.margins(0.12)
        for axis, steps in ((axes.xaxis, (1, 1.5, 2, 3, 5, 7)), (axes.yaxis, (1, 2, 5))):
            axis.set(major_locator=LogLocator(subs=steps), major_formatter=StrMethodFormatter("{x:g}"))
            axis.set_minor_formatter(NullFormatter())
    figure.axes[0].set_ylabel("Density (points per m²)")
    if any(trial.state in STOPPED for trial in trials):
        figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper right", ncols=2)
    return figure


@styled()
def history(sweep: SweepRecord) -> Figure:
    """Final scores against the epochs spent so far, and each trial's validation curve."""
    figure = new_figure(3.2)
    search, curves = figure.subplots(1, 2)
    spent = np.array(list(accumulate(trial.epochs_run for trial in sweep.trials)))
    values = 100 * np.array([trial.value for trial in sweep.trials], dtype=float)
    search.plot(spent, values, "o", label="complete trial")
    search.step(spent, np.fmax.accumulate(values), where="post", color=colour(3), label="best trial so far", zorder=1)
    for state, look in STOPPED.items():
        if (at := spent[[trial.state == state for trial in sweep.trials]]).size:
            search.plot(
                at, [0] * len(at), ls="", color=MUTED, clip_on=False, transform=search.get_xaxis_transform(), **look
            )
    search.set(xlabel="Epochs trained in the whole study", ylabel=SCORE_TITLES[ACCURACY], title="At full resolution")
    search.set_xlim(left=0)
    search.margins(y=0.12)

    leader = sweep.ranked[0].number
    for trial in sweep.trials:
        best = trial.number == leader
        tint = colour(3) if best else colour(0) if trial.metrics else MUTED
        strength = {"lw": 2, "zorder": 3} if best else {"lw": 1, "alpha": 0.5}
        curves.plot(list(trial.curve), [100 * score for score in trial.curve.values()], ".-", color=tint, **strength)
    curves.set(xlabel="Epoch", title="Each epoch, on fixed samples")
    for axes in (search, curves):
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
    figure.legend(loc="outside lower left", ncols=4)
    return figure


@styled()
def importances(shares: dict[str, float]) -> Figure:
    figure = new_figure(0.8 + 0.3 * len(shares))
    axes = figure.subplots()
    axes.bar_label(axes.barh(list(shares), list(shares.values()), height=0.6), fmt="%.2f", padding=3)
    axes.set(xlim=(0, 1.08), xlabel="Share of the importance")
    axes.invert_yaxis()
    axes.grid(axis="y", visible=False)
    return figure


@styled()
def pareto(sweep: SweepRecord) -> Figure:
    """Accuracy against each cost, with the trials of the front marked."""
    figure = new_figure(3.2)
    costs = sweep.objectives[1:]
    front = [trial for trial in sweep.ranked if trial.number in sweep.front]
    beaten = [trial for trial in sweep.ranked if trial.number not in sweep.front]
    for axes, cost in zip(figure.subplots(1, len(costs), sharey=True, squeeze=False)[0], costs, strict=True):
        for trials, tint, name in ((beaten, MUTED, "beaten"), (front, colour(3), "on the front")):
            x = [trial.metrics[OBJECTIVES[cost]] for trial in trials]
            y = [100 * trial.metrics[ACCURACY] for trial in trials]
            axes.plot(x, y, "o", color=tint, label=name)
            _label(axes, trials, x, y)
        axes.set_xlabel(COST_TITLES[cost])
        axes.margins(0.1)
    figure.axes[0].set_ylabel(SCORE_TITLES[ACCURACY])
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper right", ncols=2)
    return figure


def _places(trials: Sequence[TrialRecord]) -> np.ndarray:
    return np.array([(trial.radius, trial.density) for trial in trials], dtype=float).T


def _label(axes: Axes, trials: Sequence[TrialRecord], x: Sequence[float], y: Sequence[float]) -> None:
    if len(trials) <= MAX_LABELS:
        for trial, place in zip(trials, zip(x, y, strict=True), strict=True):
            axes.annotate(str(trial.number), place, xytext=(6, 4), textcoords="offset points", fontsize=8)
