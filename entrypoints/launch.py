"""Make `mlflow run . -e X -P option=value` do what `pointrank X --option value` does."""

import os
import sys
from contextlib import suppress
from typing import NoReturn

import psutil

from pointrank.cli import default_text, main
from pointrank.config import COMMANDS, flag


def launch(command: str) -> NoReturn:
    _return_to_caller()
    defaults = {f"{flag(name)}={default_text(field)}" for name, field in COMMANDS[command].model_fields.items()}
    sys.exit(main([command, *(argument for argument in sys.argv[1:] if argument not in defaults)]))


def _return_to_caller() -> None:
    """Work in the folder where `mlflow run` was typed, so that relative paths mean what they meant there.

    MLflow starts entry points in the project, which for a git URL is a temporary clone. The launcher is the nearest
    ancestor that did not inherit this run's id.
    """
    if run_id := os.environ.get("MLFLOW_RUN_ID"):
        with suppress(psutil.Error, StopIteration):
            ancestors = psutil.Process().parents()
            os.chdir(next(each for each in ancestors if each.environ().get("MLFLOW_RUN_ID") != run_id).cwd())
