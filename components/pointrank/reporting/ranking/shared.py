"""Wording, tables and figure parts that several sections use."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pointrank.analysis.comparison import MOST_SHOWN, Comparison
from pointrank.analysis.groups import distinct
from pointrank.reporting.style import new_figure, shorten
from pointrank.reporting.tables import ABSENT, Table

FR = "Fᴿ"
MOST_NAMED = 8  # in a sentence
MOST_ACROSS = 8


def score_name(comparison: Comparison, score: str) -> str:
    return {"imiou": "ImIoU" if "cmiou" in comparison.scores else "mIoU", "cmiou": "CmIoU"}.get(score, score)


def fr_name(comparison: Comparison, score: str) -> str:
    return f"{FR} {score_name(comparison, score)}" if len(comparison.scores) > 1 else FR


def memory_name(comparison: Comparison) -> str:
    kinds = distinct(comparison.records, "hardware.memory")
    return " or ".join({"gpu": "GPU"}.get(kind, kind) for kind in kinds or ["device"]) + " memory"


def averaged(comparison: Comparison) -> str:
    """A sentence, with a space before it, on what a model's figures are the mean of."""
    over = ["seeds"] * (len(comparison.runs) > len(comparison.by_fold)) + ["folds"] * (len(comparison.folds) > 1)
    return f" Means over {' and '.join(over)}." if over else ""


def first_only(comparison: Comparison) -> str:
    """A sentence, with a space before it, where not all models are shown."""
    count = len(comparison.order)
    return f" The first {MOST_SHOWN} of {count} models." if count > MOST_SHOWN else ""


def confidence(comparison: Comparison) -> str:
    return f"{100 * (1 - comparison.alpha):g}%"


def listing(names: Sequence[str], last: str = "and") -> str:
    if len(names) > MOST_NAMED:
        names = [*names[: MOST_NAMED - 2], f"{len(names) - MOST_NAMED + 2} others"]
    return f"{', '.join(names[:-1])} {last} {names[-1]}" if len(names) > 1 else "".join(names)


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def time_unit(seconds: float) -> tuple[str, float]:
    """The unit that suits a span of time, and the seconds in it."""
    return ("h", 3600) if seconds >= 7200 else ("min", 60) if seconds >= 120 else ("s", 1)


def duration(seconds: float) -> str:
    unit, size = time_unit(seconds)
    return f"{seconds / size:.1f} {unit}"


def p_value(p: float) -> str:
    return "<0.0001" if p < 1e-4 else f"{p:.4f}"


def plus_minus(value: float, spread: float) -> str:
    if np.isnan(value):
        return ABSENT
    return f"{value:.2f}" if np.isnan(spread) else f"{value:.2f} ± {spread:.2f}"


def labelled(frame: pd.DataFrame, title: str) -> pd.DataFrame:
    """`frame` with its index as the first column."""
    return frame.rename_axis(index=title, columns=None).reset_index(allow_duplicates=True)


def marked(name: str, caption: str, frame: pd.DataFrame, title: str, bold: Any, **options: Any) -> Table:
    """A table of `frame` and its index, which gets `title`. `bold` is a mask of the frame's shape."""
    mask = np.column_stack([np.zeros(len(frame), bool), np.asarray(bold, bool)])
    return Table(name, caption, labelled(frame, title), bold=mask, **options)


def by_block(name: str, caption: str, frame: pd.DataFrame, title: str, bold: Any = False, **options: Any) -> Table:
    """A table of `frame`, whose columns are models. It is turned where many models would make it too wide."""
    bold = np.broadcast_to(np.asarray(bold, bool), frame.shape)
    if frame.shape[1] > max(len(frame), MOST_ACROSS):
        return marked(name, caption, frame.T, "Model", bold.T, **options)
    return marked(name, caption, frame, title, bold, **options)


def by_model(
    name: str, caption: str, frame: pd.DataFrame, high: Sequence[str] = (), low: Sequence[str] = (), **options: Any
) -> Table:
    """A row per model, without empty columns. Bold marks the highest in the columns `high`, and the lowest in `low`."""
    frame = frame.dropna(axis=1, how="all")
    bold = np.zeros(frame.shape, bool)
    for index, title in enumerate(frame.columns):
        if len(frame) > 1 and (title in high or title in low):
            values = frame.iloc[:, index].to_numpy(float)
            bold[:, index] = values == (np.nanmax if title in high else np.nanmin)(values)
    return marked(name, caption, frame, "Model", bold, **options)


def models_figure(comparison: Comparison) -> Figure:
    """A figure that is tall enough for a legend of the models."""
    return new_figure(max(3.1, 0.5 + 0.2 * len(comparison.shown)))


def add_legend(figure: Figure, axes: Axes) -> None:
    """List, beside the figure, the lines of `axes` that were given a model's name as their `gid`."""
    lines = [line for line in axes.lines if line.get_gid()]
    figure.legend(lines, [shorten(str(line.get_gid())) for line in lines], loc="outside right upper")
