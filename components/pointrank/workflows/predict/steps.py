"""What is done to each file, in this process or in a worker: it is surveyed, and then classified."""

import glob
import hashlib
import os
import shutil
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pointrank.data import Cloud, cache_file
from pointrank.data.io.edit import CONFIDENCE
from pointrank.data.io.writing import Edit, open_writer
from pointrank.errors import InputError, PointrankError
from pointrank.inference.classifier import Classifier
from pointrank.inference.metadata import Metadata
from pointrank.inference.neighbours import Surroundings, map_of
from pointrank.workflows.executors import Link
from pointrank.workflows.executors.interface import attempt
from pointrank.workflows.predict.files import classify_file

FREE_DISK_BYTES = 2**34
"""With less free space than this, an index is not kept from the survey but made again when it is needed."""


class Survey(NamedTuple):
    """What is known of a file once it has been read. Plain JSON data."""

    points: int
    bounds: list[list[float]]
    map: list[str]
    attributes: list[str]
    notes: list[str]


class Task(NamedTuple):
    source: Path
    target: Path
    neighbours: tuple[Path, ...] = ()
    corner: tuple[float, ...] = ()


@dataclass(frozen=True)
class Work:
    """The settings of one command, and its scratch folder, which every worker can reach."""

    folder: Path
    edit: Edit
    model: str | None
    category: int
    device: str

    @property
    def checkpoint(self) -> Path:
        return self.folder / "model"

    @cached_property
    def metadata(self) -> Metadata:
        return Metadata.read(self.checkpoint)

    @cached_property
    def classifier(self) -> Classifier:
        return Classifier.load(self.checkpoint, self.device, self.model)

    def scratch(self, source: Path) -> Path:
        return self.folder / hashlib.sha256(os.fsencode(source)).hexdigest()[:16]

    def cloud(self, source: Path) -> Cloud:
        return replace(cache_file(source, self.scratch(source), self.metadata.sample.features), category=self.category)

    def forget(self, source: Path) -> None:
        shutil.rmtree(self.scratch(source), ignore_errors=True)


Advance = Callable[[float], None]
Step = Callable[[Work, Task, Advance], Any]


def survey(work: Work, task: Task, advance: Advance) -> Survey:
    writer = open_writer(task.source, task.target, work.edit)
    cloud = work.cloud(task.source)
    after = " by the model, and take the class of the nearest point"
    notes = [note + after if "withheld" in note else note for note in cloud.block.notes]
    if work.edit.confidence and writer.confidence != CONFIDENCE:
        notes.append(f"its own '{CONFIDENCE}' stays, and the model's is '{writer.confidence}'")
    if cloud.block.duplicates:
        notes.append("duplicate points were found, and each gets the class of its position")
    if work.metadata.sample.scene == "aerial" and cloud.block.units.endswith("(assumed)"):
        notes.append("no CRS, so metres are assumed")
    return Survey(
        cloud.size, [cloud.lower.tolist(), cloud.upper.tolist()], map_of(cloud), list(cloud.attributes), notes
    )


def survey_among_many(work: Work, task: Task, advance: Advance) -> Survey:
    found = survey(work, task, advance)
    if shutil.disk_usage(work.folder).free < FREE_DISK_BYTES:
        work.forget(task.source)
    return found


def classify(work: Work, task: Task, advance: Advance) -> dict[str, int]:
    """The points of each class."""
    source, target = task.source, task.target
    for leftover in target.parent.glob(f".{glob.escape(target.name)}.*.partial"):  # of a command that was killed
        leftover.unlink()
    around = Surroundings(tuple(map(work.cloud, task.neighbours)), np.array(task.corner))
    cloud, writer = work.cloud(source), open_writer(source, target, work.edit)
    return classify_file(work.classifier, cloud, around, writer, target, work.scratch(source) / "labels", advance)


def run_steps(link: Link, step: Step, work: Work, tasks: Sequence[Task]) -> None:
    """An executor's job. It reports numbers for the progress bar, and a `Finished` or `Failed` for each task."""
    work = replace(work, device=link.device)

    def one(link: Link, task: Task) -> Any:
        return step(work, task, link.report)

    with open(os.devnull, "w") as nowhere, redirect_stdout(nowhere):  # the coordinator shows the progress
        for task in tasks:
            link.report(attempt(task.source, one, link, [task]))


def reach(link: Link, work: Work, source: Path) -> None:
    """An executor's check of a machine."""
    for path in (work.checkpoint, source):
        if not path.exists():
            raise InputError(f"It cannot see {path}. Put --input and --output on a file system that all nodes share.")
    if not os.access(work.folder, os.W_OK):
        raise PointrankError(f"It cannot write to {work.folder}.")
    Classifier.load(work.checkpoint, "cpu", work.model)
