"""Efficiency: time, memory and size, and what accuracy they buy."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from pointrank.analysis.comparison import Comparison
from pointrank.analysis.groups import distinct
from pointrank.analysis.records import Columns
from pointrank.analysis.tradeoff import pareto_front
from pointrank.reporting.page import Note, Part, Plot
from pointrank.reporting.ranking.shared import (
    add_legend,
    averaged,
    by_model,
    capital,
    confidence,
    first_only,
    listing,
    memory_name,
    models_figure,
    score_name,
    time_unit,
)
from pointrank.reporting.style import MUTED, WIDTH, series, shorten, styled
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
        front = pareto_front(comparison.means["time_s"], comparison.means[score])
        fastest_first = list(comparison.means["time_s"][front].sort_values().index)
        yield f"On the Pareto front, where no model is both faster and more accurate: {listing(fastest_first)}."
        if plots:
            caption = "Accuracy against time. The dashed line is the Pareto front."
            if comparison.seeds.max() > 1:
                caption += f" Bars are {confidence(comparison)} intervals over seeds."
            yield Plot("pareto", caption + first_only(comparison), _pareto(comparison, score, fastest_first))
    if plots and "memory" not in lacking:
        traces = {model: comparison.representative(model).read_resources() for model in comparison.shown}
        if any("memory_pct" in trace for trace in traces.values()):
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
        "Mean memory (%)": (means["memory_pct"], ".1f"),
        "Peak memory (%)": (means["peak_pct"], ".1f"),
        "Mean memory (MB)": (means["memory_mb"], ",.0f"),
        "Peak memory (MB)": (means["peak_mb"], ",.0f"),
        "Parameters": (means["parameters"], ",.0f"),
    }
    frame = pd.DataFrame({title: values for title, (values, _) in columns.items()}, comparison.order)
    if not comparison.same_hardware:
        frame["Hardware"] = ["; ".join(distinct(comparison.entries[model], "hardware.name")) for model in frame.index]
    caption = (
        "What a run costs. Total time is training, validation and test over all epochs, without data preparation and"
        f" compilation. Memory is {memory_name(comparison)}.{averaged(comparison)}"
    )
    low = [title for title in columns if "best" not in title] if comparison.same_hardware else ["Parameters"]
    return by_model(
        "efficiency", caption, frame, low=low, formats={title: spec for title, (_, spec) in columns.items()}
    )


@styled()
def _pareto(comparison: Comparison, score: str, front: list[str]) -> Figure:
    unit, size = time_unit(comparison.means["time_s"].max())
    time, accuracy, margin = comparison.means["time_s"] / size, comparison.means[score], comparison.margin(score)
    figure = models_figure(comparison)
    axes = figure.subplots()
    axes.step(
        [*time[front], 1.04 * time.max()], [*accuracy[front], accuracy.max()], where="post", color=MUTED, ls="--", lw=1
    )
    for index, model in enumerate(comparison.shown):
        style = series(index, linestyle="", markersize=8)
        if np.isfinite(margin[model]):
            axes.plot(
                [time[model]] * 2, accuracy[model] + margin[model] * np.array([-1, 1]), color=style["color"], lw=1
            )
        axes.plot(time[model], accuracy[model], gid=model, zorder=3, **style)
    axes.margins(y=0.12)
    axes.autoscale_view()
    axes.set(xlabel=f"Total time ({unit})", ylabel=f"Test {score_name(comparison, score)} (%)", xlim=(0, None))
    _name_points(figure, axes, {model: (time[model], accuracy[model]) for model in comparison.shown})
    add_legend(figure, axes)
    return figure


def _name_points(figure: Figure, axes: Axes, points: dict[str, tuple[float, float]]) -> None:
    """Write each name at a free corner of its point. Where there is none, the legend has to do."""
    names = [shorten(name) for name in points]
    room = Bbox.from_bounds(0, 0, 72 * WIDTH - 100 - 5.5 * max(map(len, names)), 72 * figure.get_figheight() - 40)
    places = axes.transLimits.transform(list(points.values())) * room.size
    taken = [Bbox.from_bounds(x - 4, y - 4, 8, 8) for x, y in places]
    for name, point, (x, y) in zip(names, points.values(), places, strict=True):
        for right, up in ((False, True), (True, True), (True, False), (False, False)):
            box = Bbox.from_bounds(x + 5 if right else x - 5 - 5 * len(name), y + 3 if up else y - 12, 5 * len(name), 9)
            if not box.count_overlaps(taken) and room.count_contains(box.corners()) == 4:
                taken.append(box)
                offset, ha = (5 if right else -5, 5 if up else -10), "left" if right else "right"
                axes.annotate(name, point, offset, textcoords="offset points", ha=ha, fontsize=8, in_layout=False)
                break


@styled()
def _traces(comparison: Comparison, traces: dict[str, Columns]) -> Figure:
    unit, size = time_unit(comparison.means["time_s"].max())
    figure = models_figure(comparison)
    axes = figure.subplots()
    for index, (model, trace) in enumerate(traces.items()):
        if "memory_pct" in trace:
            starts = np.arange(0, len(trace["time_s"]), max(1, len(trace["time_s"]) // POINTS_IN_A_TRACE))
            peaks = np.fmax.reduceat(trace["memory_pct"], starts)
            axes.plot(trace["time_s"][starts] / size, peaks, gid=model, markevery=[-1], **series(index))
    axes.set(xlabel=f"Time ({unit})", ylabel=f"{capital(memory_name(comparison))} (%)", xlim=(0, None))
    axes.set_ylim(0, 1.05 * axes.get_ylim()[1])
    add_legend(figure, axes)
    return figure
