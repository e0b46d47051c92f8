"""A cell: one model trained with one seed on one fold, as a tracked run. `train`, `benchmark` and `sweep` share it."""

import csv
import inspect
import json
import os
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pointrank import tracking
from pointrank.config import MODELS, ProtocolOptions, TrainOptions
from pointrank.data import Corpus
from pointrank.errors import InputError
from pointrank.files import fingerprint, write_json
from pointrank.inference.classifier import Classifier
from pointrank.inference.probes import run_probes
from pointrank.models import find_factory
from pointrank.models.runtime import pick_device
from pointrank.tracking import schema
from pointrank.tracking.pyfunc import save_pyfunc
from pointrank.training.loop import fit
from pointrank.training.recipe import Recipe, resolve
from pointrank.training.resources import Row, hardware
from pointrank.workflows.executors import Link, Stopped
from pointrank.workflows.loading import load

PRELOAD = (__name__, "pointrank.reporting.run_figures", "mlflow.store.tracking.sqlalchemy_store")
"""What an executor should import ahead for `run_job`."""

DEMOS = ("demo", "demo-shapes", "demo-rooms")


@dataclass(frozen=True)
class Cell:
    """Everything that a worker needs to train, as plain data."""

    options: TrainOptions
    recipe: Recipe
    digests: tuple[str, str]
    """Of the data and of its split, as the coordinator saw them."""
    probes: tuple[str, ...] = ()
    key: str = ""
    """A hash of all that decides the results."""

    @property
    def name(self) -> str:
        fold = f" fold {self.options.fold}" if self.options.fold else ""
        return f"{self.recipe.model} s{self.recipe.seed}{fold}"

    @property
    def protocol(self) -> str:
        return f"preset {self.recipe.preset}, {self.recipe.epochs} epochs of {self.recipe.steps} steps"

    def require_data(self, corpus: Corpus) -> None:
        if (corpus.digest, corpus.split_digest) != self.digests:
            raise InputError(
                f"--data {self.options.data} has changed since this run began. Put the files back, or start a new run."
            )


def train_options(options: ProtocolOptions, **changes: Any) -> TrainOptions:
    """The options of a cell of a benchmark or a sweep: the command's own, with `changes`."""
    shared = options.model_fields_set & TrainOptions.model_fields.keys() - {"out", "experiment"}
    return TrainOptions.parse({name: getattr(options, name) for name in shared} | changes)


def plan(options: TrainOptions, corpus: Corpus, gpu: bool, probes: Sequence[str] = ()) -> Cell:
    """Check and resolve `options` for workers with or without a GPU. `corpus` is `load(options)`."""
    settled = {"preset": options.preset or ("standard" if gpu else "quick"), "data": portable(options.data)}
    options = options.model_copy(update=settled | {"fold": corpus.fold})
    recipe, digests = resolve(options, corpus), (corpus.digest, corpus.split_digest)
    identity = (schema.FORMAT, recipe.model_dump(mode="json"), digests, sorted(probes), gpu, _source(options.model))
    return Cell(options, recipe, digests, tuple(probes), fingerprint(identity))


def portable(data: str) -> str:
    """`--data` in a form that means the same from another working folder."""
    return data if data in DEMOS else str(Path(data).expanduser().absolute())


def _source(model: str) -> str:
    """The module of a user's own network, so that a result is not reused once that has been edited."""
    if model in MODELS:
        return ""
    find_factory(model)
    try:
        return inspect.getsource(sys.modules[model.partition(":")[0]])
    except (OSError, TypeError):
        return ""


def run_job(link: Link, cell: Cell, run_id: str, experiment_id: str) -> Row | None:
    """An executor's job: train `cell` in the run `run_id`, from the last epoch that this machine has of it.

    Reports each row of history.csv, in order from the first. Returns the summary, or None if it was told to stop.
    """
    with (
        open(os.devnull, "w") as nowhere,
        redirect_stdout(nowhere),  # the coordinator shows the progress
        tracking.Run(run_id, experiment_id, handed_over=not link.remote) as run,
    ):
        started = time.perf_counter()
        corpus = load(cell.options)
        cell.require_data(corpus)
        try:
            return train(run, cell, corpus, link.device, time.perf_counter() - started, link.report)
        except Stopped:
            run.stop("Pruned.")
            return None


