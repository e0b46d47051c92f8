"""What a worker does before it has a job. None of it touches CUDA, so a fork server does it once for all workers."""

import atexit
import gc
import importlib
import os
import shutil
import sys
from collections.abc import Iterable
from contextlib import suppress

VARIABLE = "POINTRANK_PRELOAD"
"""A fork server can only be told to import modules, so importing this one preloads those that the variable names."""
PREPARED = {
    "pointrank.tracking.store": "pointrank.tracking.store",
    "pointrank.tracking.pyfunc": "pointrank.tracking.pyfunc",
    "pointrank.ops": "pointrank.compiled",
}
"""Where the first module is imported, the second one's `preload` is called."""


def preload(modules: Iterable[str]) -> None:
    gc.disable()  # imports make many objects and no garbage
    for module in modules:
        with suppress(Exception):  # the job meets the same fault, and reports it
            importlib.import_module(module)
    for user, module in PREPARED.items():
        if user in sys.modules:
            with suppress(Exception):
                importlib.import_module(module).preload()
    if "torch" in sys.modules and shutil.which("nvidia-smi"):
        with suppress(ImportError):
            from triton.runtime.cache import triton_key

            triton_key()  # hashes hundreds of megabytes before the first kernel can be looked up
    gc.freeze()
    gc.enable()


if names := os.environ.pop(VARIABLE, ""):
    preload(names.split())
    atexit.register(os._exit, 0)  # or Triton would report its frozen objects as leaks when the server ends
