"""The sweep from its options to its report."""

from pathlib import Path

from pointrank import tracking
from pointrank.config import SweepOptions
from pointrank.console import say
from pointrank.data import Corpus
from pointrank.errors import InputError, PointrankError
from pointrank.files import write_json
from pointrank.reporting.sweep_record import FILE_NAME, SweepRecord, TestSet, describe
from pointrank.tracking import links, registry, schema
from pointrank.workflows import jobs
from pointrank.workflows.executors import open_executor
from pointrank.workflows.preflight import check_nodes
from pointrank.workflows.sweep.plan import Plan
from pointrank.workflows.sweep.storage import open_storage, shown, storage_url
from pointrank.workflows.sweep.study import Study
from pointrank.workflows.sweep.trials import STUDY_TAG, Trials

SUBSET_SENSORS = {"lidar": "lidar", "mesh": "photogrammetry", "photogrammetry": "photogrammetry"}
"""In a dataset of no one sensor, the last word of a subset's name tells its own."""


def run(options: SweepOptions) -> tracking.Outcome:
    tracking.launchers_run()  # refuses a password that `mlflow run` has logged, whatever else is wrong
    url = storage_url(options.storage)
    if options.register_as:
        registry.check_name(options.register_as)
    with open_executor(options.executor, options.device, jobs.PRELOAD) as executor:
        plan = Plan(options, executor.gpu)
        for note in plan.corpus.notes:
            say(note)
        name = options.study or plan.study_name()
        with open_storage(url, name) as storage:
            study = Study(storage, name, plan)
            with tracking.command_run(
                "sweep", options, f"sweep {name}", tags={STUDY_TAG: name}, key=study.id
            ) as parent:
                study.set_run(parent.id)
                _describe(parent, options, plan, name, shown(url))
                check_nodes(executor, parent, plan.checked)
                say(
                    f"Sweep {parent.id}: study {name}, {study.finished()} of {plan.trials} trials finished."
                    " If it is interrupted, repeat the command."
                )
                Trials(study, plan, parent, executor).run()
                sweep = _record(options, plan, study)
                _conclude(parent, options, plan, sweep)
    say(f"Report:  {parent.outcome().artifacts / 'report.html'}")
    links.show(parent.experiment_id, parent.id, [trial.run_id for trial in sweep.ranked if trial.run_id])
    say(f"Browse the study:  {links.shell('optuna-dashboard', shown(url))}")
    _announce(sweep)
    return parent.outcome()


def rewrite_report(run_id: str, folder: Path) -> None:
    """Write the report of the sweep run `run_id` into `folder`, from MLflow alone."""
    from pointrank.reporting.sweep import write_sweep_report

    if (text := tracking.read_artifact(run_id, FILE_NAME)) is None:
        raise InputError(
            f"--run {run_id}: this sweep has not finished. Repeat its command, which ends with the report."
        )
    sweep = SweepRecord.parse(text)
    write_sweep_report(sweep, folder)
    if sweep.ranked:
        _announce(sweep)


def _describe(parent: tracking.Run, options: SweepOptions, plan: Plan, name: str, storage: str) -> None:
    """Log the study, and the parameters that no trial changes."""
    space, corpus = plan.space, plan.corpus
    first, *others = (cell.recipe.params() for cell in plan.checked)
    params = {key: value for key, value in first.items() if all(other.get(key) == value for other in others)}
    params |= {"sweep.study": name, "sweep.space": space.name, "sweep.objectives": ",".join(space.objectives)}
    params |= corpus.params() | {"sweep.storage": storage, "code.version": tracking.code_version()}
    parent.log_params(params)
    parent.log_dataset(corpus.name, corpus.digest, jobs.portable(options.data))
    given = options.model_dump(mode="json", exclude={"out", "experiment"}) | {"storage": storage}
    record = {"format": schema.FORMAT, "kind": "sweep", "params": params, "options": given}
    write_json(parent.artifacts / "run.json", record | {"space": plan.fingerprint()["space"]})


def _record(options: SweepOptions, plan: Plan, study: Study) -> SweepRecord:
    sweep = SweepRecord(
        study=study.name,
        space=plan.space.name,
        data=plan.corpus.name,
        objectives=list(plan.space.objectives),
        validation=list(plan.corpus.split("val")),
        holdout=options.holdout,
        tests=_test_sets(plan.corpus),
        trials=study.records(),
        front=study.front(),
        importances=study.importances(),
    )
    if sweep.ranked:
        sweep.command = plan.command(sweep.ranked[0].setting)
    return sweep


def _test_sets(corpus: Corpus) -> dict[str, TestSet]:
    tests = {}
    for dataset in corpus.datasets:
        if clouds := dataset.splits.get("test"):
            names = sorted({name for cloud in clouds for name in cloud.subsets})
            subsets = {name: dataset.sensor or SUBSET_SENSORS.get(name.rpartition(" ")[2].lower()) for name in names}
            seen = any(dataset.splits.get(split) for split in ("train", "val"))
            tests[dataset.name] = TestSet(sensor=dataset.sensor, subsets=subsets, seen=seen)
    return tests


def _conclude(parent: tracking.Run, options: SweepOptions, plan: Plan, sweep: SweepRecord) -> None:
    from pointrank.reporting.sweep import write_sweep_report

    space = plan.space
    if not sweep.trials:
        raise InputError(
            f"--space {space.name}: no setting gives {space.min_points:,} to {space.max_points:,} points a sample."
            " Widen that limit (--points), or change the ranges."
        )
    if len(sweep.trials) < plan.trials:
        say(f"The space has no more settings within its limits, so the study ends with {len(sweep.trials)} trials.")
    write_json(parent.artifacts / "cells.json", [trial.run_id for trial in sweep.trials if trial.run_id])
    write_sweep_report(sweep, parent.artifacts)
    if not sweep.ranked:
        raise PointrankError("No trial is complete. Mend the cause above, and name a new study with --study.")
    best = sweep.ranked[0]
    if options.register_as and best.run_id:
        parent.flush()
        parent.set_tags({"sweep.registered": registry.register(best.run_id, options.register_as)})
    parent.set_tags({"sweep.best_run": best.run_id, "sweep.best_setting": describe(best.setting)})
    counts = {f"trials/{state.lower()}": count for state, count in sweep.counts().items()}
    scores = {key: best.metrics[key] for key in ("val/miou", "test/miou") if key in best.metrics}
    parent.log_summary(scores | counts | {"best_trial": best.number, "epochs": sweep.epochs}, step=len(sweep.trials))


def _announce(sweep: SweepRecord) -> None:
    if len(sweep.objectives) > 1:
        say(f"On the Pareto front of {', '.join(sweep.objectives)}: trials {', '.join(map(str, sweep.front))}.")
    best = sweep.ranked[0]
    say(f"Trial {best.number} is the best, with {jobs.scores(best.metrics)}. To train it again:")
    say(sweep.command)
