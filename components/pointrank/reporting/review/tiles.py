"""A row for each file: its figures, what is unusual about it, and its turn to be checked."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from pointrank.data.io.units import Frame
from pointrank.reporting.review.grid import Grid, Place, totals

TELLING_AREA_M2 = 2000
"""A smaller tile may well be all roof or all lawn."""
USUAL_SHARES = {"ground": (0.2, 1.0), "building": (0.0, 0.25)}
"""In aerial surveys, for a checkpoint that does not have the shares of its training data."""
SHARE_GAP, SHARE_FACTOR, NEIGHBOURS_SHARE_GAP, DOUBT_GAP = 0.15, 1.6, 0.35, 0.05
SPARSER, DENSER, NEIGHBOURS_DENSITY = 3, 10, 2.5
MUCH_NOISE, SOME_NOISE = 0.01, 0.001


class Model(NamedTuple):
    name: str
    classes: Sequence[str]
    densities: Sequence[float]
    """Of each training dataset."""
    shares: Sequence[Sequence[float]]
    aerial: bool
    cell: float
    """Metres: the side of a place that is pictured, without its surroundings."""


@dataclass(frozen=True)
class Tile:
    """One that was not written has only a name, a status and the reason."""

    name: str
    status: str
    reason: str = ""
    counts: Mapping[str, int] = field(default_factory=dict)
    """The output's points, by the names of their codes."""
    kept: int = 0
    noise: int = 0
    grid: Grid | None = None
    places: Sequence[Place] = ()
    survey: int = -1
    """Tiles that lie side by side have the same."""
    box: Sequence[Sequence[float]] | None = None
    frame: Frame = field(default_factory=Frame)
    crs: str | None = None


