"""A worker's second task: write the parts of a batch, once the command has put their labels in its buffer."""

import hashlib
import os
import uuid
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple, cast

import numpy as np

from pointrank.data.io.edit import LABEL, Labelled, Labels
from pointrank.data.io.writing import open_writer
from pointrank.errors import PointrankError
from pointrank.reporting.review.grid import Grid, totals
from pointrank.workflows.predict.buffers import Appender, Buffer, Stored
from pointrank.workflows.predict.decoding import Decoded, Piece, PointBlock
from pointrank.workflows.predict.rules import LEAVE
from pointrank.workflows.predict.work import PARTIAL, Failure, Part, Work, Written

if TYPE_CHECKING:
    from pointrank.data.io.las_writer import LasWriter

SYNCED_BYTES = 2**22
"""A smaller output is not forced to the disk, which would take longer than all else that is done to it."""


class EncodedPart(NamedTuple):
    """Some rows of a LAS file, which wait in the buffer for the others."""

    data: Stored
    lengths: list[int]
    channels: set[int]
    counts: Counter[int]
    kept: int
    grid: Grid


class _Predicted(NamedTuple):
    """A chunk in the file's order, before any point keeps its class."""

    rows: np.ndarray
    labels: np.ndarray
    old: np.ndarray | None
    hidden: np.ndarray | None = None
    records: np.ndarray | None = None


def encode(
    work: Work, parts: Sequence[tuple[Part, Decoded]], blocks: Sequence[PointBlock], buffer: Buffer, grid_side: float
) -> list[Written | EncodedPart | Failure]:
    results: list[Written | EncodedPart | Failure] = []
    read = cache(Stored.read) if len(parts) > 1 else Stored.read  # small files share their columns
    for part, decoded in parts:
        try:
            results.append(_encode_part(work, part, _Labeller(work, decoded, blocks, grid_side, read), buffer))
        except (PointrankError, OSError, MemoryError) as error:
            results.append(_failure(part, error))
    return results


def _encode_part(work: Work, part: Part, labeller: "_Labeller", buffer: Buffer) -> Written | EncodedPart:
    assert part.target
    writer = open_writer(part.source, part.target, work.edit, work.settings)
    if part.rows is None:
        partial, digest = _write(part.target, lambda out: writer.write(out, Labels(labeller.chunks())))
        return Written(partial, digest, dict(labeller.counts), labeller.kept, Grid.merge(labeller.grids))
    [encoded] = map(cast("LasWriter", writer).encode, labeller.chunks())
    with Appender(buffer) as out:
        data = out.put(encoded.data)
    return EncodedPart(
        data, encoded.lengths, encoded.channels, labeller.counts, labeller.kept, Grid.merge(labeller.grids)
    )


def assemble(work: Work, whole: Part, parts: Sequence[EncodedPart]) -> list[Written | Failure]:
    """The last task for a LAS file that was encoded in parts. It answers as `encode` would for the whole file."""
    from pointrank.data.io.las_writer import Encoded, LasWriter

    assert whole.target
    try:
        writer = cast(LasWriter, open_writer(whole.source, whole.target, work.edit, work.settings))
        encoded = (Encoded(part.data.read(), part.lengths, part.channels) for part in parts)
        partial, digest = _write(whole.target, lambda out: writer.assemble(out, encoded))
    except (PointrankError, OSError, MemoryError) as error:
        return [_failure(whole, error)]
    counts = dict(sum((part.counts for part in parts), Counter[int]()))
    grid = Grid.merge([part.grid for part in parts])
    return [Written(partial, digest, counts, sum(part.kept for part in parts), grid)]


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _write(target: Path, write: Callable[[BinaryIO], None]) -> tuple[Path, str]:
    partial = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}{PARTIAL}")
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        with partial.open("wb") as out:
            write(out)
            if out.seek(0, os.SEEK_END) >= SYNCED_BYTES:
                out.flush()
                os.fsync(out.fileno())
        return partial, digest_of(partial)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise


def _failure(part: Part, error: Exception) -> Failure:
    if isinstance(error, OSError):
        return Failure(f"{part.target} cannot be written: {error.strerror}. Check that its disk has room.")
    return Failure.of(error)


class _Labeller:
    """Turns a part's predictions into labels, and counts those as they are taken."""

    def __init__(
        self,
        work: Work,
        decoded: Decoded,
        blocks: Sequence[PointBlock],
        side: float,
        read: Callable[[Stored], np.ndarray],
    ) -> None:
        self._work, self._decoded, self._blocks, self._read = work, decoded, blocks, read
        self.counts: Counter[int] = Counter()
        self.kept, self.grids, self._side = 0, [Grid.empty(side)], side

    def chunks(self) -> Iterator[Labelled]:
        findings, predicted = self._decoded.findings, map(self._predicted, self._decoded.pieces)
        for index, labels, old, hidden, records in [_by_face(predicted)] if findings.is_mesh else predicted:
            codes, before = labels["code"], np.array(self._work.edit.no_class, np.int32)
            if old is not None:
                kept = self._work.rules.kept(old, findings.point_format)
                kept[[] if hidden is None else hidden] = True
                labels[kept], before = (LEAVE, 1), np.where(old < 0, before, old)
            left = codes == LEAVE
            self.kept += int(np.count_nonzero(left))
            (written,), (counts,) = totals([np.where(left, before, codes)], [None])
            self.counts.update(dict(zip(written.tolist(), counts.tolist(), strict=True)))
            yield Labelled(index, labels, records)

    def _predicted(self, piece: Piece) -> _Predicted:
        labels = np.zeros(piece.size, LABEL)
        labels["code"] = LEAVE
        if piece.order and piece.rows.stop > piece.rows.start:
            block, order = self._blocks[piece.block], piece.order.read()
            found = {name: self._read(stored)[piece.rows] for name, stored in block.labels.items()}
            classes, confidence = found["classes"], found["confidence"]
            labels["code"][order] = self._work.rules.codes(classes, confidence, found.get("height"))
            labels["confidence"][order] = confidence
            self.grids.append(Grid.of(self._read(block.xyz)[piece.rows], classes, confidence, self._side))
        index = (
            np.arange(piece.places.start, piece.places.stop) if isinstance(piece.places, range) else piece.places.read()
        )
        old, hidden, records = (stored and stored.read() for stored in (piece.codes, piece.hidden, piece.records))
        return _Predicted(index, labels, old, hidden, records)


def _by_face(chunks: Iterable[_Predicted]) -> _Predicted:
    """Each face of a mesh takes the code that its points are most confident of together."""
    indices, parts, olds, _, _ = zip(*chunks, strict=True)
    index, points = np.concatenate(indices), np.concatenate(parts)
    (faces, codes), (votes,) = totals([index, points["code"]], [points["confidence"]])
    order = np.lexsort((-votes, faces))
    best = order[np.unique(faces[order], return_index=True)[1]]
    faces, firsts, counts = np.unique(index, return_index=True, return_counts=True)
    labels = np.empty(len(faces), LABEL)
    labels["code"], labels["confidence"] = codes[best], votes[best] / counts
    return _Predicted(faces, labels, None if olds[0] is None else np.concatenate(olds)[firsts])
