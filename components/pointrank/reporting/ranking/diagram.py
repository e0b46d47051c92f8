"""The critical-difference diagram."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D

from pointrank.analysis.comparison import MOST_SHOWN
from pointrank.analysis.significance import Friedman
from pointrank.reporting.style import INK, MUTED, WIDTH, colour, styled, wrap


@styled()
def diagram(test: Friedman, numbers: Mapping[str, int]) -> Figure:
    """Demšar's diagram, laid out in inches. `numbers` give the colours."""
    ranks = test.mean_ranks.head(MOST_SHOWN)
    groups, half = replace(test, mean_ranks=ranks).groups(), math.ceil(len(ranks) / 2)
    names = [wrap(model, 30) for model in ranks.index]
    side = 0.9 + 0.069 * max(len(line) for name in names for line in name.splitlines())
    row_height = 0.07 + 0.15 * max(len(name.splitlines()) for name in names)
    last = len(ranks) if len(ranks) == len(test.mean_ranks) else max(math.ceil(ranks.max()), 2)
    scale = (WIDTH - 2 * side) / (last - 1)
    axis, first_row = 0.65, 0.65 + 0.2 + row_height / 2 + 0.1 * len(groups)
    figure = Figure(figsize=(WIDTH, first_row + row_height * half))
    pen = _Pen(figure)

    def x(rank: float) -> float:
        return side + (rank - 1) * scale

    end_of_cd, fits = min(1 + test.cd, last), 1 + test.cd <= last
    pen.line([x(1), x(end_of_cd)], [0.25] * 2, marker="|", markevery=None if fits else [0], color=INK, lw=1)
    pen.text(
        x((1 + end_of_cd) / 2), 0.13, f"CD = {test.cd:.2f}{'' if fits else ', longer than this axis'}", ha="center"
    )
    pen.line([x(1), x(last)], [axis] * 2, color=MUTED, lw=0.8)
    for tick in {1, *(int(t) for t in MaxNLocator(10, integer=True).tick_values(1, last) if 1 < t <= last)}:
        pen.line([x(tick)] * 2, [axis, axis - 0.06], color=MUTED, lw=0.8)
        pen.text(x(tick), axis - 0.16, str(tick), ha="center")
    for place, (model, rank) in enumerate(ranks.items()):
        left = place < half
        y = first_row + row_height * (place if left else len(ranks) - 1 - place)
        end, outward = (side - 0.15, -0.06) if left else (x(last) + 0.15, 0.06)
        pen.line([x(rank), x(rank), end], [axis, y, y], color=colour(numbers[model]), lw=1.2, marker="o", markevery=[0])
        pen.text(end + outward, y, f"{rank:.2f}", ha="right" if left else "left")
        pen.text(end + outward * (6 + len(f"{rank:.0f}") * 1.5), y, names[place], ha="right" if left else "left")
    for row, group in enumerate(groups):
        ends = [x(ranks[group[0]]) - 0.03, x(ranks[group[-1]]) + 0.03]
        pen.line(ends, [axis + 0.17 + 0.1 * row] * 2, color=INK, lw=3.5, solid_capstyle="round", gid="bar")
    return figure


class _Pen:
    """Draws on a figure in inches from its top left corner."""

    def __init__(self, figure: Figure) -> None:
        self._figure = figure
        self._inches = Affine2D().scale(1, -1).translate(0, figure.get_figheight()) + figure.dpi_scale_trans

    def line(self, x: list[float], y: list[float], **style: Any) -> None:
        self._figure.add_artist(Line2D(x, y, transform=self._inches, **style))

    def text(self, x: float, y: float, text: str, ha: str) -> None:
        self._figure.text(x, y, text, transform=self._inches, ha=ha, va="center")
