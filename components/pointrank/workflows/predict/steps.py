"""Read every file, and then classify those that need it: here, or in an executor's jobs."""

import hashlib
import shutil
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace

from pointrank import tracking
from pointrank.config import PredictOptions
from pointrank.console import progress, say
from pointrank.reporting.review.grid import Place
from pointrank.workflows import checkpoints
from pointrank.workflows.executors import open_executor
from pointrank.workflows.predict import distributed
from pointrank.workflows.predict.manifest import Manifest
from pointrank.workflows.predict.pipeline import Pipeline
from pointrank.workflows.predict.planning import Flight
from pointrank.workflows.predict.scanning import whole_file
from pointrank.workflows.predict.work import Event, Failure, File, Scan, Work, Written

JOBS_IN_MEMORY = 3
"""One is decoded, one classified and one encoded."""
SHARED_BYTES = 2**30
"""Of buffers. Less work than this is not worth starting another GPU for."""
PUT_IN_PLACE_EVERY_S = 0.25


class Steps:
    """Fills in `files`. Reading starts at once, so that the workers decode while this process loads the network."""

    def __init__(
        self, stack: ExitStack, options: PredictOptions, work: Work, files: list[File], manifest: Manifest
    ) -> None:
        self._stack, self._options, self._work, self._files, self._manifest = stack, options, work, files, manifest
        self._is_folder = options.input.is_dir()
        self._reading = _digest(tracking.code_version(), work.settings, work.edit)
        for file in files if self._is_folder else ():
            manifest.recall_scan(file, self._reading)
        wholes = [whole_file(number, file.source, file.target) for number, file in enumerate(files)]
        self._unread = [whole for whole in wholes if not files[whole.file].scan]
        is_local = options.executor == "local"
        own = replace(work, device=work.device if is_local else "cpu")
        self._pipeline = stack.enter_context(closing(Pipeline(own, wholes)))
        self._others: distributed.Distributed | None = None
        if is_local:
            keep = len(self._unread) == len(files) and not any(file.protected for file in files)
            self._scanning = self._pipeline.scan(self._unread, keep)
        self._margin = self._pipeline.classifier.margin
        if not is_local:
            self._scanning = self._distributed().scan(self._unread)

    def finish_scan(self) -> None:
        if self._unread:
            with progress("Reading", len(self._unread)) as advance:
                for file, news in self._news(self._scanning, advance):
                    file.scan = news if isinstance(news, Scan) else None
                    advance(1)
            read = [self._files[whole.file] for whole in self._unread]
            self._manifest.note_scans([file for file in read if file.scan and self._is_folder], self._reading)
            self._unread = []

    def classify(self) -> Flight:
        flight = Flight(self._work, self._files, self._margin)
        if self._is_folder:
            stored = [(self._work.checkpoint / name).read_bytes() for name in checkpoints.FILES]
            work = self._work
            settings = _digest(
                self._reading, work.rules, work.category, work.model, hashlib.sha256(b"".join(stored)).digest()
            )
            for file, facts in zip(flight.files, flight.facts(settings, self._manifest.source_stamps), strict=True):
                file.facts = facts
                self._manifest.recall_result(file)
        if reused := sum(file.reused for file in self._files):
            say(f"{reused:,} of {len(self._files):,} files were classified by an earlier command.")
        if not (wanted := [file.scan for file in flight.files if file.scan and not file.reused and not file.protected]):
            return flight
        outputs, last = [], time.monotonic()
        points, events = sum(scan.visible for scan in wanted), self._classifying(flight, wanted)
        with progress("Classifying", points or 1) as advance, closing(events):
            for file, news in self._news(events, advance):
                if isinstance(news, Place):
                    file.places.append(news)
                elif isinstance(news, Written):
                    outputs.append((file, news))
                if outputs and time.monotonic() - last > PUT_IN_PLACE_EVERY_S:
                    self._manifest.put_in_place(outputs)
                    outputs, last = [], time.monotonic()
        self._manifest.put_in_place(outputs)
        return flight

    def _classifying(self, flight: Flight, wanted: list[Scan]) -> Generator[Event]:
        pipeline, size = self._pipeline, sum(estimate for scan in wanted for _, estimate, _ in scan.parts)
        if self._others or (len(wanted) > 1 and size > SHARED_BYTES and _has_several_gpus(self._work.device)):
            pipeline.forget()
            others = self._distributed()
            return others.classify(flight.jobs(min(pipeline.budget / JOBS_IN_MEMORY, size / others.jobs_wanted)))
        if pipeline.holds_files and len(wanted) == len(flight.files):
            jobs = flight.jobs(float("inf"))
        else:
            pipeline.forget()
            jobs = flight.jobs(pipeline.budget / JOBS_IN_MEMORY)
        return pipeline.classify(jobs)

    def _distributed(self) -> distributed.Distributed:
        """Its jobs read the checkpoint from the scratch folder."""
        if not self._others:
            work = replace(self._work, checkpoint=self._work.scratch / "model")
            work.checkpoint.mkdir(parents=True, exist_ok=True)
            for name in checkpoints.FILES:
                shutil.copyfile(self._work.checkpoint / name, work.checkpoint / name)
            preload = [distributed.__name__, "pointrank.inference.classifier"]
            executor = self._stack.enter_context(open_executor(self._options.executor, work.device, preload))
            self._others = distributed.Distributed(executor, work, self._files[0].source)
        return self._others

    def _news(self, events: Iterable[Event], advance: Callable[[float], None]) -> Iterator[tuple[File, object]]:
        """Shows the progress and the failures, and passes on what is learnt of each file."""
        for event in events:
            if isinstance(event, int):
                advance(event)
                continue
            file, news = self._files[event[0]], event[1]
            if isinstance(news, Failure):
                named = str(file.source) in news.reason or str(file.target) in news.reason
                file.failure = news if named else news._replace(reason=f"{file.source}: {news.reason}")
                if self._is_folder:
                    say(f"FAILED: {file.failure.reason}")
            yield file, news


def _digest(*facts: object) -> str:
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:32]


def _has_several_gpus(device: str) -> bool:
    from pointrank.workflows.executors.local import find_devices

    return len(find_devices(device)) > 1
