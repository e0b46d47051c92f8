"""A study's trials as children for the scheduler, which tell the study how they went."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from pointrank.errors import PointrankError
from pointrank.files import fingerprint
from pointrank.reporting.sweep_record import describe
from pointrank.workflows.scheduler import Child
from pointrank.workflows.sweep.study import Study
from pointrank.workflows.worker import Metrics

STUDY_TAG, TRIAL_TAG = "optuna.study", "optuna.trial"
BROKEN_SETUP = ("PointrankError", "UnreachableError", "InputError", "OSError", "FileNotFoundError", "PermissionError")
"""Errors that no setting causes, such as a full disk or changed data. They end the command and cost no trial."""


@dataclass(eq=False, kw_only=True)
class Trial(Child):
    study: Study
    number: int

    decides_next = True

    def started(self) -> None:
        self.study.link(self.number, self.run_id)

    def should_stop(self, row: Metrics) -> bool:
        return self.study.report(self.number, row, self.job.recipe.epochs)

    def finished(self, summary: Metrics) -> None:
        self.study.complete(self.number, summary)

    def failed(self, reason: str, error: str | None) -> None:
        if error in BROKEN_SETUP:
            raise PointrankError(f"{self.name}: {reason}\nThe same command goes on with this trial.")
        self.study.fail(self.number, reason)
        super().failed(reason, error)


def pending_trials(study: Study) -> Iterator[Trial]:
    """A trial's key is its own, so that a kill between making its run and linking to it loses nothing."""
    for number, setting in study.pending():
        job = study.plan.job(setting)
        yield Trial(
            replace(job, key=fingerprint((job.key, study.id, number)), comparable=True),
            f"#{number} {describe(setting) or 'untuned'}",
            {STUDY_TAG: study.name, TRIAL_TAG: number},
            study=study,
            number=number,
        )
