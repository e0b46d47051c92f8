"""Write the three artifacts of a review."""

import csv
import math
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from pointrank import __version__
from pointrank.reporting.colours import class_colours
from pointrank.reporting.review import pictures
from pointrank.reporting.review.areas import worst_areas, write_geojson
from pointrank.reporting.review.grid import PLACE_REACH, PLACES, Place
from pointrank.reporting.review.tiles import (
    TELLING_AREA_M2,
    Cells,
    Figures,
    Model,
    Tile,
    flags,
    rows,
    unlike_training,
    usual_shares,
)
from pointrank.textfiles import as_plain_text

ARTIFACTS = ("tiles.csv", "review.geojson", "report.html")
LISTED_TILES, OUTLINED_TILES, TOLD_TILES = 500, 400, 3
NOISE_COLOUR = "#ff00c8"


def write_review(
    folder: Path, name: str, model: Model, tiles: Sequence[Tile], neighbours: Sequence[Sequence[int]]
) -> list[str]:
    """Return the lines that the user should hear at once."""
    cells = Cells.of(tiles, len(model.classes))
    figures = Figures(tiles, cells, model)
    found, areas = flags(figures, neighbours, model), worst_areas(tiles, cells)
    table = rows(tiles, figures, found, model)
    with (folder / "tiles.csv").open("w", encoding="utf-8", errors="replace", newline="") as file:
        lines = [table[0], *(row.values() for row in table)]
        csv.writer(file, lineterminator="\n").writerows(map(as_plain_text, line) for line in lines)
    write_geojson(folder / "review.geojson", areas, tiles, model)

    points, doubt, area = figures.points.sum(), figures.doubts.sum(), figures.area.sum()
    shares = figures.by_class.sum(axis=0) / max(points, 1)
    telling = model.aerial and area > TELLING_AREA_M2
    overall = list(unlike_training(model, usual_shares(model), points / area, shares)) if telling else []
    first = areas.first(points)
    colours = [*class_colours(model.classes), NOISE_COLOUR]
    tints = np.array([list(bytes.fromhex(colour[1:])) for colour in colours])
    places = _worst_places(tiles, model.cell)
    drawn, map_count = pictures.maps(tiles, cells, tints)
    html = _template().render(
        name=name,
        model=model,
        version=__version__,
        files=len(tiles),
        points=int(figures.written.sum()),
        doubt=doubt / points if points else None,
        flagged=sum(map(bool, found)),
        unwritten=sum(bool(tile.reason) for tile in tiles),
        overall=overall,
        first={"areas": first, "side": areas.side, "doubt": areas.doubt[:first].sum() / (doubt or 1)},
        legend=[entry for entry in zip((*model.classes, "noise"), colours, shares, strict=True) if entry[2]],
        ramp={"colours": pictures.DOUBT_COLOURS, "highest": pictures.HIGHEST_DOUBT},
        maps=[_overlaid(one, tiles, found, places) for one in drawn],
        map_count=map_count,
        rows=table[:LISTED_TILES],
        shown_classes=[model.classes[at] for at in np.argsort(-shares[:-1], kind="stable")[:6] if shares[at]],
        place_width=(2 * PLACE_REACH + 1) * model.cell,
        places=[
            {"file": tiles[at].name, "where": _coordinates(tiles[at], place.middle), "doubt": place.doubt}
            | {"views": pictures.views(place, model.cell, tints)}
            for at, place in places
        ],
    )
    (folder / "report.html").write_text(html, encoding="utf-8", errors="replace")
    return list(_warnings(overall, [row for row in table if row["flags"] and row["points"]], len(tiles)))


@cache
def _template() -> jinja2.Template:
    loader = jinja2.PackageLoader("pointrank.reporting", "assets")
    return jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined).get_template(
        "review.html"
    )


def _warnings(overall: list[str], flagged: list[dict[str, Any]], files: int) -> Iterator[str]:
    if overall and files > 1:
        yield f"Check the whole survey: {'; '.join(overall)}."
    yield from (f"Check {row['file']}: {row['flags']}." for row in flagged[:TOLD_TILES])
    if len(flagged) > TOLD_TILES:
        yield f"{len(flagged) - TOLD_TILES:,} more files are flagged in tiles.csv and report.html."


def _worst_places(tiles: Sequence[Tile], cell: float) -> list[tuple[int, Place]]:
    """With their tiles. Of two that show the same points, only the worse."""
    chosen: list[tuple[int, Place]] = []
    candidates = [(at, place) for at, tile in enumerate(tiles) for place in tile.places]
    for at, place in sorted(candidates, key=lambda pair: -pair[1].score):
        near = (other.middle for tile, other in chosen if tiles[tile].survey == tiles[at].survey)
        if len(chosen) < PLACES and all(
            math.dist(place.middle[:2], other[:2]) > 2 * PLACE_REACH * cell for other in near
        ):
            chosen.append((at, place))
    return chosen


def _coordinates(tile: Tile, position: Sequence[float]) -> str:
    """In the file's own units."""
    x, y, _ = tile.frame.to_file(np.array([[position[0], position[1], 0.0]]))[0]
    digits = 6 if tile.frame.horizontal is None else 1
    return f"x {x:.{digits}f}, y {y:.{digits}f}"


def _overlaid(
    drawn: pictures.Map, tiles: Sequence[Tile], found: Sequence[Sequence[str]], places: list[tuple[int, Place]]
) -> dict[str, Any]:
    """A map with what is drawn over it, in thousandths of its longer side from its top left corner."""
    scale, top = 1000 / drawn.size.max(), drawn.lower[1] + drawn.size[1]

    def at(position: Sequence[float]) -> tuple[float, float]:
        return round((position[0] - drawn.lower[0]) * scale, 1), round((top - position[1]) * scale, 1)

    outlined = drawn.tiles if len(drawn.tiles) <= OUTLINED_TILES else [tile for tile in drawn.tiles if found[tile]]
    boxes = [
        (tiles[tile], bool(found[tile]))
        for tile in sorted(outlined[:OUTLINED_TILES], key=lambda tile: bool(found[tile]))
    ]
    quarter = drawn.size.max() / 4
    decade = 10 ** math.floor(math.log10(quarter))
    bar = max(step * decade for step in (1, 2, 5) if step * decade <= quarter * 1.001)
    one, others = tiles[drawn.tiles[0]], len(drawn.tiles) - 1
    return {
        "title": one.name + (f" and {others:,} more" if others else ""),
        "corner": _coordinates(one, drawn.lower.tolist()),
        "size": (drawn.size * scale).round(1).tolist(),
        "images": {"class": drawn.by_class, "doubt": drawn.by_doubt},
        "bar": {"length": round(bar * scale, 1), "text": f"{bar / 1000:g} km" if bar >= 1000 else f"{bar:g} m"},
        "outlines": [(tile.name, flagged, at(tile.box[0]), at(tile.box[1])) for tile, flagged in boxes if tile.box],
        "marks": [(number, *at(place.middle)) for number, (tile, place) in enumerate(places, 1) if tile in drawn.tiles],
    }
