"""What pointrank wrote, and what it found in its inputs, so that it replaces only its own work and can go on with it.

The manifest lies in the cache. Without it no output is known, so none is replaced.
"""

import base64
import json
import os
import sqlite3
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from pointrank.data.io.units import Frame
from pointrank.errors import PointrankError
from pointrank.files import cache_root
from pointrank.reporting.review.grid import Grid, Place
from pointrank.workflows.predict.encoding import digest_of
from pointrank.workflows.predict.work import Failure, File, Scan, Written

FORMAT = 2
TABLES = """
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS written (target BLOB, digest TEXT, PRIMARY KEY (target, digest));
    CREATE TABLE IF NOT EXISTS results (target BLOB PRIMARY KEY, stamp TEXT, facts TEXT, digest TEXT, result TEXT);
    CREATE TABLE IF NOT EXISTS scans (source BLOB PRIMARY KEY, facts TEXT, scan TEXT);
"""
CHANGED, FOREIGN = "was changed after pointrank wrote it", "is not known to have been written by pointrank"


def stamp(path: Path, any_change: bool = False) -> str:
    """What changes when the file does; empty if there is none. `any_change` also sees a time that was set back."""
    with suppress(OSError):
        status = path.stat()
        return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns * any_change}"
    return "a broken link" * os.path.islink(path)


class Manifest:
    """For use with `contextlib.closing`."""

    def __init__(self, files: Sequence[File], overwrite: bool) -> None:
        """Looks at the outputs that exist, and protects each that it may not replace."""
        self._database, self._overwrite = _connect(cache_root() / f"predictions-{FORMAT}.db"), overwrite
        self._real = cache(os.path.realpath)
        self.source_stamps = {file: stamp(file.source) for file in files}
        self._stamps = {file: stamp(file.target, True) for file in files}
        self._digests, unsure = {}, []
        for file in filter(self._stamps.get, files):
            known = self._row(
                "SELECT digest FROM results WHERE target = ? AND stamp = ?", file.target, self._stamps[file]
            )
            if known:
                self._digests[file] = known[0]
            elif self._row("SELECT 1 FROM written WHERE target = ?", file.target):
                unsure.append(file)
            elif not overwrite:
                file.protected = FOREIGN
        with ThreadPoolExecutor() as threads:
            self._digests |= zip(unsure, threads.map(_digest_if_readable, unsure), strict=True)
        for file in unsure:
            ours = self._row("SELECT 1 FROM written WHERE target = ? AND digest = ?", file.target, self._digests[file])
            file.protected = None if ours or overwrite else CHANGED

    def close(self) -> None:
        self._database.close()

    def recall_scan(self, file: File, settings: str) -> None:
        facts = settings + self.source_stamps[file] + file.target.suffix
        if known := self._row("SELECT scan FROM scans WHERE source = ? AND facts = ?", file.source, facts):
            scan = Scan(*json.loads(known[0]))
            parts = [(rows and tuple(rows), estimate, box) for rows, estimate, box in scan.parts]
            file.scan = scan._replace(frame=Frame(*scan.frame), parts=parts)  # type: ignore[arg-type]

    def note_scans(self, files: Sequence[File], settings: str) -> None:
        rows = [
            (self._key(file.source), settings + self.source_stamps[file] + file.target.suffix, json.dumps(file.scan))
            for file in files
        ]
        self._insert("scans", rows)

    def recall_result(self, file: File) -> None:
        """If its output is as it was written, from the same facts."""
        query = "SELECT result FROM results WHERE target = ? AND facts = ? AND digest = ?"
        if file in self._digests and (known := self._row(query, file.target, file.facts, self._digests[file])):
            counts, kept, grid, places = json.loads(known[0], object_hook=_to_array)
            file.written = Written(file.target, self._digests[file], dict(counts), kept, Grid(*grid))
            file.places, file.reused = [Place(*place) for place in places], True

    def put_in_place(self, outputs: Sequence[tuple[File, Written]]) -> None:
        """Each is noted before it has its name, so that a command that is killed leaves no output unknown."""
        self._insert("written", [(self._key(file.target), written.digest) for file, written in outputs])
        rows = []
        for file, written in outputs:
            if stamp(file.source) != self.source_stamps[file]:
                file.failure = Failure(f"{file.source} changed while it was read. Run the command again.", True)
            elif not self._overwrite and stamp(file.target, True) not in ("", self._stamps[file]):
                file.protected = "was changed while this command ran"
            else:
                written.partial.replace(file.target)
                file.written = written
                result = file.facts and [list(written.counts.items()), written.kept, written.grid, file.places]
                text = json.dumps(result, default=_from_array)
                rows.append((self._key(file.target), stamp(file.target, True), file.facts, written.digest, text))
        self._insert("results", rows)

    def _key(self, path: Path) -> bytes:
        folder, name = os.path.split(path)
        return os.fsencode(os.path.join(self._real(folder), name))

    def _row(self, query: str, path: Path, *values: str) -> Any:
        return self._database.execute(query, (self._key(path), *values)).fetchone()

    def _insert(self, table: str, rows: Sequence[tuple[object, ...]]) -> None:
        try:
            with self._database:
                if rows:
                    self._database.executemany(f"REPLACE INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)
        except sqlite3.Error as error:
            raise _unusable(error) from None


def _connect(path: Path) -> sqlite3.Connection:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(path, timeout=60)
        database.executescript(TABLES)
    except (OSError, sqlite3.Error) as error:
        raise _unusable(error) from None
    return database


def _unusable(error: Exception) -> PointrankError:
    return PointrankError(
        f"The manifest of outputs in {cache_root()} cannot be used: {error}. Free some space there, delete "
        f"predictions-{FORMAT}.db if it is damaged, or set POINTRANK_CACHE to another folder."
    )


def _digest_if_readable(file: File) -> str:
    with suppress(OSError):
        return digest_of(file.target)
    return ""


def _from_array(array: np.ndarray) -> dict[str, Any]:
    return {"type": array.dtype.str, "shape": array.shape, "bytes": base64.b64encode(array.tobytes()).decode()}


def _to_array(stored: dict[str, Any]) -> np.ndarray:
    return np.frombuffer(base64.b64decode(stored["bytes"]), stored["type"]).reshape(stored["shape"])
