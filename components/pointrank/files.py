"""Where pointrank keeps its files, how it writes them whole or not at all, and how processes take turns."""

import hashlib
import json
import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from pointrank.console import say
from pointrank.errors import InputError


def cache_root() -> Path:
    """The folder for prepared data and for unfinished or unsent runs; `POINTRANK_CACHE` moves it."""
    if given := os.environ.get("POINTRANK_CACHE"):
        return Path(given).expanduser().absolute()
    usual = Path(platformdirs.user_cache_dir("pointrank"))
    return usual if os.name == "nt" or (usual.is_absolute() and can_write(usual)) else _temporary_cache()


def _temporary_cache() -> Path:
    """For a user without a home folder, as in many containers. Compiled code is loaded from it, so it is private."""
    folder = Path(tempfile.gettempdir(), f"pointrank-{os.getuid()}")
    folder.mkdir(0o700, exist_ok=True)
    if (found := folder.lstat()).st_uid != os.getuid() or found.st_mode & 0o022:
        raise InputError(f"You have no cache folder, and others can write to {folder}. Set POINTRANK_CACHE.")
    return folder


def can_write(folder: Path) -> bool:
    """Whether `folder` is, or can be made, a folder that this user may write to."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.exists(path))
    return nearest.is_dir() and os.access(nearest, os.W_OK)


@contextmanager
def one_at_a_time(kind: str, what: str) -> Iterator[None]:
    """Wait until no other process of this machine is in a block with the same `what`."""
    from filelock import FileLock, Timeout

    lock = FileLock(cache_root() / "runs" / f"{fingerprint(what)[:16]}.lock")
    try:
        lock.acquire(timeout=2)
    except Timeout:
        say(f"The same {kind} is going on in another process. Waiting for it.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


@contextmanager
def atomic(target: Path, *, sync: bool = True) -> Iterator[Path]:
    """Yield a scratch path beside `target`, and move it there if the block succeeds.

    The block makes a file or a folder at that path. A file replaces an older one; a folder needs a free name.
    Without `sync` it is safe from a kill, but not from a power cut.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        yield scratch
        if sync and scratch.is_file():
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