class Cells(NamedTuple):
    """The grids of all tiles as columns, with a row for each tile, cell and class."""

    side: float
    tile: np.ndarray
    x: np.ndarray
    y: np.ndarray
    kind: np.ndarray
    """The class's index; one past them for noise."""
    points: np.ndarray
    doubt: np.ndarray

    @classmethod
    def of(cls, tiles: Sequence[Tile], classes: int) -> "Cells":
        """At the coarsest side, since an earlier command may have used another."""
        grids = [tile.grid or Grid.empty(2**-8) for tile in tiles]
        side, sizes = max(grid.side for grid in grids), [grid.cells.shape[1] for grid in grids]
        x, y, kind = np.hstack([grid.cells for grid in grids]).astype(np.int64)
        factor = np.repeat([int(side / grid.side) for grid in grids], sizes)
        points, doubt = np.hstack([grid.sums for grid in grids]).astype(np.float64)
        tile = np.repeat(np.arange(len(tiles)), sizes)
        return cls(side, tile, x // factor, y // factor, kind.clip(max=classes), points, doubt)


class Figures:
    """Arrays with a row for each tile, of the points that the model saw. They are NaN where there is none."""

    def __init__(self, tiles: Sequence[Tile], cells: Cells, model: Model) -> None:
        count, kinds = len(tiles), len(model.classes) + 1
        self.by_class = np.bincount(cells.tile * kinds + cells.kind, cells.points, count * kinds).reshape(count, kinds)
        self.points, self.doubts = self.by_class.sum(axis=1), np.bincount(cells.tile, cells.doubt, count)
        factor = max(int(model.cell / cells.side), 1)  # finer cells would have gaps where the points are sparse
        (occupied, _, _), _ = totals([cells.tile, cells.x // factor, cells.y // factor], [])
        boxes = np.array([tile.box or np.zeros((2, 3)) for tile in tiles])
        boxed = (boxes[:, 1, :2] - boxes[:, 0, :2]).prod(axis=1)
        self.area = np.minimum(np.bincount(occupied, minlength=count) * (factor * cells.side) ** 2, boxed)
        self.written = np.array([sum(tile.counts.values()) for tile in tiles], float)
        self.noises = np.array([tile.noise for tile in tiles], float)
        self.density, self.doubt = _ratio(self.points, self.area), _ratio(self.doubts, self.points)
        self.shares, self.noise = _ratio(self.by_class, self.points[:, None])[:, :-1], _ratio(self.noises, self.written)


def _ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return np.divide(part, whole, out=np.full(part.shape, np.nan), where=whole > 0)


def usual_shares(model: Model) -> np.ndarray:
    """[C, 2]: a low and a high share of each class. The extremes of many training datasets would allow anything."""
    if model.shares:
        return np.quantile(model.shares, (0.1, 0.9), axis=0).T
    return np.array([USUAL_SHARES.get(name.lower(), (0, 1)) for name in model.classes])


def unlike_training(model: Model, usual: np.ndarray, density: float, shares: Sequence[float]) -> Iterator[str]:
    """For a tile or a whole survey. The model subsamples what is denser, so only much more is remarked on."""
    if model.densities and density < min(model.densities) / SPARSER:
        yield f"sparser than the training data: {density:.3g} points/m² against {min(model.densities):.3g} or more"
    if model.densities and density > max(model.densities) * DENSER:
        yield f"denser than the training data: {density:.3g} points/m² against {max(model.densities):.3g} or less"
    known = "in most of the training data" if model.shares else "in most surveys"
    for name, share, (low, high) in zip(model.classes, shares, usual.tolist(), strict=False):
        if share > max(high + SHARE_GAP, high * SHARE_FACTOR):
            yield f"much {name}: {share:.0%} against {high:.0%} or less {known}"
        elif share < low / 3 and low > SHARE_GAP:
            yield f"little {name}: {share:.0%} against {low:.0%} or more {known}"


def flags(figures: Figures, neighbours: Sequence[Sequence[int]], model: Model) -> list[list[str]]:
    """What is unusual about each tile, beside the training data and beside its neighbours taken together."""
    count = len(neighbours)
    one = np.repeat(np.arange(count), list(map(len, neighbours)))
    other = np.fromiter(chain.from_iterable(neighbours), np.int64)

    def around(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
        return _ratio(np.bincount(one, part[other], count), np.bincount(one, whole[other], count))

    density, doubt = around(figures.points, figures.area), around(figures.doubts, figures.points)
    noise = around(figures.noises, figures.written)
    shares = np.column_stack([around(points, figures.points) for points in figures.by_class.T[:-1]])
    usual, telling = usual_shares(model), model.aerial & (figures.area >= TELLING_AREA_M2)
    found: list[list[str]] = [[] for _ in range(count)]
    for at in np.flatnonzero(model.aerial & (figures.area > model.cell**2)).tolist():
        found[at] += unlike_training(model, usual, figures.density[at], figures.shares[at] if telling[at] else ())
    beside = "in its neighbours"
    for at in np.flatnonzero(np.abs(np.log(figures.density / density)) > np.log(NEIGHBOURS_DENSITY)).tolist():
        if figures.area[at] > model.cell**2:
            found[at].append(f"density: {figures.density[at]:.3g} points/m² against {density[at]:.3g} {beside}")
    for at, number in np.argwhere(telling[:, None] & (np.abs(figures.shares - shares) > NEIGHBOURS_SHARE_GAP)).tolist():
        found[at].append(
            f"{model.classes[number]}: {figures.shares[at, number]:.0%} against {shares[at, number]:.0%} {beside}"
        )
    for at in np.flatnonzero(telling & (figures.doubt > np.maximum(2 * doubt, doubt + DOUBT_GAP))).tolist():
        found[at].append(f"doubt: {figures.doubt[at]:.0%} against {doubt[at]:.0%} {beside}")
    noisy = figures.noise > np.fmin(MUCH_NOISE, np.maximum(SOME_NOISE, 5 * noise))
    for at in np.flatnonzero(noisy & (figures.noises >= 10)).tolist():
        found[at].append(f"noise: {figures.noise[at]:.1%} of its points")
    return found


def rows(tiles: Sequence[Tile], figures: Figures, found: Sequence[Sequence[str]], model: Model) -> list[dict[str, Any]]:
    """In the order to check them: by failure, then flags, then doubt. Those that were left alone are last."""
    doubt = np.nan_to_num(figures.doubt, nan=-1)
    order = np.lexsort((-doubt, [-len(own) for own in found], [tile.status != "failed" for tile in tiles])).tolist()
    measures = np.column_stack([figures.doubt, figures.density, figures.noise, figures.shares]).round(4)
    titles = ["doubt", "density", "noise", *(f"share_{name}" for name in model.classes)]
    values, table = np.where(np.isnan(measures), None, measures).tolist(), []  # type: ignore[call-overload]
    for rank, at in enumerate(order, 1):
        tile = tiles[at]
        box = tile.frame.to_file(np.array(tile.box))[:, :2].ravel().round(8).tolist() if tile.box else [None] * 4
        table.append(
            {"rank": rank, "file": tile.name, "status": tile.status, "flags": tile.reason or "; ".join(found[at])}
            | {"points": int(figures.written[at]), "kept": tile.kept}
            | dict(zip(titles, values[at], strict=True))
            | dict(zip(("xmin", "ymin", "xmax", "ymax"), box, strict=True))
        )
    return table
