"""A worker's first task: read some parts of files, and put their points in a buffer, sorted into cells."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pointrank.data.cache.attributes import choose_encoder
from pointrank.data.io import read_every_point
from pointrank.data.io.chunk import CHUNK_POINTS, Chunk, Findings
from pointrank.data.io.edit import CONFIDENCE
from pointrank.data.io.writing import open_writer
from pointrank.data.points import ATTRIBUTE_WIDTHS
from pointrank.errors import PointrankError
from pointrank.limits import MAX_COORDINATE
from pointrank.reporting.review.grid import cells_of
from pointrank.workflows.predict.buffers import Appender, Buffer, Stored
from pointrank.workflows.predict.work import Box, Failure, Part, Scan, Work

RUN = np.dtype([("x", "<i8"), ("y", "<i8"), ("file", "<i8"), ("start", "<i8"), ("count", "<i8")])
"""The points that one chunk has in one cell, as rows of a block."""
SAMPLE_POINTS = 1024
STRAY_DISTANCE_M = 1000
TERRAIN_POINTS_PER_CELL = 32
"""The lowest of a few points is rarely noise; the lowest of thousands often is."""

Samples = dict[str, tuple[np.ndarray, float]]
"""For each attribute, some of its values and the highest."""


class Piece(NamedTuple):
    """One of a reader's chunks in a block, and what it takes to write that chunk again."""

    block: int
    rows: slice
    """Of the block: the points that the model sees."""
    cells: tuple[int, int, int, int]
    """Their lowest x and y, and their highest."""
    lowest: Stored | None
    """About one low point in each of the chunk's cells, for the terrain."""
    size: int = 0
    order: Stored | None = None
    """Each of those rows' place in the chunk."""
    places: Stored | range = range(0)
    """`Chunk.index`."""
    codes: Stored | None = None
    hidden: Stored | None = None
    records: Stored | None = None


class PointBlock(NamedTuple):
    """Columns of points, sorted by chunk and then by cell. The command fills in `labels`."""

    xyz: Stored
    attributes: dict[str, Stored]
    runs: Stored
    """`RUN`s by x, as int64 [r, 5]."""
    labels: dict[str, Stored]
    """classes, confidence and perhaps height."""


class Decoded(NamedTuple):
    scan: Scan
    findings: Findings
    samples: Samples
    pieces: list[Piece]


class DecodedParts(NamedTuple):
    parts: list[Decoded | Failure]
    blocks: list[PointBlock]


def decode(work: Work, parts: Sequence[Part], buffer: Buffer | None) -> DecodedParts:
    """Without a buffer, the parts are only scanned."""
    results: list[Decoded | Failure] = []
    with Appender(buffer) if buffer else nullcontext() as out:
        blocks = _Blocks(work, out) if out else None
        for part in parts:
            try:
                results.append(_decode_part(work, part, blocks))
            except (PointrankError, OSError, MemoryError) as error:
                results.append(Failure.of(error))
        return DecodedParts(results, blocks.flush() if blocks else [])


def _decode_part(work: Work, part: Part, blocks: "_Blocks | None") -> Decoded:
    findings, settings = Findings(), work.settings._replace(rows=part.rows, editing=bool(blocks and part.target))
    if part.target and not (part.rows and part.rows[0]):
        name = open_writer(part.source, part.target, work.edit, settings).confidence
        if work.edit.confidence and name != CONFIDENCE:
            findings.notes.append(f"its own '{CONFIDENCE}' stays, and the model's is '{name}'")
    points, visible, unusable, boxes, samples, pieces = 0, 0, 0, [], [], []
    for chunk in read_every_point(part.source, settings, findings):
        seen, lacking = _usable(chunk)
        points, visible, unusable = points + len(chunk.xyz), visible + len(seen.xyz), unusable + lacking
        if len(seen.xyz):
            boxes.append(_box(seen.xyz))
            samples.append({name: _sample(values) for name, values in seen.attributes.items()})
        if blocks:
            pieces.append(blocks.add(part, chunk, seen))
    if unusable:
        findings.notes.append("points with NaN or infinite coordinates were not classified")
    merged, box = merge_samples(samples), merge_boxes(boxes)
    names = [name for name, sample in merged.items() if choose_encoder(name, *sample)]
    known = findings.frame, findings.crs, findings.units, names, findings.notes
    return Decoded(Scan(points, visible, box, [(part.rows, part.estimate, box)], *known), findings, merged, pieces)


