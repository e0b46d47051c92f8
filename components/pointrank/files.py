"""Where pointrank keeps its files, and how it writes them whole or not at all."""

import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs


def cache_root() -> Path:
    """The folder for prepared data and for unfinished or unsent runs; `POINTRANK_CACHE` moves it."""
    return Path(os.environ.get("POINTRANK_CACHE") or platformdirs.user_cache_dir("pointrank")).expanduser().absolute()


@contextmanager
def atomic(target: Path) -> Iterator[Path]:
    """Yield a scratch path beside `target`, and move it there if the block succeeds.

    The block makes a file or a folder at that path. A file replaces an older one; a folder needs a free name.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        yield scratch
        if scratch.is_file():
            with scratch.open("r+b") as file:
                os.fsync(file.fileno())
        scratch.replace(target)
    finally:
        if scratch.is_dir():
            shutil.rmtree(scratch, ignore_errors=True)
        else:
            scratch.unlink(missing_ok=True)


def write_json(path: Path, plain: object) -> None:
    with atomic(path) as scratch:
        scratch.write_text(json.dumps(plain, indent=1, ensure_ascii=False), encoding="utf-8")


def fingerprint(plain: object) -> str:
    """A name for plain data, which is the same on every machine."""
    return hashlib.sha256(json.dumps(plain, sort_keys=True, default=os.fspath).encode()).hexdigest()[:32]
