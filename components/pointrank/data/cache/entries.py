"""The cache: each source is read once, into an entry that is then mapped into memory.

An entry is one file: blocks, then their description as JSON, then that description's length and checksum.
Its name comes from the sources' paths, sizes and times and from how they are read, but not from the label map.
"""

import json
import os
import struct
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO

import numpy as np
from filelock import FileLock

from pointrank import console
from pointrank.data.cache.block import Block
from pointrank.data.cache.indexing import write_block
from pointrank.data.datasets.plan import Part, Source
from pointrank.data.io import read_chunks
from pointrank.data.io.chunk import Chunk, Findings
from pointrank.errors import InputError, PointrankError
from pointrank.files import atomic, cache_root, fingerprint

FORMAT = 1
"""Raise it whenever a reader or the block gives other results. Each format has a folder of its own."""
TRAILER = struct.Struct("<QI")


def file_stamps(paths: Iterable[str]) -> list[tuple[int, int, int]]:
    """What changes when the files do."""
    try:
        return [(status.st_size, status.st_mtime_ns, status.st_ctime_ns) for status in map(os.stat, paths)]
    except OSError as error:
        raise InputError(f"{error.filename} cannot be opened: {error.strerror}.") from None


@contextmanager
def sole_writer(target: Path) -> Iterator[None]:
    """Wait until no other command is making `target`, and explain a cache that cannot be written."""
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(target.with_suffix(".lock")):
            yield
    except OSError as error:
        raise PointrankError(
            f"The cache in {target.parent} cannot be written: {error.strerror}. "
            "Free some space there, or set POINTRANK_CACHE to another folder."
        ) from None


def cached_blocks(entries: Sequence[Sequence[Source]], folder: Path | None = None) -> list[tuple[str, Block]]:
    """The entry's path and the block for each source. Each list of sources shares an entry."""
    folder = folder or cache_root() / f"clouds-{FORMAT}"
    paths = [folder / f"{_key(sources)}.points" for sources in entries]
    found = [_load(path) for path in paths]
    if missing := [number for number, blocks in enumerate(found) if blocks is None]:
        sizes = {number: sum(size for size, _, _ in _stamps(entries[number])) for number in missing}
        with console.progress("Reading", sum(sizes.values()) or 1) as advance:
            for number in missing:
                with sole_writer(paths[number]):
                    found[number] = _load(paths[number]) or _build(paths[number], entries[number])
                advance(sizes[number])
    return [(path, block) for path, blocks in zip(map(str, paths), found, strict=True) for block in blocks or ()]


def _stamps(sources: Sequence[Source]) -> list[tuple[int, int, int]]:
    return file_stamps(
        path for source in sources for part in source.parts for path in (part.path, part.label_file) if path
    )


def _key(sources: Sequence[Source]) -> str:
    settings = [(source.parts, source.reading, source.known_damaged) for source in sources]
    return fingerprint([settings, _stamps(sources)])


def _load(path: Path) -> list[Block] | None:
    """The entry's blocks; None if it is missing, or was cut off or written to since it was made."""
    try:
        with path.open("rb") as file:
            end = file.seek(-TRAILER.size, os.SEEK_END)
            length, checksum = TRAILER.unpack(file.read())
            file.seek(end - length)
            text = file.read(length)
            description = json.loads(text) if zlib.crc32(text) == checksum else None
            if description and description["seal"] == [end - length, os.fstat(file.fileno()).st_mtime]:
                return [Block(*fields) for fields in description["blocks"]]
    except (OSError, ValueError, OverflowError):
        pass
    return None


def _build(path: Path, sources: Sequence[Source]) -> list[Block]:
    for leftover in path.parent.glob(f".{path.name}.*.partial"):  # of a command that was killed
        leftover.unlink()
    # The entry gets a time in the past, so that any later write shows. It is an even second, which every disk can hold.
    sealed_at = int(time.time()) // 2 * 2 - 2
    with atomic(path) as scratch:
        with scratch.open("wb") as file:
            blocks = [_write_source(source, file, path.parent) for source in sources]
            text = json.dumps({"seal": [file.tell(), sealed_at], "blocks": blocks}).encode()
            file.write(text + TRAILER.pack(len(text), zlib.crc32(text)))
        if _key(sources) != path.stem:
            raise InputError(f"{sources[0].path} changed while it was read. Run the command again once it is complete.")
        os.utime(scratch, (sealed_at, sealed_at))
    return blocks


def _write_source(source: Source, file: IO[bytes], scratch: Path) -> Block:
    findings = Findings()
    try:
        block = write_block(source.path, _chunks(source, findings), file, findings, scratch)
    except InputError:
        if not source.known_damaged:
            raise
        return write_block(source.path, [], file, Findings(notes=["damaged as published"]))
    if block.size > 100 and block.units.endswith("(assumed)") and _looks_like_degrees(block):
        raise InputError(
            f"{source.path} has no CRS, and its x and y look like degrees. "
            "Give it a CRS, or name it in a collection with 'units: degrees' or 'units: m'."
        )
    return block


def _looks_like_degrees(block: Block) -> bool:
    """Longitudes and latitudes that are taken for metres make a needle of a landscape."""
    sides = np.subtract(block.upper, block.lower)
    on_globe = (np.abs([block.lower[:2], block.upper[:2]]) <= (360, 90)).all()
    return bool(on_globe and 0 < sides[:2].max() < 0.2 and sides[2] > 100 * sides[:2].max())


def _chunks(source: Source, findings: Findings) -> Iterator[Chunk]:
    """The points of all the source's files, numbered as if those were one file."""
    start = 0
    for part in source.parts:
        found = Findings()
        labels = _read_label_file(part) if part.label_file else None
        rows = 0
        for chunk in read_chunks(Path(part.path), source.reading, found):
            rows = int(chunk.index.max(initial=rows - 1)) + 1
            if part.code is not None:
                chunk = replace(chunk, codes=np.full(len(chunk.index), part.code))
            elif labels is not None:
                chunk = replace(chunk, codes=labels.take(chunk.index, mode="clip"))
            yield replace(chunk, index=chunk.index + start)
        if labels is not None and (len(labels) < rows or (len(labels) > rows and not found.notes)):
            raise InputError(
                f"{part.label_file} has {len(labels):,} labels for the {rows:,} points of {part.path}. "
                "One of them is cut off: download it again."
            )
        start += rows
        where = "" if part.path == source.path else f"{Path(part.path).name}: "
        findings.notes += [where + note for note in found.notes]
        findings.units = found.units


def _read_label_file(part: Part) -> np.ndarray:
    try:
        labels = np.array(Path(part.label_file or "").read_text("utf-8-sig").split() or [""], np.int64)
    except (OSError, ValueError, OverflowError) as error:
        raise InputError(f"{part.label_file} does not hold a whole number on each line ({error}).") from None
    return np.where(labels > 0, labels + part.label_offset, -1)
