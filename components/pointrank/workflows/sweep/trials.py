"""Keep an executor busy with a study's trials, and tell the study how each went."""

import json
from dataclasses import dataclass

from pointrank import tracking
from pointrank.console import progress, say
from pointrank.errors import PointrankError
from pointrank.reporting.sweep_record import Setting, describe
from pointrank.tracking import schema, store
from pointrank.workflows import jobs
from pointrank.workflows.executors import Executor, Failed, Finished, Progress
from pointrank.workflows.sweep.plan import Plan
from pointrank.workflows.sweep.study import Study

STUDY_TAG, TRIAL_TAG = "optuna.study", "optuna.trial"
BROKEN_SETUP = ("PointrankError", "InputError", "OSError", "FileNotFoundError", "PermissionError")
"""Errors that no setting causes, such as a full disk or changed data. They end the command and cost no trial."""


@dataclass
class _Trial:
    number: int
    title: str
    cell: jobs.Cell
    run_id: str
    done: float = 0.0
    """The share of it that the progress bar has counted."""
    pruned: bool = False
    retried: bool = False


class Trials:
    def __init__(self, study: Study, plan: Plan, parent: tracking.Run, executor: Executor) -> None:
        self._study, self._plan, self._parent, self._executor = study, plan, parent, executor
        self._pending = study.pending()
        self._running: dict[int, _Trial] = {}

    def run(self) -> None:
        """Return when the study has its total of trials, or its space has no more."""
        try:
            with progress("Sweep", self._plan.trials, self._study.finished()) as advance:
                self._fill()
                for event in self._executor.events():
                    trial = self._running[event.key]
                    done = event.value["epoch"] / trial.cell.recipe.epochs if isinstance(event, Progress) else 1.0
                    advance(done - trial.done)
                    trial.done = done
                    if isinstance(event, Progress):
                        self._judge(trial, event.value)
                    else:
                        self._end(trial, event)
                        self._fill()
        finally:
            self._executor.close()
            for trial in self._running.values():
                self._parent.end_child(trial.run_id, "KILLED", "Interrupted.")

    def _fill(self) -> None:
        while len(self._running) < self._executor.slots and (following := next(self._pending, None)):
            self._start(*following)

    def _start(self, number: int, setting: Setting) -> None:
        cell = self._plan.cell(setting)
        if run_id := self._earlier_run(number):
            self._parent.adopt(run_id)
            finished = store.is_complete(tracking.look_up(run_id, "Run"))  # the kill came just after its end
        else:
            tags = {STUDY_TAG: self._study.name, TRIAL_TAG: number, schema.CELL: cell.key}
            run_id, finished = self._parent.child("train", f"#{number} {describe(setting)}", tags), False
        self._study.link(number, run_id)
        trial = self._running[number] = _Trial(number, f"Trial {number}, {describe(setting)}", cell, run_id)
        if finished and (summary := tracking.read_artifact(run_id, "summary.json")):
            self._end(trial, Finished(number, json.loads(summary)))
        else:
            self._submit(trial)

    def _earlier_run(self, number: int) -> str | None:
        """The store is asked, not the study: a kill may have come between making the run and linking to it."""
        where = f"tags.`{schema.PARENT}` = '{self._parent.id}' and tags.`{TRIAL_TAG}` = '{number}'"
        found = store.retry(lambda: store.search(self._parent.experiment_id, where))
        return found[0].info.run_id if found else None

    def _submit(self, trial: _Trial) -> None:
        self._executor.submit(trial.number, jobs.run_job, trial.cell, trial.run_id, self._parent.experiment_id)

    def _judge(self, trial: _Trial, row: dict[str, float]) -> None:
        epochs = trial.cell.recipe.epochs
        if not trial.pruned and self._study.report(trial.number, row, epochs):
            trial.pruned = True
            self._executor.stop(trial.number)
            say(f"{trial.title}: pruned after epoch {row['epoch']} of {epochs}.")

    def _end(self, trial: _Trial, event: Finished | Failed) -> None:
        died = isinstance(event, Failed) and event.error is None
        if died and not (trial.retried or trial.pruned or self._executor.remote):  # a cluster has tried again itself
            trial.retried = True
            say(f"{trial.title}: its process died, so it goes on from its last epoch.")
            self._submit(trial)
            return
        del self._running[trial.number]
        if isinstance(event, Failed):
            self._parent.end_child(trial.run_id, "FAILED", event.reason)
            reason = store.redact(event.reason)
            if event.error in BROKEN_SETUP:
                raise PointrankError(f"{trial.title}: {reason}\nThe same command goes on with this trial.")
            if not trial.pruned:
                self._study.fail(trial.number, reason)
                say(f"{trial.title}: FAILED. {reason}")
        elif not trial.pruned:
            self._study.complete(trial.number, event.value)
            say(f"{trial.title}: {jobs.scores(event.value)}, {event.value['time/total_s']:.0f} s")
