"""review.geojson: the squares to check, the most doubtful first."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pointrank.data.io.units import Frame, to_degrees
from pointrank.reporting.review.grid import totals
from pointrank.reporting.review.tiles import Cells, Model, Tile

LISTED_SHARE, FIRST_SHARE = 0.15, 0.1
"""Of the points."""


class Areas(NamedTuple):
    """Columns, with a row for each of the listed squares."""

    side: float
    tile: np.ndarray
    """The one with most of its points."""
    lower: np.ndarray
    """[n, 2], in metres."""
    points: np.ndarray
    doubt: np.ndarray
    """The sum."""
    kind: np.ndarray
    """The class whose points have the most doubt."""

    def first(self, points: float) -> int:
        """How many of them hold a tenth of so many points."""
        return min(int(self.points.cumsum().searchsorted(FIRST_SHARE * points)) + 1, len(self.points))


def worst_areas(tiles: Sequence[Tile], cells: Cells) -> Areas:
    """Each is one cell of the grid. Errors lie along edges and near the ground, so small squares hold more of them."""
    survey = np.array([tile.survey for tile in tiles], np.int64)[cells.tile]
    square = [survey, cells.x, cells.y]
    (_, x, y), (points, doubt) = totals(square, [cells.points, cells.doubt])
    few = np.median(points) / 10 if len(points) else 0  # so that a single point does not put its square first
    order = np.argsort(-doubt / (points + few), kind="stable")
    order = order[: points[order].cumsum().searchsorted(LISTED_SHARE * points.sum()) + 1]
    tile, kind = commonest(square, cells.tile, cells.points), commonest(square, cells.kind, cells.doubt)
    lower = np.column_stack([x, y])[order] * cells.side
    return Areas(cells.side, tile[order], lower, points[order], doubt[order], kind[order])


def commonest(keys: Sequence[np.ndarray], values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each group of `totals(keys)`, the value with the most weight."""
    (*groups, value), (weight,) = totals([*keys, values], [weights])
    starts = np.diff(groups, prepend=np.iinfo(np.int32).min).any(axis=0)
    return value[np.lexsort((-weight, starts.cumsum()))[starts]]


def write_geojson(path: Path, areas: Areas, tiles: Sequence[Tile], model: Model) -> None:
    """In WGS 84 if any file has a CRS. The areas of a file without one then have no geometry, but only coordinates."""
    rings = np.zeros((len(areas.tile), 4, 3))
    systems: dict[tuple[Frame, str | None], int] = {}
    rings[..., :2] = areas.lower[:, None] + areas.side * np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    of_survey = {tile.survey: tile.crs for tile in tiles if tile.crs}  # a tile without one lies where its neighbours do
    system = np.array(
        [systems.setdefault((tile.frame, tile.crs or of_survey.get(tile.survey)), len(systems)) for tile in tiles]
    )
    degrees = np.full((len(rings), 4, 2), np.nan)
    for (frame, crs), number in systems.items():
        if (own := system[areas.tile] == number).any():
            corners = frame.to_file(rings[own].reshape(-1, 3))
            rings[own] = corners.reshape(-1, 4, 3)
            if crs and (transformer := to_degrees(crs)):
                degrees[own] = np.column_stack(transformer.transform(*corners.T[:2])).reshape(-1, 4, 2)
    shown = degrees if np.isfinite(degrees).any() else rings[..., :2]
    names = {at: json.dumps(tiles[at].name) for at in set(areas.tile.tolist())}
    classes = [json.dumps(name) for name in (*model.classes, "noise")]
    columns = areas.tile, areas.kind, areas.points, areas.doubt / areas.points, rings[..., :2].mean(axis=1).round(8)
    features = []
    for rank, (tile, kind, points, doubt, (x, y), ring, placed) in enumerate(
        zip(
            *(column.tolist() for column in (*columns, shown.round(8), np.isfinite(shown).all(axis=(1, 2)))),
            strict=True,
        ),
        1,
    ):
        geometry = f'{{"type": "Polygon", "coordinates": [{[*ring, ring[0]]}]}}' if placed else "null"
        features.append(
            f'{{"type": "Feature", "properties": {{"rank": {rank}, "file": {names[tile]}, "doubt": {doubt:.4f}, '
            f'"points": {points:.0f}, "class": {classes[kind]}, "x": {x}, "y": {y}}}, "geometry": {geometry}}}'
        )
    path.write_text('{"type": "FeatureCollection", "features": [\n' + ",\n".join(features) + "\n]}\n", encoding="utf-8")
