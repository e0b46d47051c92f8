"""Maps of a survey and pictures of its worst places. They are drawn as pixels, far faster than matplotlib starts."""

import base64
import io
import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from pointrank.reporting.review.areas import commonest
from pointrank.reporting.review.grid import PLACE_REACH, Place, totals
from pointrank.reporting.review.tiles import Cells, Tile

MOST_MAPS, MAP_PIXELS, PLACE_PIXELS = 6, 1000, 320
LEAST_FILL = 0.02
"""Surveys share a map if they fill so much of it."""
DOUBT_COLOURS = ((236, 240, 244), (250, 204, 102), (214, 76, 41), (84, 15, 62))
HIGHEST_DOUBT = 0.45
BLANK = 255


class Map(NamedTuple):
    tiles: list[int]
    lower: np.ndarray
    """x and y, in metres."""
    size: np.ndarray
    by_class: str
    by_doubt: str


class Views(NamedTuple):
    by_class: str
    by_doubt: str
    profile: str
    height: float
    """The metres that the profile shows."""


def maps(tiles: Sequence[Tile], cells: Cells, colours: np.ndarray) -> tuple[list[Map], int]:
    """The maps with the most points, and how many there would be."""
    frames: dict[object, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for at, tile in enumerate(tiles):
        if tile.box and tile.grid:
            frames[tile.frame][tile.survey].append(at)
    groups = []
    for surveys in frames.values():
        together = [at for survey in surveys.values() for at in survey]
        filled = sum(np.ptp(_hull(tiles, survey), axis=0).prod() for survey in surveys.values())
        whole = np.ptp(_hull(tiles, together), axis=0).prod()
        groups += [together] if LEAST_FILL * whole <= filled <= 1.2 * whole else list(surveys.values())
    points = np.bincount(cells.tile, cells.points, len(tiles))
    groups.sort(key=lambda group: -points[group].sum())
    return [_map(tiles, group, cells, colours) for group in groups[:MOST_MAPS]], len(groups)


def _hull(tiles: Sequence[Tile], group: list[int]) -> np.ndarray:
    boxes = np.array([tiles[at].box for at in group])[..., :2]
    return np.array([boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)])


def _map(tiles: Sequence[Tile], group: list[int], cells: Cells, colours: np.ndarray) -> Map:
    hull = _hull(tiles, group)
    factor = math.floor(np.ptp(hull, axis=0).max() / cells.side / MAP_PIXELS) + 1
    first, last = np.floor(hull / (cells.side * factor)).astype(np.int64)
    size, x, y = last - first + 1, cells.x // factor - first[0], cells.y // factor - first[1]
    own = np.isin(cells.tile, group) & (x >= 0) & (x < size[0]) & (y >= 0) & (y < size[1])
    pixels = [size[1] - 1 - y[own], x[own]]
    (row, column), (points, doubt) = totals(pixels, [cells.points[own], cells.doubt[own]])
    images = np.full((2, size[1], size[0], 3), BLANK, np.uint8)
    images[0, row, column] = colours[commonest(pixels, cells.kind[own], cells.points[own])]
    images[1, row, column] = doubt_colours(doubt / points)
    return Map(group, first * cells.side * factor, size * cells.side * factor, *map(_png, images))


def doubt_colours(doubt: np.ndarray) -> np.ndarray:
    steps = np.linspace(0, HIGHEST_DOUBT, len(DOUBT_COLOURS))
    return np.column_stack([np.interp(doubt, steps, channel) for channel in zip(*DOUBT_COLOURS, strict=True)])


def views(place: Place, cell: float, colours: np.ndarray) -> Views:
    """From above, and from the south through the strip of its middle cell. All have one scale."""
    width = (2 * PLACE_REACH + 1) * cell
    x, y, z = place.xyz.T.astype(np.float64) * (PLACE_PIXELS / width)
    x, tints = x + PLACE_PIXELS / 2, colours[place.classes.clip(max=len(colours) - 1)]
    dot, down = int(np.clip(1.5 * PLACE_PIXELS / math.sqrt(len(x)) + 1, 2, 7)), PLACE_PIXELS / 2 - y
    low, high = np.quantile(z, (0.01, 0.99))
    shaded = tints * (0.75 + 0.35 * ((z - low) / max(high - low, 1)).clip(0, 1))[:, None]
    by_class = _dots(x, down, z, shaded.clip(0, 254), PLACE_PIXELS, dot)
    by_doubt = _dots(x, down, z, doubt_colours(1 - place.confidence.astype(float)), PLACE_PIXELS, dot)
    strip = np.abs(y) <= max(cell / 2 * PLACE_PIXELS / width, np.abs(y).min())
    bottom, top = np.quantile(z[strip], 0.002) - 8, z[strip].max() + 8
    rows = int(np.clip(top - bottom, PLACE_PIXELS / 4, 1.5 * PLACE_PIXELS))
    profile = _dots(x[strip], rows - (z[strip] - bottom), -y[strip], tints[strip], rows, 2 + (dot > 5))
    return Views(by_class, by_doubt, profile, rows * width / PLACE_PIXELS)


def _dots(x: np.ndarray, y: np.ndarray, nearness: np.ndarray, colours: np.ndarray, rows: int, dot: int) -> str:
    order = nearness.argsort()
    down, across = np.indices((dot, dot)).reshape(2, -1) - dot // 2
    row, column = y[order, None].astype(np.int64) + down, x[order, None].astype(np.int64) + across
    inside = (row >= 0) & (row < rows) & (column >= 0) & (column < PLACE_PIXELS)
    nearest = np.full(rows * PLACE_PIXELS, -1)
    np.maximum.at(nearest, (row * PLACE_PIXELS + column)[inside], np.nonzero(inside)[0])
    palette = np.vstack([colours[order], [BLANK] * 3]).astype(np.uint8)
    return _png(palette[nearest].reshape(rows, PLACE_PIXELS, 3))


def _png(pixels: np.ndarray) -> str:
    Image.fromarray(pixels).save(file := io.BytesIO(), "png", compress_level=1)
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()
