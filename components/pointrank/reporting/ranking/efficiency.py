"""Efficiency: time, memory and size, and what accuracy they buy."""

import io
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pointrank.analysis.comparison import Comparison
from pointrank.analysis.records import RunRecord
from pointrank.analysis.tradeoff import pareto_front
from pointrank.reporting.page import Note, Part, Plot
from pointrank.reporting.ranking.shared import (
    averaged,
    by_model,
    capital,
    confidence,
    first_only,
    listing,
    look,
    memory_name,
    models_legend,
    named,
    score_name,
    time_unit,
)
from pointrank.reporting.style import MUTED, new_figure, styled, wrap
from pointrank.reporting.tables import Format, Table

POINTS_IN_A_TRACE = 400


def parts(comparison: Comparison, plots: bool) -> Iterator[Part]:
    lacking = comparison.lacking
    if comparison.means[["time_s", "memory_pct", "parameters"]].notna().any(axis=None):
        yield _costs(comparison)
    if reasons := list(dict.fromkeys(lacking[term] for term in ("time", "memory") if term in lacking)):
        terms = " and ".join(term for term in ("time", "memory") if term in lacking)
        yield Note(f"The comparison of {terms} is left out, because {listing(reasons)}.")
    if "time" not in lacking and comparison.scores and len(comparison.order) > 1:
        score = comparison.scores[0]
        times = comparison.mean_of(comparison.costs)["time_s"]
        fastest_first = list(times[pareto_front(times, comparison.means[score])].sort_values().index)
        yield f"On the Pareto front, where no model is both faster and more accurate: {named(*fastest_first)}."
        if plots:
            caption = "Accuracy against time. The dashed line is the Pareto front."
            if comparison.seeds.max() > 1:
                caption += f" Bars are {confidence(comparison)} intervals over seeds."
            yield Plot("pareto", caption + first_only(comparison), _pareto(comparison, score, fastest_first))
    if plots and "memory" not in lacking:
        traces = {model: _trace(comparison.representative(model)) for model in comparison.shown}
        if traces := {model: trace for model, trace in traces.items() if not trace.empty}:
            caption = f"{capital(memory_name(comparison))} in use during one run of each model.{first_only(comparison)}"
            yield Plot("memory", caption, _traces(comparison, traces))


def _costs(comparison: Comparison) -> Table:
    means = comparison.means
    unit, size = time_unit(means["time_s"].max())
    name = score_name(comparison, "imiou")
    columns: dict[str, tuple[pd.Series, Format]] = {
        f"Total time ({unit})": (means["time_s"] / size, ".2f"),
        f"Time to best {name} ({unit})": (means["imiou_s"] / size, ".2f"),
        f"Epoch of best {name}": (means["imiou_epoch"], ".0f"),
        f"Time to best CmIoU ({unit})": (means["cmiou_s"] / size, ".2f"),
        "Epoch of best CmIoU": (means["cmiou_epoch"], ".0f"),
        "Step (ms)": (means["step_ms"], ",.1f"),
        "Mean memory (%)": (means["memory_pct"], ".2f"),
        "Peak memory (%)": (means["peak_pct"], ".2f"),
        "Mean memory (MB)": (means["memory_mb"], ",.0f"),
        "Peak memory (MB)": (means["peak_mb"], ",.0f"),
        "Parameters": (means["parameters"], ",.0f"),
    }
    frame = pd.DataFrame({title: values for title, (values, _) in columns.items()}, comparison.order)
    if not comparison.same_hardware:
        frame["Hardware"] = ["; ".join({run.hardware: 0 for run in comparison.entries[model]}) for model in frame.index]
    caption = (
        "What a run costs. Total time is training, validation and test over all epochs, without data preparation and"
        f" compilation. Memory is {memory_name(comparison)}.{averaged(comparison)}"
    )
    low = [title for title in columns if "best" not in title] if comparison.same_hardware else ["Parameters"]
    low = [title for title in low if not any(term in title for term in comparison.tied)]
    return by_model(
        "efficiency", caption, frame, low=low, formats={title: spec for title, (_, spec) in columns.items()}
    )


