"""The critical-difference diagram."""

import math
from dataclasses import replace
from typing import Any

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D

from pointrank.analysis.comparison import MOST_SHOWN
from pointrank.analysis.significance import Friedman
from pointrank.reporting.style import INK, MUTED, WIDTH, colour, shorten, styled


@styled()
def diagram(test: Friedman, order: list[str]) -> Figure:
    """Demšar's diagram, laid out in inches. `order` fixes the colours."""
    ranks = test.mean_ranks.head(MOST_SHOWN)
    groups, half = replace(test, mean_ranks=ranks).groups(), math.ceil(len(ranks) / 2)
    labels = [f"{shorten(model, 32)}  {rank:.2f}" for model, rank in ranks.items()]
    side = 0.45 + 0.069 * max(map(len, labels))
    last = len(ranks) if len(ranks) == len(test.mean_ranks) else max(math.ceil(ranks.max()), 2)
    scale = (WIDTH - 2 * side) / (last - 1)
    axis, first_row = 0.65, 0.65 + 0.3 + 0.1 * len(groups)
    figure = Figure(figsize=(WIDTH, first_row + 0.22 * half))
    pen = _Pen(figure)

    def x(rank: float) -> float:
        return side + (rank - 1) * scale

    reach, fits = min(1 + test.cd, last), 1 + test.cd <= last
    pen.line([x(1), x(reach)], [0.25] * 2, marker="|", markevery=None if fits else [0], color=INK, lw=1)
    pen.text(x((1 + reach) / 2), 0.13, f"CD = {test.cd:.2f}{'' if fits else ', longer than this axis'}", ha="center")
    pen.line([x(1), x(last)], [axis] * 2, color=MUTED, lw=0.8)
    for tick in {1, *(int(t) for t in MaxNLocator(10, integer=True).tick_values(1, last) if 1 < t <= last)}:
        pen.line([x(tick)] * 2, [axis, axis - 0.06], color=MUTED, lw=0.8)
        pen.text(x(tick), axis - 0.16, str(tick), ha="center")
    for place, (model, rank) in enumerate(ranks.items()):
        left = place < half
        y = first_row + 0.22 * (place if left else len(ranks) - 1 - place)
        end, outward = (side - 0.15, -0.06) if left else (x(last) + 0.15, 0.06)
        pen.line(
            [x(rank), x(rank), end], [axis, y, y], color=colour(order.index(model)), lw=1.2, marker="o", markevery=[0]
        )
        label = labels[place] if left else f"{rank:.2f}  {shorten(model, 32)}"
        pen.text(end + outward, y, label, ha="right" if left else "left")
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
