"""The pictures of one run: learning curves, the memory trace, the confusion matrix and a classified cloud."""

import csv
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from pointrank.analysis.records import Columns
from pointrank.reporting.style import INK, PALETTE, SPLIT_NAMES, colour, new_figure, series, shorten, styled

MEMORY = {"gpu_process_mb": "GPU, this process", "gpu_allocated_mb": "GPU, tensors", "host_mb": "host"}
NATURAL = {"ground": "#E69F00", "building": "#0072B2", "vegetation": "#009E73"}
RIGHT, WRONG, UNLABELLED = "#c9ced6", "#b00020", "#eceef1"
MOST_CLASSES_IN_FULL = 20  # with more, cells and legends are too small to label


@styled()
def write_run_figures(artifacts: Path, evidence: Path, classes: Sequence[str]) -> None:
    """Add curves.png, memory.png, confusion.png and prediction.png to `artifacts`: those that the files allow."""
    figures = {}
    if history := _read_columns(artifacts / "history.csv"):
        figures["curves"] = _curves(history)
    if resources := _read_columns(artifacts / "resources.csv"):
        figures["memory"] = _memory(resources)
    if evidence.is_file():
        with np.load(evidence) as arrays:
            if arrays["confusion"].any():
                figures["confusion"] = _confusion(arrays["confusion"], classes)
            if "xyz" in arrays and len(arrays["xyz"]):
                figures["prediction"] = _prediction(arrays["xyz"], arrays["truth"], arrays["predicted"], classes)
    for name, figure in figures.items():
        figure.savefig(artifacts / f"{name}.png", dpi=130, pil_kwargs={"compress_level": 3})


def _read_columns(path: Path) -> Columns:
    """A CSV of numbers, read without pandas, which takes longer to import than these pictures take to draw."""
    if not path.is_file():
        return {}
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return {key: np.array([row[key] or "nan" for row in rows], float) for key in rows[0]} if rows else {}


def _curves(history: Columns) -> Figure:
    figure = new_figure(3.2)
    panels = figure.subplots(1, 2)
    for axes, key, title, scale in zip(
        panels, ("loss", "miou"), ("Loss", "mIoU on fixed samples (%)"), (1, 100), strict=True
    ):
        for index, (split, label) in enumerate(SPLIT_NAMES.items()):
            if (values := history.get(f"{split}/{key}")) is not None:
                every = max(1, len(values) // 20)
                axes.plot(
                    history["epoch"], scale * values, label=label, markevery=every, markersize=3.5, **series(index)
                )
        axes.set(title=title, xlabel="Epoch")
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    figure.legend(handles=panels[1].lines, loc="outside lower center", ncols=3)
    return figure


def _memory(resources: Columns) -> Figure:
    figure = new_figure(3.0)
    axes = figure.subplots()
    for key, label in MEMORY.items():
        if key in resources and np.isfinite(resources[key]).any():
            axes.plot(resources["time_s"], resources[key], label=label, marker="o" if len(resources[key]) == 1 else "")
    axes.set(title="Memory (MB)", xlabel="Time (s)", ylim=(0, 1.05 * axes.get_ylim()[1]))
    figure.legend(loc="outside lower center", ncols=3)
    return figure


def _confusion(counts: NDArray[np.int64], classes: Sequence[str]) -> Figure:
    seen = np.flatnonzero(counts.sum(0) + counts.sum(1))
    counts, names = counts[np.ix_(seen, seen)], [shorten(classes[index], 24) for index in seen.tolist()]
    shares = 100 * counts / np.maximum(counts.sum(1, keepdims=True), 1)
    side = min(3.2 + 0.3 * len(names), 11)
    figure = new_figure(side, side + 0.4)
    axes = figure.subplots()
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=100, interpolation="nearest")
    axes.grid(False)
    size = min(9, 420 / len(names))
    axes.set_xticks(range(len(names)), names, rotation=45, ha="right", rotation_mode="anchor", fontsize=size)
    axes.set_yticks(range(len(names)), names, fontsize=size)
    axes.set(title="Test points (% of each true class)", xlabel="Predicted", ylabel="True")
    if len(names) <= MOST_CLASSES_IN_FULL:
        for row, column in np.argwhere(shares >= 0.05):
            ink = "white" if shares[row, column] > 55 else INK
            axes.text(column, row, f"{shares[row, column]:.1f}", ha="center", va="center", color=ink, in_layout=False)
    return figure