def train(
    run: tracking.Run,
    cell: Cell,
    corpus: Corpus,
    device: str,
    prepare_s: float,
    report: Callable[[Row], None] = lambda row: None,
) -> Row:
    """Fill the open `run` with the training of `cell`, and return the summary."""
    _describe(run, cell, corpus, device)
    log = _Log(run, report)
    summary = fit(corpus, cell.recipe, run.folder, device, log.epoch, log.resources)
    log.catch_up()
    summary["time/prepare_s"] = prepare_s
    if cell.probes:
        classifier = Classifier.load(run.artifacts / "model", device, cell.recipe.model)
        summary |= run_probes(classifier, corpus, cell.probes)
    save_pyfunc(run.artifacts / "model")
    write_json(run.artifacts / "summary.json", summary)
    illustrate(run, corpus)
    run.log_summary(summary, step=cell.recipe.epochs + 1)
    return summary


def scores(summary: Row) -> str:
    keys = {"validation": "val/miou", "test": "test/miou"}
    return ", ".join(f"{split} mIoU {summary[key]:.3f}" for split, key in keys.items() if key in summary)


def _describe(run: tracking.Run, cell: Cell, corpus: Corpus, device: str) -> None:
    machine = {f"hardware.{key}": value for key, value in hardware(pick_device(device)).items()}
    params = cell.recipe.params() | corpus.params() | machine | {"code.version": tracking.code_version()}
    datasets = {
        dataset.name: {
            "sensor": dataset.sensor,
            "splits": [split for split, clouds in dataset.splits.items() if clouds],
            "subsets": sorted({name for clouds in dataset.splits.values() for one in clouds for name in one.subsets}),
        }
        for dataset in corpus.datasets
    }
    record = {
        "format": schema.FORMAT,
        "kind": "train",
        "params": params,
        "options": cell.options.model_dump(mode="json", exclude={"resume", "out", "experiment"}),
        "recipe": cell.recipe.model_dump(mode="json"),
        "probes": cell.probes,
        "classes": corpus.classes,
        "datasets": datasets,
    }
    with suppress(FileNotFoundError, ValueError):
        before = json.loads((run.artifacts / "run.json").read_bytes())["params"]["hardware.name"]
        if before != params["hardware.name"]:
            _warn(f"Run {run.id} began on other hardware ({before}), so its time and memory will mix the two.")
    write_json(run.artifacts / "run.json", record)
    run.upload("run.json")
    run.log_params(params)
    run.set_tags({schema.CELL: cell.key})
    run.log_dataset(corpus.name, corpus.digest, cell.options.data)


def illustrate(run: tracking.Run, corpus: Corpus) -> None:
    # Imported late, so that the memory trace of `train` does not count them.
    from pointrank.reporting.run_figures import write_run_figures

    evidence = run.folder / "evidence.npz"
    write_run_figures(run.artifacts, evidence, corpus.classes)
    evidence.unlink()


def _warn(message: str) -> None:
    print(message, file=sys.stderr)  # a worker's standard output is not shown


class _Log:
    """Passes each epoch to MLflow once, however often the run was interrupted, and to `report` once in this process."""

    def __init__(self, run: tracking.Run, report: Callable[[Row], None]) -> None:
        self._run, self._report, self._reported = run, report, 0
        self._logged = run.last_step("train/loss") or 0
        self._second = run.last_step("system/host_mb")
        if self._logged and not (run.folder / "state").exists():
            _warn(f"Run {run.id} has no saved state on this machine, so it trains from the start.")

    def epoch(self, row: Row) -> None:
        if row["epoch"] > self._reported + 1:
            self.catch_up()
        else:
            self._pass_on(row)

    def catch_up(self) -> None:
        with (self._run.artifacts / "history.csv").open(newline="", encoding="utf-8") as file:
            for row in list(csv.DictReader(file))[self._reported :]:
                self._pass_on({key: float(value) for key, value in row.items() if value})

    def resources(self, row: Row) -> None:
        if self._second is None or int(row["time_s"]) > self._second:
            self._second = int(row["time_s"])
            readings = {f"system/{key}": value for key, value in row.items() if key not in ("time_s", "epoch")}
            with suppress(OSError):  # a full disk is for the training thread to report
                self._run.log_metrics(readings, self._second)

    def _pass_on(self, row: Row) -> None:
        self._reported = int(row["epoch"])
        if self._reported > self._logged:
            self._run.log_metrics(row, self._reported)
        self._report(row | {"epoch": self._reported})
