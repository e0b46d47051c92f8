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
from numba.core.registry import cpu_target

from pointrank.errors import InputError


@functools.cache
def _digest(folder: Path) -> str:
    """Of the whole folder and those above it in its subpackage, since a kernel may inline what it imports from them."""
    folders = [folder, *(above for above in folder.parents if Path(__file__).parent in above.parents)]
    files = [file for each in folders for file in sorted(each.glob("*.py"))]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


class _ByContent:
    @classmethod
    def get_suitable_cache_subpath(cls, py_file: str) -> str:
        return f"pointrank_{_digest(Path(py_file).parent)[:20]}"


class InNumbaCacheDir(_ByContent, caching.UserProvidedCacheLocator):
    """Where `NUMBA_CACHE_DIR` is set."""


class InUserCache(_ByContent, caching.UserWideCacheLocator):
    """Otherwise."""


class InPointrankCache(InUserCache):
    """For a user without a home folder."""

    def get_cache_path(self) -> str:
        from pointrank.files import cache_root

        return str(cache_root() / "kernels" / self.get_suitable_cache_subpath(self._py_file))


LOCATORS = ",".join(f"{__name__}.{kind.__name__}" for kind in (InNumbaCacheDir, InUserCache, InPointrankCache))


def preload() -> None:
    """Load Numba's built-in functions, as it otherwise does at the first kernel."""
    cpu_target.target_context.refresh()


def njit(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """A decorator for a cached function that releases the GIL and divides by zero as numpy does."""

    def decorate(function: Callable[..., Any]) -> Any:
        config: Any = numba.config
        others = config.CACHE_LOCATOR_CLASSES  # read while a function is decorated, so no other library's is affected
        config.CACHE_LOCATOR_CLASSES = LOCATORS
        compiled = functools.partial(numba.njit, function, nogil=True, error_model="numpy", **options)
        try:
            return compiled(cache=True)
        except (RuntimeError, InputError):  # there is no folder to write to, so each process compiles it
            return compiled(cache=False)
        finally:
            config.CACHE_LOCATOR_CLASSES = others

    return decorate
