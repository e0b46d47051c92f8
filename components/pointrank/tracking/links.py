"""How to get to runs in the MLflow UI."""

import json
import os
import shlex
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote, urlsplit

from pointrank.console import say
from pointrank.tracking import store

LOCAL_UI = "http://127.0.0.1:5000"
VIEW = "workflowType=machine_learning"  # without it, experiments open on a page for GenAI traces
MAX_COMPARED = 30


def shell(*words: str) -> str:
    """A command line to copy into this system's shell."""
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def run_page(experiment_id: str, run_id: str) -> str:
    return f"#/experiments/{experiment_id}/runs/{run_id}"


def runs_page(experiment_id: str) -> str:
    return f"#/experiments/{experiment_id}/runs?{VIEW}"


def compare_page(experiment_id: str, run_ids: Sequence[str]) -> str:
    runs, experiments = (
        quote(json.dumps(list(ids), separators=(",", ":"))) for ids in (run_ids[:MAX_COMPARED], [experiment_id])
    )
    return f"#/compare-runs?runs={runs}&experiments={experiments}"


def show(experiment_id: str, run_id: str, compared: Sequence[str] = ()) -> None:
    """Print the command that opens the UI, and links to a run, its experiment and the runs `compared`."""
    if store.is_server():
        address = urlsplit(store.uri())
        root = f"{address.scheme}://{address.netloc.rpartition('@')[2]}{address.path.rstrip('/')}"
    else:
        root, beside = LOCAL_UI, Path(sys.executable).with_name("mlflow")
        program = str(beside) if beside.exists() else "mlflow"  # its environment may not be activated
        say(f"Open the MLflow UI:  {shell(program, 'ui', '--backend-store-uri', store.redact(store.uri()))}")
    say(f"  This run:  {root}/{run_page(experiment_id, run_id)}")
    say(f"  All runs:  {root}/{runs_page(experiment_id)}")
    if len(compared) > 1:
        say(f"  Compare:   {root}/{compare_page(experiment_id, compared)}")
