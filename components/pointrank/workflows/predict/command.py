"""The command itself: its checks, its scratch folder, and what it tells and logs."""

import hashlib
import shutil
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from pointrank import tracking
from pointrank.config import PredictOptions
from pointrank.console import progress, say
from pointrank.data.datasets.notes import listed
from pointrank.data.io.writing import Edit, open_writer
from pointrank.errors import InputError, PointrankError
from pointrank.files import write_json
from pointrank.inference.classifier import Classifier
from pointrank.inference.metadata import Metadata
from pointrank.tracking import schema
from pointrank.workflows import checkpoints
from pointrank.workflows.executors import open_executor
from pointrank.workflows.predict import steps
from pointrank.workflows.predict.folder import File, classify_folder
from pointrank.workflows.predict.paths import pair_up
from pointrank.workflows.predict.steps import Task, Work


def run(options: PredictOptions) -> tracking.Outcome:
    files = [File(*pair) for pair in pair_up(options.input, options.output).items()]
    alone = not options.input.is_dir() and options.executor == "local"
    with checkpoints.located(options.checkpoint) as checkpoint:
        metadata = Classifier.load(checkpoint.folder, options.device if alone else "cpu", options.model).metadata
        stored = {name: (checkpoint.folder / name).read_bytes() for name in checkpoints.FILES}
    edit = Edit(
        dict(zip(metadata.classes, metadata.codes, strict=True)), tuple(sorted(options.keep)), options.confidence
    )
    place = options.output / ".pointrank" if options.input.is_dir() else _beside(files[0].target)
    work = Work(place, edit, options.model, metadata.category(options.category), options.device)
    if not options.input.is_dir():
        open_writer(files[0].source, files[0].target, edit)

    with tracking.command_run("predict", options, f"predict {options.input.name}") as tracked:
        params = {
            "model.name": metadata.model,
            "model.checkpoint": options.checkpoint,
            "code.version": tracking.code_version(),
        }
        tracked.log_params(params | {"predict.input": options.input, "predict.output": options.output})
        started = time.perf_counter()
        with _scratch_folder(work, stored):
            if alone:
                _classify_alone(work, files[0])
            else:
                settings = hashlib.sha256(
                    b"".join([*stored.values(), repr((edit, work.category)).encode()])
                ).hexdigest()
                with open_executor(options.executor, options.device, [steps.__name__]) as executor:
                    classify_folder(executor, work, files, settings)
        _tell_findings(files, metadata, options.input)
        _conclude(tracked, options, files, time.perf_counter() - started)
    return tracked.outcome()


def _beside(target: Path) -> Path:
    return target.with_name(f".{target.name}.pointrank")


@contextmanager
def _scratch_folder(work: Work, checkpoint: dict[str, bytes]) -> Iterator[None]:
    """It lies with the output: that disk has room for points, and every node of a cluster reaches it."""
    with tracking.one_at_a_time("prediction", str(work.folder.resolve())):
        try:
            work.checkpoint.mkdir(parents=True, exist_ok=True)
            for name, contents in checkpoint.items():
                (work.checkpoint / name).write_bytes(contents)
            yield
        finally:
            shutil.rmtree(work.folder, ignore_errors=True)


def _classify_alone(work: Work, file: File) -> None:
    """In this process, which has imported all that it takes."""
    file.survey = steps.survey(work, Task(file.source, file.target), lambda _: None)
    with progress("Classifying", file.points) as advance:
        file.counts = steps.classify(work, Task(file.source, file.target, (), tuple(file.lower)), advance)


def _tell_findings(files: Sequence[File], metadata: Metadata, base: Path) -> None:
    found = defaultdict(list)
    for file in files:
        if file.survey:
            lacking = [name for name in metadata.sample.features if name not in file.survey.attributes]
            for note in (*file.survey.notes, *(f"no {name}, which the model was trained with" for name in lacking)):
                found[note].append(file.source.relative_to(base if base.is_dir() else base.parent).as_posix())
    for note, names in found.items():
        say(f"{listed(names)}: {note}")


def _conclude(run: tracking.Run, options: PredictOptions, files: Sequence[File], seconds: float) -> None:
    """Log and print the result. Files that failed make the command fail, now that the others are done."""
    failed = [file for file in files if file.error]
    fresh = [file for file in files if file.counts and not file.reused]
    points = sum(file.points for file in fresh)
    counts: Counter[str] = sum((Counter(file.counts) for file in files), Counter())
    summary = {"format": schema.FORMAT, "points": points, "time/total_s": seconds, "points_per_s": points / seconds}
    summary |= {"files/classified": len(fresh), "files/reused": sum(file.reused for file in files)}
    summary |= {"files/failed": len(failed)} | {f"share/{name}": n / counts.total() for name, n in counts.items()}
    listing = [
        {"input": str(file.source), "output": str(file.target), "classes": file.counts, "error": file.error}
        for file in files
    ]
    for name, contents in {"summary.json": summary, "files.json": listing}.items():
        write_json(run.artifacts / name, contents)
        run.upload(name)
    run.log_metrics(summary)

    if fresh:
        shares = listed([f"{name} {count / counts.total():.1%}" for name, count in counts.most_common()], 8)
        where = f" of {len(fresh):,} files" if len(fresh) > 1 else ""
        say(f"Classified {points:,} points{where} in {seconds:.1f} s, {points / seconds:,.0f} a second: {shares}.")
    if counts:
        say(f"Output:  {options.output if options.input.is_dir() else files[0].target}")
    if failed:
        error = InputError if all(file.bad_input for file in failed) else PointrankError
        raise error(
            f"{len(failed):,} of {len(files):,} files were not classified. The same command tries only those again.\n"
            + "\n".join(file.error or "" for file in failed[:10])
        )