def _prediction(xyz: NDArray, truth: NDArray, predicted: NDArray, classes: Sequence[str]) -> Figure:
    seen = np.setdiff1d(np.union1d(truth, predicted), [-1])
    colours = np.tile(to_rgba_array(UNLABELLED), (len(classes) + 1, 1))  # the last row serves label -1
    natural = all(classes[label] in NATURAL for label in seen)
    for place, label in enumerate(seen):
        colours[label] = to_rgba_array(NATURAL[classes[label]] if natural else colour(place))
        colours[label, 3] = 1 / (1 + place // len(PALETTE))
    outcome = np.where(truth < 0, 2, truth != predicted)
    wrong = (outcome == 1).sum() / max((truth >= 0).sum(), 1)
    panels = {
        "Truth": colours[truth],
        "Prediction": colours[predicted],
        f"Errors ({wrong:.1%} of the labelled points)": to_rgba_array([RIGHT, WRONG, UNLABELLED])[outcome],
    }
    front, shade = _view(xyz)
    figure = new_figure(1.0 + 3.9 * front.shape[0] / max(front.shape), 12)
    for axes, (title, rgba) in zip(figure.subplots(1, 3), panels.items(), strict=True):
        image = rgba[front]
        image[..., :3] *= shade[..., None]
        image[front < 0] = 0
        axes.imshow(image, origin="lower", interpolation="nearest")
        axes.set_title(title)
        axes.set_axis_off()
    keys = [Patch(color=colours[label], label=shorten(classes[label], 24)) for label in seen[:MOST_CLASSES_IN_FULL]]
    keys += [Patch(color=UNLABELLED, label="unlabelled")] if (truth < 0).any() else []
    figure.legend(handles=[*keys, Patch(color=WRONG, label="error")], loc="outside lower center", ncols=8)
    return figure


def _view(xyz: NDArray, pixels: int = 500) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """An oblique view from above: the nearest point at each pixel, or -1, and a shade that brings out edges."""
    (sin_turn, sin_tilt), (cos_turn, cos_tilt) = np.sin(np.radians([20, 50])), np.cos(np.radians([20, 50]))
    x, y, z = (xyz - np.median(xyz, axis=0)).T
    across, away = x * cos_turn - y * sin_turn, x * sin_turn + y * cos_turn
    screen, depth = np.stack([away * sin_tilt + z * cos_tilt, across]), away * cos_tilt - z * sin_tilt
    lower, upper = np.quantile(screen, [0.001, 0.999], axis=1)  # a stray point must not shrink the rest
    pixel = max((upper - lower).max(), 1e-9) / pixels
    dot = int(np.clip(np.ceil(1.5 * pixels / np.sqrt(len(xyz))), 2, 9))
    shape = ((upper - lower) / pixel).astype(int) + 1
    cells = np.floor((screen.T - lower) / pixel).astype(int)
    order = np.flatnonzero(((cells >= 0) & (cells < shape)).all(1))
    order = order[np.argsort(depth[order])]
    nearest = np.full(shape + dot, len(order))
    for rise, step in np.ndindex(dot, dot):
        np.minimum.at(nearest, (cells[order, 0] + rise, cells[order, 1] + step), np.arange(len(order)))
    front = np.append(order, -1)[nearest]
    surface = np.where(front < 0, depth.max(), depth[front]) / pixel
    behind = sum(np.maximum(surface - np.roll(surface, shift, axis), 0) for shift in (-1, 1) for axis in (0, 1))
    return front, 1 - 0.4 * np.tanh(behind / (25 * dot))
