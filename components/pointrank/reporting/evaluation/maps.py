"""Plan views of the truth, the prediction and the errors, in the files' own coordinates."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.patches import Patch, Rectangle
from matplotlib.ticker import MaxNLocator

from pointrank.data import Cloud
from pointrank.reporting.clouds import RIGHT, WRONG
from pointrank.reporting.colours import class_colours
from pointrank.reporting.evaluation.tables import NO_CLASS
from pointrank.reporting.evaluation.tiles import ErrorMap
from pointrank.reporting.style import INK, WIDTH, add_legend, new_figure, styled, wrap

ERROR_COLOURS = LinearSegmentedColormap.from_list("errors", [RIGHT, WRONG])


@styled()
def file_figure(error_map: ErrorMap, classes: Sequence[str]) -> Figure:
    names, colours = [*classes, NO_CLASS], to_rgba_array([*class_colours(classes), "black", "none"])
    figure = new_figure(1.0 + min(_aspect(error_map), 2) * (WIDTH - 1.6) / 3)
    figure.set_layout_engine("compressed")
    panels = figure.subplots(1, 3, sharey=True)
    for axes, title, labels in zip(panels, ("Reference", "Prediction"), error_map.classes, strict=False):
        _draw(axes, error_map, colours[labels], title, ticks=2)
    _draw_errors(panels[2], error_map, "Errors", ticks=2)
    figure.suptitle(wrap(error_map.clouds[0].name, 90), x=0.005, ha="left", fontsize=10)
    seen = [label for label in np.unique(error_map.classes).tolist() if label >= 0]
    add_legend(figure, [Patch(color=colours[label]) for label in seen], [names[label] for label in seen])
    return figure


@styled()
def survey_figure(error_map: ErrorMap, dataset: str, numbered: Sequence[Cloud]) -> Figure:
    """With the outlines of the `numbered` files."""
    figure = new_figure(0.8 + min(_aspect(error_map), 0.9) * (WIDTH - 1.8))
    figure.set_layout_engine("compressed")
    axes = figure.subplots()
    _draw_errors(axes, error_map, wrap(dataset, 80), ticks=5)
    for number, cloud in enumerate(numbered, 1):
        left, bottom, right, top = cloud.box_in_file([*cloud.lower[:2], *cloud.upper[:2]])
        axes.add_patch(Rectangle((left, bottom), right - left, top - bottom, fill=False, color=INK, linewidth=0.8))
        axes.annotate(str(number), (left, top), (3, -3), textcoords="offset points", va="top", weight="bold")
    return figure


def _aspect(error_map: ErrorMap) -> float:
    rows, columns = error_map.error_shares.shape
    return max(rows / columns, 0.3)


def _draw_errors(axes: Axes, error_map: ErrorMap, title: str, ticks: int) -> None:
    image = _draw(axes, error_map, 100 * error_map.error_shares, title, ticks)
    image.set(cmap=ERROR_COLOURS, clim=(0, 100))
    axes.figure.colorbar(image, cax=axes.inset_axes((1.04, 0, 0.04, 1)), label="Wrong points (%)", ticks=[0, 50, 100])


def _draw(axes: Axes, error_map: ErrorMap, cells: np.ndarray, title: str, ticks: int) -> AxesImage:
    left, bottom, right, top = error_map.box
    aspect = (right - left) / (top - bottom) * cells.shape[0] / cells.shape[1]  # degrees are not square
    image = axes.imshow(cells, origin="lower", extent=(left, right, bottom, top), aspect=aspect, interpolation="none")
    axes.set_title(title, fontsize=9)
    axes.grid(False)
    axes.ticklabel_format(style="plain", useOffset=False)
    axes.tick_params(labelsize=7.5)
    axes.xaxis.set_major_locator(MaxNLocator(math.ceil((ticks + 1) / max(_aspect(error_map), 1)), min_n_ticks=1))
    axes.yaxis.set_major_locator(MaxNLocator(5))
    return image
