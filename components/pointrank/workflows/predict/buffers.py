"""Arrays that pass between the workers and the command: in shared memory while it lasts, and then on disk."""

import os
import uuid
from contextlib import ExitStack, suppress
from math import prod
from pathlib import Path
from typing import BinaryIO, Literal, NamedTuple

import numpy as np

MOST_MEMORY_BYTES = 2**33
MOST_OPEN_BUFFERS = 200
LEEWAY_BYTES = 2**28
"""A buffer may pass its estimate by this much before the rest of it goes to disk."""


class Stored(NamedTuple):
    """Where an array is."""

    path: str
    offset: int
    dtype: str
    shape: tuple[int, ...]

    def read(self) -> np.ndarray:
        return np.fromfile(self.path, self.dtype, prod(self.shape), offset=self.offset).reshape(self.shape)

    def map(self, mode: Literal["r", "r+"] = "r") -> np.ndarray:
        """It counts as resident memory only until the result is dropped."""
        with open(self.path, f"{mode}b") as file:
            return np.asarray(np.memmap(file, self.dtype, mode, self.offset, self.shape))


class Buffer(NamedTuple):
    """Two files to append to: one in memory for the first `room` bytes, and one on disk that is made when needed."""

    memory: str
    room: int
    disk: str


class Appender(ExitStack):
    """Adds arrays to a buffer within a `with` block. They are written, not mapped, so a full disk is only an error."""

    def __init__(self, buffer: Buffer) -> None:
        super().__init__()
        self._buffer = buffer
        self._files: dict[str, BinaryIO] = {}

    def put(self, array: np.ndarray) -> Stored:
        memory, room, disk = self._buffer
        path = memory if room and self._open(memory).tell() + array.nbytes <= room else disk
        file = self._open(path)
        file.write(bytes(-file.tell() % 8))
        stored = Stored(path, file.tell(), array.dtype.str, array.shape)
        file.write(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
        return stored

    def _open(self, path: str) -> BinaryIO:
        if path not in self._files:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            self._files[path] = self.enter_context(open(path, "ab"))  # noqa: SIM115
        return self._files[path]


class Buffers:
    """Hands out buffers. Those in memory have no name, so that nothing is left of them if the command is killed."""

    def __init__(self, folder: Path, budget: int) -> None:
        self._folder, self._descriptors = folder, os.path.realpath("/proc/self/fd")
        shareable = hasattr(os, "memfd_create") and os.path.isdir(self._descriptors)
        self._budget = budget if shareable and os.stat(self._descriptors).st_uid == os.geteuid() else 0
        self._open: dict[Buffer, tuple[int, int]] = {}  # descriptor, estimate

    def new(self, estimate: int) -> Buffer:
        disk, taken = str(self._folder / uuid.uuid4().hex), list(self._open.values())
        if len(taken) >= MOST_OPEN_BUFFERS or sum(size for _, size in taken) + estimate > self._budget:
            return Buffer("", 0, disk)
        descriptor = os.memfd_create("pointrank")
        buffer = Buffer(f"{self._descriptors}/{descriptor}", estimate + LEEWAY_BYTES, disk)
        self._open[buffer] = descriptor, estimate
        return buffer

    def free(self, buffer: Buffer) -> None:
        if opened := self._open.pop(buffer, None):
            os.close(opened[0])
        with suppress(OSError):
            os.unlink(buffer.disk)

    def close(self) -> None:
        for buffer in list(self._open):
            self.free(buffer)


def memory_budget() -> int:
    """Bytes: a quarter of what the machine, or the container, has left."""
    import psutil

    available = psutil.virtual_memory().available
    for limit in ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):
            available = min(available, int(Path(limit).read_text()))
    return min(available // 4, MOST_MEMORY_BYTES)
