"""`pointrank import`: turn results from elsewhere into runs that `report` can rank."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from pointrank import tracking
from pointrank.analysis.records import RunRecord
from pointrank.config import ImportOptions
from pointrank.console import progress, say
from pointrank.errors import InputError
from pointrank.files import fingerprint, write_json
from pointrank.tracking import schema, store
from pointrank.tracking.results import IMPORTED
from pointrank.tracking.run import create_run
from pointrank.workflows.sources import tables, torch_points3d

IDENTITY = ("data.digest", "data.split", "data.fold", "model.name", "model.config", "train.seed", "train.epochs")
CURVES = ("val/miou", "test/miou")  # the UI's charts; the rest of a history is in history.csv


def run(options: ImportOptions) -> tracking.Outcome:
    records = {_content(record): record for record in read_source(options.source)}
    key = fingerprint([options.experiment, sorted(records)])
    with tracking.command_run("import", options, f"import {options.source.name}", key=key) as own:
        experiment_id = store.experiment_id(options.experiment) if options.experiment else own.experiment_id
        found = store.retry(lambda: store.search(experiment_id, f"tags.`{schema.KIND}` = '{IMPORTED}'"))
        newest = {_identity(run.data.params): run for run in reversed(found) if store.is_complete(run)}
        unfinished = {run.data.tags.get(schema.KEY): run.info.run_id for run in found if not store.is_complete(run)}
        run_ids, added = [], 0
        with progress("Importing", len(records)) as advance:
            for content, record in records.items():
                known = newest.get(_identity(record.params))
                if known and known.data.tags.get(schema.KEY) == content:
                    run_ids.append(known.info.run_id)
                else:
                    run_id = unfinished.get(content) or create_run(
                        experiment_id, IMPORTED, record.name, {schema.KEY: content}
                    )
                    _write(record, run_id, experiment_id)
                    run_ids.append(run_id)
                    added += 1
                advance(1)
        write_json(own.artifacts / "cells.json", run_ids)
        own.log_params({"import.source": options.source.name})
        own.log_summary({"runs/found": len(records), "runs/added": added})
    experiment = store.client().get_experiment(experiment_id).name
    say(f"Imported {added} of the {len(records)} runs in {options.source}; {len(records) - added} were there already.")
    say(f"Rank them:  {tracking.links.shell('pointrank', 'report', '--experiment', experiment)}")
    return own.outcome()


def read_source(source: Path) -> list[RunRecord]:
    """Every run in a file or folder. All is read and checked before anything is stored."""
    if source.is_dir():
        if files := {file.name.lower(): file for file in source.iterdir() if file.name.lower() in tables.FINAL_TABLES}:
            return tables.read_final_scores(source, files)
        if checkpoints := sorted(file for file in source.rglob("*") if file.suffix.lower() in torch_points3d.SUFFIXES):
            return list(map(torch_points3d.read_checkpoint, checkpoints))
        raise InputError(
            f"--source {source} holds no runs.csv, robustness.csv or Torch-Points3D checkpoint (.pt). For a CSV of"
            " scores per epoch, give the file itself."
        )
    if not source.exists():
        raise InputError(f"--source {source} does not exist. Check the path.")
    if source.suffix.lower() in torch_points3d.SUFFIXES:
        return [torch_points3d.read_checkpoint(source)]
    try:
        return tables.read_epoch_scores(source)
    except InputError as error:
        if source.name.lower() not in tables.FINAL_TABLES:
            raise
        raise InputError(f"{error} To import runs.csv and robustness.csv, give their folder.") from None


def _identity(params: Mapping[str, str]) -> tuple[str | None, ...]:
    """What a run is a result of. A newer import of the same, with other figures, takes its place in reports."""
    return tuple(map(params.get, IDENTITY))


def _content(record: RunRecord) -> str:
    """A hash of a run's figures, whichever file they came from."""
    params = {key: value for key, value in record.params.items() if key != "import.source"}
    return fingerprint(
        [params, record.summary, {key: column.round(12).tolist() for key, column in record.history.items()}]
    )


def _write(record: RunRecord, run_id: str, experiment_id: str) -> None:
    with tracking.Run(run_id, experiment_id) as imported:
        imported.log_params(record.params)
        summary = {"format": schema.FORMAT, **record.summary}
        write_json(imported.artifacts / "summary.json", summary)
        if record.history:
            history = pd.DataFrame(record.history).astype({"epoch": int})
            history.to_csv(imported.artifacts / "history.csv", index=False, encoding="utf-8")
            for epoch, row in history.set_index("epoch").filter(CURVES).to_dict("index").items():
                imported.log_metrics({schema.CURVE + key: value for key, value in row.items()}, epoch)
        imported.log_summary(record.summary)
