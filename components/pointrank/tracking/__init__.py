"""Runs in MLflow. This is the only package that imports mlflow."""

from pointrank.tracking import links, schema, store
from pointrank.tracking.command import command_run, look_up, read_artifact, revisit
from pointrank.tracking.provenance import code_version
from pointrank.tracking.run import Outcome, Run, explain

__all__ = [
    "Outcome",
    "Run",
    "code_version",
    "command_run",
    "explain",
    "links",
    "look_up",
    "read_artifact",
    "revisit",
    "schema",
    "store",
]
