"""Runs in MLflow. This is the only package that imports mlflow, and it does so at first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pointrank.files import one_at_a_time
from pointrank.tracking import schema
from pointrank.tracking.background import Background, BackgroundRun
from pointrank.tracking.provenance import code_version
from pointrank.tracking.schema import Outcome

if TYPE_CHECKING:
    from pointrank.tracking import links, store
    from pointrank.tracking.command import command_run, launchers_run, look_up, read_artifact, revisit
    from pointrank.tracking.run import Run

__all__ = [
    "Background",
    "BackgroundRun",
    "Outcome",
    "Run",
    "code_version",
    "command_run",
    "launchers_run",
    "links",
    "look_up",
    "one_at_a_time",
    "read_artifact",
    "revisit",
    "schema",
    "store",
]


def __getattr__(name: str) -> Any:
    if name in ("links", "store"):
        return import_module(f"{__name__}.{name}")
    if name in __all__:
        return getattr(import_module(f"{__name__}.command"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
