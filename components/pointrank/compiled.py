"""Numba's `njit`, cached by the content of the source instead of by its path.

`mlflow run <git URL>` works in a new clone each time, and a served model in a copy of the package. With Numba's own
cache, each would compile every kernel again.
"""

import functools
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core import caching


@functools.cache
def _digest(folder: Path) -> str:
    """Of the whole folder, since a kernel may inline one from a neighbouring file."""
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(folder.glob("*.py")))).hexdigest()


class _ByContent:
    @classmethod
    def get_suitable_cache_subpath(cls, py_file: str) -> str:
        return f"pointrank_{_digest(Path(py_file).parent)[:20]}"


class InNumbaCacheDir(_ByContent, caching.UserProvidedCacheLocator):
    """Where `NUMBA_CACHE_DIR` is set."""


class InUserCache(_ByContent, caching.UserWideCacheLocator):
    """Otherwise; and beside the source if the user has no cache folder to write to."""


def njit(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """A decorator for a cached function that releases the GIL and divides by zero as numpy does."""

    def decorate(function: Callable[..., Any]) -> Any:
        config: Any = numba.config
        others = config.CACHE_LOCATOR_CLASSES  # read while a function is decorated, so no other library's is affected
        config.CACHE_LOCATOR_CLASSES = f"{__name__}.InNumbaCacheDir,{__name__}.InUserCache,InTreeCacheLocator"
        try:
            return numba.njit(cache=True, nogil=True, error_model="numpy", **options)(function)
        finally:
            config.CACHE_LOCATOR_CLASSES = others

    return decorate
