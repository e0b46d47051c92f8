"""What earlier commands found and finished, so that a folder job goes on where it stopped."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from pointrank.files import atomic, cache_root

FORMAT = 1


def stamp(path: Path) -> list[Any]:
    """What changes when the file does."""
    with suppress(OSError):
        status = path.stat()
        return [str(path), status.st_size, status.st_mtime_ns]
    return [str(path)]


def recall(facts: object) -> Any:
    """The value that was noted under these facts, or None."""
    with suppress(OSError, ValueError):
        return json.loads(_file(facts).read_bytes())
    return None


def note(facts: object, value: object) -> None:
    with atomic(_file(facts)) as scratch:
        scratch.write_text(json.dumps(value), encoding="utf-8")


def _file(facts: object) -> Path:
    name = hashlib.sha256(json.dumps(facts, default=os.fspath).encode()).hexdigest()[:32]
    return cache_root() / f"predictions-{FORMAT}" / f"{name}.json"
