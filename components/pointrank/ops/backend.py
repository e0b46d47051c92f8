"""Which implementation of an operation runs."""

import functools
import importlib.util
import os
import shutil
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Literal

import torch
from torch import Tensor

Path = Literal["numba", "triton", "plain"]

_forced: Path | None = None


def path_for(tensor: Tensor) -> Path:
    """Numba on a CPU, Triton on a GPU that can run it, and otherwise the plain torch forms."""
    if _forced:
        return _forced
    if tensor.device.type == "cpu":
        return "numba"
    return "triton" if _runs_triton(tensor.device) else "plain"


def kernels(tensor: Tensor, name: str) -> ModuleType:
    """The module of that name under `cpu` or `gpu`, or `plain`. Numba and Triton are imported on first use."""
    module = {"numba": f"cpu.{name}", "triton": f"gpu.{name}", "plain": "plain"}[path_for(tensor)]
    return importlib.import_module(f"pointrank.ops.{module}")


@contextmanager
def use_path(path: Path) -> Iterator[None]:
    """Take one path on every device. Plain and Triton keep padding in place, on a CPU too."""
    global _forced
    before, _forced = _forced, path
    try:
        yield
    finally:
        _forced = before


@functools.cache
def _runs_triton(device: torch.device) -> bool:
    if importlib.util.find_spec("triton") is None:
        return False
    if device.type != "cuda":
        return device.type == "meta"
    # Triton builds its launcher with a C compiler, against Python's headers.
    compiler = os.environ.get("CC") or shutil.which("gcc") or shutil.which("clang")
    headers = os.path.exists(os.path.join(sysconfig.get_path("include"), "Python.h"))
    return bool(compiler) and headers and torch.cuda.get_device_capability(device) >= (8, 0)
