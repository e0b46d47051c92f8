"""The networks: a batch in, logits out. torch is imported on first use, so `ModelSpec` costs nothing."""

import importlib
from typing import TYPE_CHECKING, Any

from pointrank.models.spec import ModelSpec

if TYPE_CHECKING:
    from pointrank.models.parts import restrict_to_parts
    from pointrank.models.registry import build_model, find_factory

__all__ = ["ModelSpec", "build_model", "find_factory", "restrict_to_parts"]

_MODULES = {"build_model": "registry", "find_factory": "registry", "restrict_to_parts": "parts"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
