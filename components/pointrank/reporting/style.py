"""The look that every figure shares."""

import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

# Okabe and Ito's colours, without their faint yellow, then three of Paul Tol's. Both sets are colour-blind-safe.
# With grey and black there is one for each built-in network.
PALETTE = (
    *("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9"),
    *("#332288", "#999933", "#882255", "#888888", "#000000"),
)
MARKERS = "osD^vPX"
DASHES = ("-", "--", ":", "-.")
INK, MUTED, FAINT = "#1c2430", "#5b6675", "#e3e7ec"
SPLIT_NAMES = {"train": "training", "val": "validation", "test": "test"}
WIDTH = 8.0  # inches; the page's column
CHARACTER_WIDTH, LINE_HEIGHT = 0.075, 0.16  # inches

_STYLE: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": MUTED,
    "axes.formatter.use_mathtext": False,
    "axes.grid": True,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.7,
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "axes.titley": 1.0,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "sans-serif"],
    "font.size": 9,
    "grid.color": FAINT,
    "legend.frameon": False,
    "lines.linewidth": 1.5,
    "lines.markersize": 5,
    "pdf.fonttype": 42,  # publishers reject the default, Type 3
    "svg.fonttype": "none",
    "svg.hashsalt": "pointrank",
    "text.color": INK,
    "text.parse_math": False,  # names come from users, and may hold dollar signs
    "text.usetex": False,
    "xtick.color": MUTED,
    "xtick.labelcolor": INK,
    "ytick.color": MUTED,
    "ytick.labelcolor": INK,
}


@contextmanager
def styled() -> Iterator[None]:
    """The context in which figures are drawn and saved. `@styled()` decorates a function that draws one."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a browser finds those letters in its own fonts
        yield


def new_figure(height: float, width: float = WIDTH) -> Figure:
    """An empty figure that needs no display and no closing."""
    return Figure(figsize=(width, height), layout="constrained")


def colour(index: int) -> str:
    return PALETTE[index % len(PALETTE)]


def series(index: int, **changes: Any) -> dict[str, Any]:
    """Keywords for `Axes.plot` that tell the `index`-th line from the others, also in grey."""
    dash = DASHES[index // len(PALETTE) % len(DASHES)]
    return {"color": colour(index), "marker": MARKERS[index % len(MARKERS)], "linestyle": dash} | changes


def wrap(name: str, width: int = 44) -> str:
    """A name on as many lines as it needs. A cut one could read like another."""
    return textwrap.fill(" ".join(name.split()), width)


def add_legend(figure: Figure, handles: Sequence[Artist], names: Sequence[str]) -> None:
    """Put a legend under the figure, which grows to hold it."""
    labels = list(map(wrap, names))
    longest = max((len(line) for label in labels for line in label.splitlines()), default=0)
    across = max(1, min(len(labels), int(figure.get_figwidth() / (0.6 + CHARACTER_WIDTH * longest))))
    legend = figure.legend(handles, labels, loc="outside lower left", ncols=across, columnspacing=1.2)
    figure.set_figheight(figure.get_figheight() + legend.get_window_extent().height / figure.dpi)
