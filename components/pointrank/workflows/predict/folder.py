"""A folder job: learn where each file lies, then classify each with its neighbours' points around it."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from pointrank import __version__
from pointrank.console import progress, say
from pointrank.errors import InputError
from pointrank.inference.neighbours import surroundings
from pointrank.workflows.executors import Executor, Failed, Finished, Progress
from pointrank.workflows.predict import manifest, steps
from pointrank.workflows.predict.steps import Advance, Step, Survey, Task, Work

JOBS_PER_SLOT = 4
MOST_FILES_PER_JOB = 200


@dataclass(eq=False)
class File:
    source: Path
    target: Path
    survey: Survey | None = None
    counts: dict[str, int] = field(default_factory=dict)
    """The points of each class, once it is classified."""
    reused: bool = False
    error: str | None = None
    bad_input: bool = False

    @property
    def points(self) -> int:
        return self.survey.points if self.survey else 0

    @property
    def lower(self) -> np.ndarray:
        return np.array(self.survey and self.survey.bounds[0])

    @property
    def upper(self) -> np.ndarray:
        return np.array(self.survey and self.survey.bounds[1])


def classify_folder(executor: Executor, work: Work, files: Sequence[File], settings: str) -> None:
    """Fill in `files`. `settings` stands for the model and the options, which an earlier output must share."""
    executor.check(steps.reach, work, files[0].source)
    stamps = {file.source: manifest.stamp(file.source) for file in files}
    _survey(executor, work, files, {file: [__version__, settings, stamps[file.source]] for file in files})

    readable = sorted((file for file in files if file.survey), key=lambda file: file.lower.tolist())
    tasks, facts = {}, {}
    arounds = surroundings(work.metadata.sample, readable, lambda file: file.survey.map)
    for file, (neighbours, corner) in zip(readable, arounds, strict=True):
        task = Task(file.source, file.target, tuple(other.source for other in neighbours), tuple(corner))
        facts[file] = [__version__, settings, [stamps[source] for source in (task.source, *task.neighbours)]]
        file.counts = manifest.recall([facts[file], manifest.stamp(file.target)]) or {}
        file.reused = bool(file.counts)
        if not file.reused:
            tasks[file] = task
    if len(tasks) < len(readable):
        say(f"{len(readable) - len(tasks):,} of {len(files):,} files were classified by an earlier command.")

    users = Counter(source for task in tasks.values() for source in (task.source, *task.neighbours))
    with progress("Classifying", sum(file.points for file in tasks)) as advance:
        for file, counts in _each(executor, steps.classify, work, tasks, advance):
            if counts:
                file.counts = counts
                manifest.note([facts[file], manifest.stamp(file.target)], counts)
            for source in (file.source, *tasks[file].neighbours):
                users[source] -= 1
                if not users[source]:
                    work.forget(source)


def _survey(executor: Executor, work: Work, files: Sequence[File], facts: dict[File, Any]) -> None:
    for file in files:
        file.survey = Survey(*known) if (known := manifest.recall(facts[file])) else None
    tasks = {file: Task(file.source, file.target) for file in files if not file.survey}
    with progress("Reading", len(tasks)) as advance:
        for file, file.survey in _each(executor, steps.survey_among_many, work, tasks, advance):
            if file.survey:
                manifest.note(facts[file], file.survey)
            advance(1)


def _each(
    executor: Executor, step: Step, work: Work, tasks: dict[File, Task], advance: Advance
) -> Iterator[tuple[File, Any]]:
    """Yield each file with the step's result, or with None once its failure is told."""
    files = {file.source: file for file in tasks}
    for outcome in _outcomes(executor, step, work, list(tasks.values()), advance):
        file = files[outcome.key]
        if isinstance(outcome, Failed):
            file.error = outcome.reason if str(file.source) in outcome.reason else f"{file.source}: {outcome.reason}"
            file.bad_input = outcome.error == InputError.__name__
            say(f"FAILED: {file.error}")
        yield file, outcome.value if isinstance(outcome, Finished) else None


def _outcomes(
    executor: Executor, step: Step, work: Work, tasks: list[Task], advance: Advance
) -> Iterator[Finished | Failed]:
    """One for each task, keyed by its source.

    A job does several files, as its process takes a second to start. If that dies, only the file that it was at fails.
    """
    jobs: list[dict[Path, Task]] = []  # what each has left to do

    def submit(own: Sequence[Task]) -> None:
        if own:
            executor.submit(len(jobs), steps.run_steps, step, work, own)
            jobs.append({task.source: task for task in own})

    wanted = 1 if executor.slots == 1 else JOBS_PER_SLOT * executor.slots
    size = min(max(math.ceil(len(tasks) / wanted), 1), MOST_FILES_PER_JOB)
    for start in range(0, len(tasks), size):
        submit(tasks[start : start + size])
    for event in executor.events():
        left = jobs[event.key]
        match event:
            case Progress(value=Finished() | Failed() as outcome):
                if left.pop(outcome.key, None):  # a job that is started again repeats itself
                    yield outcome
            case Progress(value=amount):
                advance(amount)
            case Failed() if left:
                fatal, *rest = left.values()
                submit(rest)
                yield replace(event, key=fatal.source)