def merge_boxes(boxes: Sequence[Box]) -> Box | None:
    if len(boxes) < 2:
        return boxes[0] if boxes else None
    corners = np.array(boxes)
    return corners[:, 0].min(axis=0).tolist(), corners[:, 1].max(axis=0).tolist()


def merge_samples(samples: Sequence[Samples]) -> Samples:
    found = {name: [sample[name] for sample in samples if name in sample] for name in ATTRIBUTE_WIDTHS}
    return {
        name: (np.concatenate([values for values, _ in own]), max(highest for _, highest in own))
        for name, own in found.items()
        if own
    }


def _usable(chunk: Chunk) -> tuple[Chunk, int]:
    """The points that the model sees, indexed by their place in the chunk, and how many have no position."""
    hidden, lacking = chunk.hidden, 0
    if not -MAX_COORDINATE <= chunk.xyz.min() <= chunk.xyz.max() <= MAX_COORDINATE:
        nowhere = ~(np.abs(chunk.xyz) <= MAX_COORDINATE).all(axis=1)
        hidden, lacking = nowhere if hidden is None else nowhere | hidden, int(nowhere.sum())
    attributes = {
        name: np.nan_to_num(values.astype(np.float32), posinf=0, neginf=0) for name, values in chunk.attributes.items()
    }
    return Chunk(chunk.xyz, np.arange(len(chunk.xyz), dtype=np.int32), None, attributes, hidden).visible(), lacking


