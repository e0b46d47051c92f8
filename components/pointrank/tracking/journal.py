"""A run's folder on this machine: its artifacts, its saved state, and a journal of all that it logs.

Logging appends a line to the journal and returns. `delivery` sends the lines on and records how far it got, so neither
an outage nor a kill loses one. Each line carries its time, which makes sending it twice harmless.

A child run that starts during an outage has a local id. Once the store has made it, either id leads to its folder.
"""

import json
import os
import threading
import time
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import Any

from filelock import FileLock

from pointrank.errors import require_format
from pointrank.files import cache_root, write_json
from pointrank.tracking import schema

Entry = dict[str, Any]
KINDS = ("params", "tags", "metrics", "datasets", "artifacts", "status", "complete")
"""The kinds of result, in the order in which they are sent. Each has its own position in the journal."""


class Journal:
    def __init__(self, run_id: str) -> None:
        runs = cache_root() / "runs"
        self.folder = runs / (run_id if run_id.startswith(schema.LOCAL) else _other_id(runs / run_id))
        self.artifacts = self.folder / "artifacts"
        # Held by whoever writes or sends. The system frees it when that process dies.
        self.lock = FileLock(self.folder / "owner.lock", thread_local=False)
        self._lines = self.folder / "journal.jsonl"
        self.request = self.folder / "request.json"
        """How to make a local run in the store."""
        self._sent = self.folder / "sent"
        self._writing = threading.Lock()

    @property
    def run_id(self) -> str:
        """The store's, once it has given one."""
        return _other_id(self.folder) if self.folder.name.startswith(schema.LOCAL) else self.folder.name

    @property
    def is_local(self) -> bool:
        """Whether the store has yet to make the run."""
        return self.run_id.startswith(schema.LOCAL)

    def identify(self, run_id: str) -> None:
        """Note the id that the store has given to a local run."""
        write_json(self.folder.with_name(f"{run_id}.id"), self.folder.name)
        write_json(Path(f"{self.folder}.id"), run_id)

    def exists(self) -> bool:
        return self._lines.exists()

    def open(self) -> list[Entry]:
        """Get ready to append, and return what earlier processes wrote. The caller holds the lock."""
        self.artifacts.mkdir(parents=True, exist_ok=True)
        for leftover in self.artifacts.rglob(".*.partial"):
            leftover.unlink()
        self._lines.touch()
        earlier = list(self._read(0))
        os.truncate(self._lines, earlier[-1][1] if earlier else 0)  # drops a line that a kill cut short
        if max(self.sent().values()) > self._lines.stat().st_size:
            self._sent.unlink()
        if earlier:
            require_format(str(self._lines), earlier[0][0].get("format", schema.FORMAT), schema.FORMAT)
        else:
            self.append(format=schema.FORMAT)
        return [entry for entry, _ in earlier]

    def append(self, **entry: Any) -> None:
        line = (json.dumps({"time": round(time.time() * 1000), **entry}) + "\n").encode()
        with self._writing:
            size = self._lines.stat().st_size
            try:
                with self._lines.open("ab") as file:
                    file.write(line)
            except OSError:
                os.truncate(self._lines, size)  # a full disk may have taken half of the line
                raise

    def has_unsent(self) -> bool:
        return self.exists() and self._lines.stat().st_size > min(self.sent().values())

    def sync(self) -> int:
        """Put the journal on disk, so that after a power cut it lacks nothing that was sent. Returns its size."""
        with self._writing:
            size = self._lines.stat().st_size
        with self._lines.open("ab") as file:
            os.fsync(file.fileno())
        return size

    def entries(self, start: int, end: int) -> Iterator[Entry]:
        return (entry for entry, _ in takewhile(lambda found: found[1] <= end, self._read(start)))

    def sent(self) -> dict[str, int]:
        """The position up to which the store has each kind. Format 1 kept one number for all."""
        try:
            stored = json.loads(self._sent.read_bytes())
            return {kind: int(stored[kind] if isinstance(stored, dict) else stored) for kind in KINDS}
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return dict.fromkeys(KINDS, 0)

    def mark_sent(self, positions: dict[str, int]) -> None:
        write_json(self._sent, positions)

    def _read(self, position: int) -> Iterator[tuple[Entry, int]]:
        with self._lines.open("rb") as file:
            file.seek(position)
            for line in file:
                if not line.endswith(b"\n"):
                    return
                position += len(line)
                try:
                    entry = json.loads(line)
                except ValueError:  # a damaged line must not hold up the ones after it
                    entry = None
                yield entry if isinstance(entry, dict) else {}, position


def _other_id(folder: Path) -> str:
    """The second id of the run that `folder` is named after; for a run with only one, that one."""
    try:
        return json.loads(Path(f"{folder}.id").read_bytes())
    except FileNotFoundError:
        return folder.name
