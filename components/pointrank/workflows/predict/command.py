"""The command itself: its checks, its run, and what it tidies away."""

import os
import re
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress

from pointrank import tracking
from pointrank.config import PredictOptions
from pointrank.console import say
from pointrank.data.io.chunk import ReadSettings
from pointrank.data.io.edit import Edit
from pointrank.errors import InputError
from pointrank.inference.metadata import Metadata
from pointrank.workflows import checkpoints
from pointrank.workflows.predict.codes import coding
from pointrank.workflows.predict.manifest import Manifest
from pointrank.workflows.predict.paths import pair_up
from pointrank.workflows.predict.steps import Steps
from pointrank.workflows.predict.summary import conclude
from pointrank.workflows.predict.work import PARTIAL, File, Work


def run(options: PredictOptions, background: "tracking.Background") -> "tracking.Outcome":
    settings, is_folder = ReadSettings.given(options.units, options.columns), options.input.is_dir()
    pairs, skipped = pair_up(options.input, options.output, settings)
    files = [File(*pair) for pair in pairs.items()]
    scratch = (
        options.output / ".pointrank" if is_folder else files[0].target.with_name(f".{files[0].target.name}.pointrank")
    )
    with ExitStack() as stack:
        folder = stack.enter_context(checkpoints.located(options.checkpoint)).folder
        metadata = Metadata.read(folder)
        rules, codes, noise = coding(options, metadata)
        work = Work(
            scratch=scratch,
            settings=settings._replace(attributes=metadata.sample.features, noise=noise),
            edit=Edit(codes, options.confidence),
            rules=rules,
            aerial=metadata.sample.scene == "aerial",
            needs_terrain=metadata.needs_terrain or rules.needs_height,
            checkpoint=folder,
            model=options.model,
            category=metadata.category(options.category),
            device=options.device,
        )
        stack.enter_context(tracking.one_at_a_time("prediction", str(scratch.resolve())))
        manifest = stack.enter_context(closing(Manifest(files, options.overwrite)))
        if not is_folder and files[0].protected:
            raise InputError(f"{files[0].target} {files[0].protected}. Name another --output, or add --overwrite.")
        stack.enter_context(_tidied(work, files))
        started, steps = time.perf_counter(), Steps(stack, options, work, files, manifest)
        if not is_folder:
            steps.finish_scan()
            _require_points(files[0])
        with background.command_run("predict", options, f"predict {options.input.name}") as tracked:
            params = {"model.name": metadata.model, "model.checkpoint": options.checkpoint}
            params |= {"code.version": tracking.code_version()}
            tracked.log_params(params | {"predict.input": options.input, "predict.output": options.output})
            steps.finish_scan()
            flight = steps.classify()
            if not is_folder and files[0].protected:
                raise InputError(f"{files[0].target} {files[0].protected}, so it is left alone.")
            conclude(tracked, options, work, metadata, files, flight, skipped, time.perf_counter() - started)
    outcome = tracked.outcome()
    say(f"Review:  {outcome.artifacts / 'report.html'}")
    return outcome


def _require_points(file: File) -> None:
    if file.failure:
        raise file.failure.error()
    if file.scan and not file.scan.points:
        raise InputError(f"{file.source} has no points.")


@contextmanager
def _tidied(work: Work, files: Sequence[File]) -> Iterator[None]:
    """Leaves no scratch folder and no partial output, not even those of a command that was killed."""
    try:
        yield
    finally:
        shutil.rmtree(work.scratch, ignore_errors=True)
        targets = {os.path.split(file.target) for file in files}
        for folder in {folder for folder, _ in targets}:
            with suppress(OSError):
                for name in os.listdir(folder):
                    if (match := re.fullmatch(rf"\.(.+)\.\w+{PARTIAL}", name)) and (folder, match[1]) in targets:
                        os.unlink(os.path.join(folder, name))