def _sample(values: np.ndarray) -> tuple[np.ndarray, float]:
    return values[:: -(-len(values) // SAMPLE_POINTS)].copy(), float(values.max())


def _box(xyz: np.ndarray) -> Box:
    """Without strays, which would make a tile seem to lie on top of its neighbours."""
    lower, upper = [float(axis.min()) for axis in xyz.T], [float(axis.max()) for axis in xyz.T]
    if max(np.subtract(upper, lower)) > STRAY_DISTANCE_M:
        low, high = np.quantile(xyz[:: -(-len(xyz) // SAMPLE_POINTS)], (0.01, 0.99), axis=0, method="nearest")
        reach = max((high - low).max(), STRAY_DISTANCE_M)
        if (lower < low - reach).any() or (upper > high + reach).any():
            near = xyz[((xyz >= low - reach) & (xyz <= high + reach)).all(axis=1)]
            return near.min(axis=0).tolist(), near.max(axis=0).tolist()
    return lower, upper


class _Blocks:
    """Gathers sorted chunks, so that small files share a block and the command has few to look through."""

    def __init__(self, work: Work, out: Appender) -> None:
        self._work, self._out, self._size = work, out, 0
        self._waiting: list[tuple[Chunk, np.ndarray]] = []
        self._blocks: list[PointBlock] = []

    def add(self, part: Part, chunk: Chunk, seen: Chunk) -> Piece:
        if self._size + len(seen.xyz) > CHUNK_POINTS:
            self.flush()
        seen, runs = _by_cell(seen, self._work.cell)
        lowest = self._out.put(_lowest(seen.xyz, runs)) if self._work.needs_terrain and len(runs) else None
        if part.clip:
            seen, runs = _clipped(seen, runs, part.clip, self._work.cell)
        runs["file"], runs["start"] = part.file, runs["start"] + self._size
        rows, self._size = slice(self._size, self._size + len(seen.xyz)), self._size + len(seen.xyz)
        cells = (0, 0, -1, -1)
        if len(runs):
            self._waiting.append((seen, runs))
            cells = int(runs["x"][0]), int(runs["y"].min()), int(runs["x"][-1]), int(runs["y"].max())
        piece = Piece(len(self._blocks), rows, cells, lowest)
        return self._for_writing(piece, chunk, seen.index) if part.target else piece

    def _for_writing(self, piece: Piece, chunk: Chunk, order: np.ndarray) -> Piece:
        put, is_las = self._out.put, chunk.records is not None
        codes = chunk.codes
        if codes is not None:
            codes = codes.astype(np.uint8) if is_las else codes.clip(-1, 2**31 - 1).astype(np.int32)
        return piece._replace(
            size=len(chunk.xyz),
            order=put(order),
            places=range(chunk.index[0], chunk.index[-1] + 1) if is_las else put(chunk.index),
            codes=None if codes is None else put(codes),
            hidden=put(np.flatnonzero(chunk.hidden)) if chunk.hidden is not None and chunk.hidden.any() else None,
            records=None if chunk.records is None else put(chunk.records),
        )

    def flush(self) -> list[PointBlock]:
        if self._waiting:
            put, chunks = self._out.put, [chunk for chunk, _ in self._waiting]
            runs = np.concatenate([runs for _, runs in self._waiting])
            attributes = {}
            for name in self._work.settings.attributes or ():
                blank = np.zeros((self._size, ATTRIBUTE_WIDTHS[name]), np.float32)
                columns = [chunk.attributes.get(name, blank[: len(chunk.xyz)]) for chunk in chunks]
                attributes[name] = put(np.concatenate(columns))
            kinds = {"classes": "u1", "confidence": "f4"} | ({"height": "f4"} if self._work.rules.needs_height else {})
            block = PointBlock(
                put(chunks[0].xyz if len(chunks) == 1 else np.concatenate([chunk.xyz for chunk in chunks])),
                attributes,
                put(runs[runs["x"].argsort(kind="stable")].view(np.int64).reshape(len(runs), -1)),
                {name: put(np.zeros(self._size, kind)) for name, kind in kinds.items()},
            )
            self._blocks.append(block)
            self._waiting, self._size = [], 0
        return self._blocks


def _take(chunk: Chunk, rows: np.ndarray) -> Chunk:
    attributes = {name: values.take(rows, axis=0) for name, values in chunk.attributes.items()}
    return replace(
        chunk, xyz=chunk.xyz.take(rows, axis=0), index=chunk.index.take(rows), attributes=attributes, hidden=None
    )


def _by_cell(chunk: Chunk, side: float) -> tuple[Chunk, np.ndarray]:
    """The points by the x and then the y of their cells, and their runs."""
    if not len(chunk.xyz):
        return chunk, np.zeros(0, RUN)
    x, y = cells_of(chunk.xyz, side)
    keys = (x - x.min()) * (y.max() - (south := y.min()) + 1) + (y - south)
    keys = keys.astype(np.uint16) if keys.max() < 2**16 else keys  # which numpy sorts in linear time
    order = keys.argsort(kind="stable")
    keys = keys.take(order)
    edges = np.concatenate([[0], np.flatnonzero(keys[1:] != keys[:-1]) + 1, [len(keys)]])
    runs, firsts = np.zeros(len(edges) - 1, RUN), order[edges[:-1]]
    runs["x"], runs["y"], runs["start"], runs["count"] = x[firsts], y[firsts], edges[:-1], edges[1:] - edges[:-1]
    return _take(chunk, order), runs


def _lowest(xyz: np.ndarray, runs: np.ndarray) -> np.ndarray:
    """As `data.terrain.lowest_points`, which would have each worker import Numba."""
    rows = (
        runs["start"][:, None] + np.arange(TERRAIN_POINTS_PER_CELL) * runs["count"][:, None] // TERRAIN_POINTS_PER_CELL
    )
    return xyz[rows[np.arange(len(rows)), xyz[rows, 2].argmin(axis=1)]]


def _clipped(chunk: Chunk, runs: np.ndarray, box: Box, side: float) -> tuple[Chunk, np.ndarray]:
    (west, east), (south, north) = cells_of(np.array(box), side)
    inside = within(runs, (west, south, east, north))
    chunk, runs = _take(chunk, np.flatnonzero(np.repeat(inside, runs["count"]))), runs[inside]
    runs["start"] = runs["count"].cumsum() - runs["count"]
    return chunk, runs


def within(runs: np.ndarray, cells: Sequence[int]) -> np.ndarray:
    west, south, east, north = cells
    return (runs["x"] >= west) & (runs["x"] <= east) & (runs["y"] >= south) & (runs["y"] <= north)
