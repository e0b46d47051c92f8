"""`pointrank train`: one tracked run, or the rest of an interrupted one."""

import json
import time
from typing import Any

from pointrank import tracking
from pointrank.config import TrainOptions, flag
from pointrank.config.files import differing, import_from, portable
from pointrank.console import say
from pointrank.errors import InputError, require_format
from pointrank.files import fingerprint
from pointrank.models.runtime import pick_device
from pointrank.tracking import schema, store
from pointrank.training.recipe import Recipe
from pointrank.workflows import jobs, worker
from pointrank.workflows.executors import Link

FREE_ON_RESUME = {"resume", "config", "experiment", "out", "device", "data"}  # data may move; its digest is checked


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
    if (text := tracking.read_artifact(older.info.run_id, "run.json")) is None:
        raise InputError(f"--resume {options.resume}: that run has no run.json, so it never began. Start it anew.")
    record = json.loads(text)
    require_format(f"run.json of run {older.info.run_id}", record.get("format"), schema.FORMAT)
    resumed = _resumed_options(options, record)
    if not store.is_complete(older):
        return _train(resumed, record, older.data.tags.get(schema.KEY, ""))
    if "data" in options.model_fields_set:
        jobs.require_data(jobs.load(resumed), _digests(record), resumed.data)
    say(f"Run {older.info.run_id} has finished already.")
    return tracking.revisit(older, options)


def _resumed_options(options: TrainOptions, record: dict[str, Any]) -> TrainOptions:
    given = portable(options.model_dump(exclude_unset=True, exclude={"config"}))
    stored, merged = TrainOptions.parse(record["options"]), TrainOptions.parse(record["options"] | given)
    for name in sorted(given.keys() - FREE_ON_RESUME):
        if getattr(merged, name) != getattr(stored, name):
            raise InputError(
                f"{flag(name)} differs from the run's own, which --resume goes on with. Leave it out, or start anew."
            )
    return merged


def _digests(record: dict[str, Any]) -> tuple[str, str]:
    return record["params"]["data.digest"], record["params"]["data.split"]


def _resumed_job(planner: jobs.Planner, options: TrainOptions, record: dict[str, Any], key: str) -> jobs.Job:
    """The job under its stored recipe. If the code has changed, no benchmark will take the run for one of its own."""
    import_from(record.get("folders", ()))
    code = planner.code(options)
    params = {name: value for name, value in record["params"].items() if name.startswith(("variant.", "tune."))}
    if changed := differing(record.get("code", {}), code.parts):
        say(f"The code has changed since this run began ({', '.join(changed)}), so its results will mix the two.")
        key = params["code.digest"] = fingerprint((key, code.digest))
    return jobs.Job(options, Recipe(**record["recipe"]), code, _digests(record), tuple(record["probes"]), key, params)


def _train(options: TrainOptions, record: dict[str, Any] | None = None, key: str = "") -> tracking.Outcome:
    gpu = pick_device(options.device).type == "cuda"
    planner, started = jobs.Planner(options, gpu), time.perf_counter()
    corpus = planner.data(options)
    prepare_s = time.perf_counter() - started
    job = _resumed_job(planner, options, record, key) if record else planner.job(options)
    job.require_data(corpus)
    for note in corpus.notes:
        say(note)
    with tracking.command_run("train", options, job.name, resume=options.resume) as tracked:
        say(f"Run {tracked.id}: {job.name} on {corpus.name}, {job.protocol}, on the {'GPU' if gpu else 'CPU'}.")
        say(f"If it is interrupted, go on with:  pointrank train --resume {tracked.id}")
        summary = worker.train(tracked, job, corpus, Link(options.device, False, lambda row: True), prepare_s)
    say(f"Epoch {summary['best_epoch']} was the best. Over every labelled point: {jobs.scores(summary)}.")
    say(f"Model and results:  {tracked.outcome().artifacts}")
    tracking.links.show(tracked.experiment_id, tracked.id)
    return tracked.outcome()
