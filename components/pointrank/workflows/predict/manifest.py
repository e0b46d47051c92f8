"""What earlier commands found and finished, so that a folder job goes on where it stopped."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from pointrank.files import cache_root, fingerprint, write_json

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
    write_json(_file(facts), value)


def _file(facts: object) -> Path:
    return cache_root() / f"predictions-{FORMAT}" / f"{fingerprint(facts)}.json"