@styled()
def _pareto(comparison: Comparison, score: str, front: list[str]) -> Figure:
    unit, size = time_unit(comparison.means["time_s"].max())
    time, accuracy, margin = comparison.means["time_s"] / size, comparison.means[score], comparison.margin(score)
    figure = new_figure(3.0)
    axes = figure.subplots()
    axes.step(
        [*time[front], 1.04 * time.max()], [*accuracy[front], accuracy.max()], where="post", color=MUTED, ls="--", lw=1
    )
    for model in comparison.shown:
        style = look(comparison, model, linestyle="", markersize=8)
        if np.isfinite(margin[model]):
            axes.plot(
                [time[model]] * 2, accuracy[model] + margin[model] * np.array([-1, 1]), color=style["color"], lw=1
            )
        axes.plot(time[model], accuracy[model], zorder=3, **style)
    axes.margins(y=0.12)
    axes.autoscale_view()
    axes.set(xlabel=f"Total time ({unit})", ylabel=f"Test {score_name(comparison, score)} (%)", xlim=(0, None))
    models_legend(figure, axes)
    _name_points(figure, axes, {model: (time[model], accuracy[model]) for model in comparison.shown})
    return figure


def _name_points(figure: Figure, axes: Axes, points: dict[str, tuple[float, float]]) -> None:
    """Write each name at a corner of its point where it touches nothing. Where there is none, the legend has to do."""
    figure.draw_without_rendering()
    figure.set_layout_engine("none")  # what is measured now must stay in place
    lines = [axes.transData.transform_path(line.get_path()) for line in axes.lines]
    taken = [line.get_window_extent() for line in axes.lines if line.get_gid()]
    for name, point in points.items():
        for right, up in ((1, 1), (-1, 1), (1, -1), (-1, -1)):
            place: dict[str, Any] = {"ha": "left" if right > 0 else "right", "va": "bottom" if up > 0 else "top"}
            label = axes.annotate(
                wrap(name, 28), point, (7 * right, 4 * up), textcoords="offset points", size=8, **place
            )
            box = label.get_window_extent().padded(2)
            crossed = box.count_overlaps(taken) or any(line.intersects_bbox(box, filled=False) for line in lines)
            if not crossed and axes.bbox.count_contains(box.corners()) == 4:
                taken.append(box)
                break
            label.remove()


def _trace(run: RunRecord) -> pd.DataFrame:
    """Of the first worker, where there are several."""
    shown, text = ["time_s", "memory_pct"], io.BytesIO(run.artifact("resources.csv") or b"")
    try:
        frame = pd.read_csv(text, usecols=lambda name: name in (*shown, "worker"), dtype=float)
        return (frame[frame["worker"] == 0].reset_index() if "worker" in frame else frame)[shown]
    except (ValueError, KeyError):  # a missing or damaged trace costs only its line
        return pd.DataFrame()


@styled()
def _traces(comparison: Comparison, traces: dict[str, pd.DataFrame]) -> Figure:
    unit, size = time_unit(comparison.means["time_s"].max())
    figure = new_figure(3.0)
    axes = figure.subplots()
    for model, trace in traces.items():
        peaks = trace.groupby(trace.index // max(1, len(trace) // POINTS_IN_A_TRACE)).max().to_dict("list")
        axes.plot(np.divide(peaks["time_s"], size), peaks["memory_pct"], markevery=[-1], **look(comparison, model))
    axes.set(xlabel=f"Time ({unit})", ylabel=f"{capital(memory_name(comparison))} (%)", xlim=(0, None))
    axes.set_ylim(0, 1.05 * axes.get_ylim()[1])
    models_legend(figure, axes)
    return figure
