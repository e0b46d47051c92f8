"""The same work on several GPUs or machines: an executor's job runs a pipeline for some of the files."""

import math
import os
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from pointrank.errors import InputError, PointrankError
from pointrank.workflows.executors import Executor, Failed, Link, Reported
from pointrank.workflows.predict.pipeline import Pipeline
from pointrank.workflows.predict.work import Event, Failure, Part, PredictionJob, Scan, Work, Written

JOBS_PER_SLOT = 4


class Distributed:
    """Has the `scan` and `classify` of a `Pipeline`."""

    def __init__(self, executor: Executor, work: Work, source: Path) -> None:
        self._executor, self._work = executor, work
        self.jobs_wanted = JOBS_PER_SLOT * executor.slots
        executor.check(_check_machine, work, source)

    def scan(self, files: Sequence[Part]) -> Generator[Event]:
        return self._run(Pipeline.scan, [(own, own) for own in self._shares(files)])

    def classify(self, jobs: Sequence[PredictionJob]) -> Generator[Event]:
        def targets(own: Sequence[PredictionJob]) -> list[Part]:
            return [part for job in own for survey in job.surveys for part in survey.parts if part.target]

        return self._run(Pipeline.classify, [(targets(own), own) for own in self._shares(jobs)])

    def _shares(self, items: Sequence[Any]) -> list[Sequence[Any]]:
        size = max(math.ceil(len(items) / self.jobs_wanted), 1)
        return [items[start : start + size] for start in range(0, len(items), size)]

    def _run(self, step: Any, shares: Sequence[tuple[Sequence[Part], Any]]) -> Generator[Event]:
        """If a job's process dies, the files that it had left fail, and the same command does those again."""
        share_of_machine = 1 if self._executor.remote else 1 / self._executor.slots
        left = [{part.file for part in parts} for parts, _ in shares]
        for key, (parts, items) in enumerate(shares):
            self._executor.submit(key, _job, step, self._work, parts, share_of_machine, items)
        for event in self._executor.events():
            match event:
                case Reported(value=int() as points):
                    yield points
                case Reported(value=(file, news)) if (
                    file in left[event.key]
                ):  # a job that is started again repeats itself
                    if isinstance(news, Scan | Written | Failure):
                        left[event.key].remove(file)
                    yield file, news
                case Failed():
                    yield from ((file, Failure(event.reason)) for file in sorted(left[event.key]))


def _job(link: Link, step: Any, work: Work, parts: Sequence[Part], share: float, items: Any) -> None:
    pipeline = Pipeline(replace(work, device=link.device), parts, share)
    with closing(pipeline), closing(step(pipeline, items)) as events:
        for event in events:
            link.report(event)


def _check_machine(link: Link, work: Work, source: Path) -> None:
    for path in (work.checkpoint, source):
        if not path.exists():
            raise InputError(f"It cannot see {path}. Put --input and --output on a file system that all nodes share.")
    if not os.access(work.scratch, os.W_OK):
        raise PointrankError(f"It cannot write to {work.scratch}.")
    from pointrank.inference.classifier import Classifier

    Classifier.load(work.checkpoint, "cpu", work.model)
