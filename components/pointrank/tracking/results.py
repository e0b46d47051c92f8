"""Runs as plain records, read from MLflow alone."""

import io
import json
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import pandas as pd
from mlflow.entities import Run
from mlflow.exceptions import MlflowException

from pointrank.analysis.records import Columns, RunRecord
from pointrank.errors import InputError, require_format
from pointrank.tracking import schema, store

IMPORTED = "imported"
RANKED_KINDS = ("train", IMPORTED)
DOWNLOADS_AT_ONCE = 8
MIXED_PARAMS = ("hardware.name", "hardware.kernels", "hardware.memory_source", "code.digest")
NEEDED_HISTORY = re.compile(
    r"epoch|time/elapsed_s|(train|val|test)/(c?miou|oa|macc)|(val|test)/block/.*|test/iou/.*", re.DOTALL
)


def read_experiment(experiment_id: str) -> list[RunRecord]:
    """The experiment's runs, oldest first, but for those of commands that train nothing themselves."""
    return _records(store.search(experiment_id)[::-1])


def read_imported(run_id: str) -> list[RunRecord]:
    """The imported runs in the experiment of that run."""
    experiment_id = store.client().get_run(run_id).info.experiment_id
    return _records(store.search(experiment_id, f"tags.`{schema.KIND}` = '{IMPORTED}'")[::-1])


def read_runs(run_ids: Sequence[str]) -> list[RunRecord]:
    found: dict[str, Run] = {}
    gone = []
    for run_id in dict.fromkeys(run_ids):
        if run_id not in found:
            try:
                run = store.client().get_run(run_id)
            except MlflowException as error:
                if not store.is_missing(error):
                    raise
                gone.append(RunRecord(run_id, {}, id=run_id, problem="It is no longer in the store."))
                continue
            found[run_id] = run
            if run.info.lifecycle_stage != "deleted":  # one search costs less than asking for each run in turn
                found |= {other.info.run_id: other for other in store.search(run.info.experiment_id)}
    return _records([found[run_id] for run_id in dict.fromkeys(run_ids) if run_id in found]) + gone


def members(parent: Run) -> list[str]:
    """The runs that a run stands for: those that its cells.json lists, or its children, or itself."""
    if parent.data.tags.get(schema.KIND) in RANKED_KINDS:
        return [parent.info.run_id]
    children = store.search(parent.info.experiment_id, f"tags.`{schema.PARENT}` = '{parent.info.run_id}'")
    if listed := store.artifact(parent, "cells.json"):
        stored = {child.data.tags.get(schema.LOCAL_ID): child.info.run_id for child in children}
        return [stored.get(run_id, run_id) for run_id in json.loads(listed)]
    return [child.info.run_id for child in reversed(children)]


def _records(runs: list[Run]) -> list[RunRecord]:
    runs = [run for run in runs if run.data.tags.get(schema.KIND, IMPORTED) in RANKED_KINDS]
    runs = [run for run in runs if "tune.trial" not in run.data.params]  # a tuning trial is no model
    with ThreadPoolExecutor(DOWNLOADS_AT_ONCE if store.is_server() else 1) as pool:
        return list(pool.map(_record, runs))


def _record(run: Run) -> RunRecord:
    info, params = run.info, dict(run.data.params)
    for key in MIXED_PARAMS:  # a run that was resumed with another value is like those of neither
        if later := run.data.tags.get(schema.CHANGED + key):
            params[key] = f"{params.get(key, '')}, then {later}"
    record = RunRecord(info.run_name or info.run_id, params, id=info.run_id, started=info.start_time or 0)
    try:
        if problem := _unfinished(run):
            return replace(record, problem=problem)
        if (text := store.artifact(run, "summary.json")) is None:
            return replace(record, problem="Its summary.json is not in the artifact store.")
        stored = json.loads(text)
        require_format("Its summary.json", stored.get("format"), schema.FORMAT)
        summary = {key: float(value) for key, value in stored.items() if value is not None}
        history = _history(store.artifact(run, "history.csv"))
    except InputError as error:
        return replace(record, problem=str(error))
    except (ValueError, TypeError, AttributeError) as error:
        return replace(record, problem=f"Its summary.json or history.csv is damaged: {store.describe(error)}")
    if "epochs" in summary and len(history.get("epoch", ())) != summary["epochs"]:
        return replace(record, problem="Its history.csv is missing or cut short.")
    return replace(record, summary=summary, history=history, artifact=partial(store.artifact, run))


def _unfinished(run: Run) -> str | None:
    tags, status = run.data.tags, run.info.status
    if run.info.lifecycle_stage == "deleted":
        return "It was deleted."
    if schema.KIND not in tags:
        return "It holds no pointrank results."
    version = tags.get(schema.FORMAT_TAG, "")
    require_format("It", int(version) if version.isdecimal() else None, schema.FORMAT)
    if store.is_complete(run):
        return None
    state = {
        "RUNNING": "It has not finished: it is still going on, or its process died.",
        "SCHEDULED": "It has not started.",
        "FAILED": "It failed.",
        "KILLED": "It was stopped.",
    }.get(status, "Not all of its results arrived.")
    return f"{state} {store.redact(tags.get(schema.ERROR, ''))}".strip()


def _history(content: bytes | None) -> Columns:
    if content is None:
        return {}
    frame = pd.read_csv(io.BytesIO(content), usecols=lambda name: bool(NEEDED_HISTORY.fullmatch(name)))
    return dict(zip(frame.columns, frame.to_numpy(float).T, strict=True))
