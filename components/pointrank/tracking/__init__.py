"""Runs in MLflow. This is the only package that imports mlflow."""

from pointrank.tracking import links, schema, store
from pointrank.tracking.command import command_run, launchers_run, look_up, one_at_a_time, read_artifact, revisit
from pointrank.tracking.provenance import code_version
from pointrank.tracking.run import Outcome, Run

__all__ = [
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
