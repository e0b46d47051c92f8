"""`pointrank train`: one tracked run, or the rest of an interrupted one."""

import json
import time
from typing import Any

from pointrank import tracking
from pointrank.config import TrainOptions, flag
from pointrank.console import say
from pointrank.errors import InputError, require_format
from pointrank.models.runtime import pick_device
from pointrank.tracking import schema, store
from pointrank.training.recipe import Recipe
from pointrank.workflows import jobs

FREE_ON_RESUME = {"resume", "experiment", "out", "device", "data"}  # data may have moved; its digest is checked


def run(options: TrainOptions) -> tracking.Outcome:
    if not options.resume:
        return _train(options)
    older = tracking.look_up(options.resume, "--resume")
    if (kind := older.data.tags.get(schema.KIND, "")) != "train":
        advice = {
            "link": f"Give the run that it went on with, {older.data.tags.get(schema.CONTINUES)}.",
            "benchmark": "A benchmark goes on when you repeat its command.",
            "sweep": "A sweep goes on when you repeat its command.",
        }.get(kind, "Give the id that `pointrank train` printed.")
        raise InputError(f"--resume {options.resume} is not a training run. {advice}")
    if store.is_complete(older):
        say(f"Run {older.info.run_id} has finished already.")
        return tracking.revisit(older, options)
    if (text := tracking.read_artifact(older.info.run_id, "run.json")) is None:
        raise InputError(f"--resume {options.resume}: that run ended before its training began. Start it anew.")
    record = json.loads(text)
    require_format(f"run.json of run {older.info.run_id}", record.get("format"), schema.FORMAT)
    return _train(_resumed_options(options, record), record, older.data.tags.get(schema.CELL, ""))


def _resumed_options(options: TrainOptions, record: dict[str, Any]) -> TrainOptions:
    stored, given = TrainOptions.parse(record["options"]), options.model_dump(exclude_defaults=True)
    for name in given.keys() - FREE_ON_RESUME:
        if given[name] != getattr(stored, name):
            raise InputError(f"{flag(name)} differs from the run's own, which --resume goes on with. Leave it out.")
    return TrainOptions.parse(record["options"] | given)


def _train(options: TrainOptions, record: dict[str, Any] | None = None, key: str = "") -> tracking.Outcome:
    gpu = pick_device(options.device).type == "cuda"
    started = time.perf_counter()
    corpus = jobs.load(options)
    prepare_s = time.perf_counter() - started
    if record:
        digests = (record["params"]["data.digest"], record["params"]["data.split"])
        cell = jobs.Cell(options, Recipe(**record["recipe"]), digests, tuple(record["probes"]), key)
    else:
        cell = jobs.plan(options, corpus, gpu)
    cell.require_data(corpus)
    for note in corpus.notes:
        say(note)
    with tracking.command_run("train", options, cell.name, resume=options.resume) as tracked:
        say(f"Run {tracked.id}: {cell.name} on {corpus.name}, {cell.protocol}, on the {'GPU' if gpu else 'CPU'}.")
        say(f"If it is interrupted, go on with:  pointrank train --resume {tracked.id}")
        summary = jobs.train(tracked, cell, corpus, options.device, prepare_s)
    say(f"Epoch {summary['best_epoch']} was the best. Over every labelled point: {jobs.scores(summary)}.")
    say(f"Model and results:  {tracked.outcome().artifacts}")
    tracking.links.show(tracked.experiment_id, tracked.id)
    return tracked.outcome()
