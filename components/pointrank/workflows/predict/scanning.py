"""How files are shared out among the workers, and how what they find in the parts of one is put together."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from pointrank.data.io import explained, format_of
from pointrank.data.io.units import require_not_degrees
from pointrank.errors import InputError
from pointrank.workflows.predict.decoding import merge_boxes
from pointrank.workflows.predict.work import BYTES_PER_POINT, Failure, Part, Scan

BATCH_BYTES = 2**26
"""Of buffers, for one task of a worker."""
BATCHES_PER_WORKER = 4
FILE_BYTES = 2**18
"""Opening and writing a file takes about as long as the points that fill so much of a buffer."""
LAZ_GROWTH, OTHER_GROWTH = 16, 4
"""From a file's bytes to those in a buffer, roughly."""


def whole_file(number: int, source: Path, target: Path) -> Part:
    growth = LAZ_GROWTH if source.suffix.lower() == ".laz" else OTHER_GROWTH
    with suppress(OSError):
        return Part(number, source, target, None, source.stat().st_size * growth)
    return Part(number, source, target, None, 0)


def cost(parts: Sequence[Part]) -> int:
    return sum(part.estimate + FILE_BYTES for part in parts)


def split_file(file: Part) -> list[Part]:
    """A large LAS file in parts. One that cannot be opened is left to a worker, who will say why."""
    if file.estimate > BATCH_BYTES // 4 and format_of(file.source) == "las":
        from pointrank.data.io.las import LasFile

        with suppress(InputError), explained(file.source):
            las = LasFile(file.source)
            size = las.header.point_format.size + BYTES_PER_POINT
            if len(parts := las.parts()) > 1:
                return [file._replace(rows=rows, estimate=(rows[1] - rows[0]) * size) for rows in parts]
    return [file]


def batched(parts: Sequence[Part], workers: int) -> Iterator[list[Part]]:
    """Small files share a task, but every worker gets several."""
    most = min(BATCH_BYTES, cost(parts) // (workers * BATCHES_PER_WORKER)) if workers > 1 else BATCH_BYTES
    batch: list[Part] = []
    size = 0
    for part in parts:
        if batch and size + cost([part]) > most:
            yield batch
            batch, size = [], 0
        batch.append(part)
        size += cost([part])
    if batch:
        yield batch


def merge_scans(source: Path, results: Sequence[Scan | Failure]) -> Scan | Failure:
    scans = []
    for result in results:
        if isinstance(result, Failure):
            return result
        scans.append(result)
    scans.sort(key=lambda scan: scan.parts[0][0] or (0, 0))
    scan = scans[0]._replace(
        points=sum(scan.points for scan in scans),
        visible=sum(scan.visible for scan in scans),
        box=merge_boxes([scan.box for scan in scans if scan.box]),
        parts=[part for scan in scans for part in scan.parts],
        attributes=sorted({name for scan in scans for name in scan.attributes}),
        notes=list(dict.fromkeys(note for scan in scans for note in scan.notes)),
    )
    try:
        if scan.box:
            require_not_degrees(source, scan.units, scan.visible, *scan.box)
    except InputError as error:
        return Failure.of(error)
    return scan
