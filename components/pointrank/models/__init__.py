"""The networks: a batch in, logits out. torch is imported on first use, so `ModelSpec` costs nothing."""

import importlib
from typing import TYPE_CHECKING, Any

from pointrank.models.spec import ModelSpec

if TYPE_CHECKING:
    from pointrank.models.registry import build_model, find_factory

__all__ = ["ModelSpec", "build_model", "find_factory"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.registry"), name)
