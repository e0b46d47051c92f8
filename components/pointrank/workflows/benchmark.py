"""`pointrank benchmark`: models x seeds x folds as children of one run, and then the report."""

import itertools
from dataclasses import dataclass

from pointrank import tracking
from pointrank.config import BenchmarkOptions
from pointrank.console import progress, say
from pointrank.data import Corpus, list_folds
from pointrank.errors import InputError, PointrankError
from pointrank.files import fingerprint, write_json
from pointrank.tracking import links, registry, schema, store
from pointrank.workflows import jobs, preflight
from pointrank.workflows.executors import Executor, Failed, Progress, open_executor

RANKING = {"weights", "alpha", "selection"}
CHARTED = ("val/miou", "test/miou", "train/loss", "system/memory_pct")


@dataclass
class _Entry:
    """A cell, its run, and how far that has come."""

    cell: jobs.Cell
    run_id: str
    finished: bool = False
    epoch: int = 0


def run(options: BenchmarkOptions) -> tracking.Outcome:
    if options.register_as:
        registry.check_name(options.register_as)
    with open_executor(options.executor, options.device, jobs.PRELOAD) as executor:
        corpus, planned = _plan(options, executor.gpu)
        for note in corpus.notes:
            say(note)
        name = f"benchmark {corpus.name}"
        with tracking.command_run("benchmark", options, name, key=_key(options, planned, executor.gpu)) as parent:
            say(
                f"Benchmark {parent.id}: {_count(len(planned), 'run')} on {corpus.name}, {planned[0].protocol},"
                f" on {_count(executor.slots, 'GPU') if executor.gpu else 'the CPU'}."
                " If it is interrupted, repeat the command."
            )
            _describe(parent, options, corpus, planned)
            preflight.check_nodes(executor, parent, planned)
            entries = _find_runs(parent, planned)
            write_json(parent.artifacts / "cells.json", [entry.run_id for entry in entries])
            parent.upload("cells.json")
            _train(parent, executor, [entry for entry in entries if not entry.finished])
            _rank(parent, options, entries)
    say(f"Report:  {parent.outcome().artifacts / 'report.html'}")
    links.show(parent.experiment_id, parent.id, [entry.run_id for entry in entries if entry.finished])
    return parent.outcome()


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' if number > 1 else ''}"


def _plan(options: BenchmarkOptions, gpu: bool) -> tuple[Corpus, list[jobs.Cell]]:
    """The first fold's data, and every cell, checked. Models take turns, so an unfinished benchmark compares them."""
    corpora, planned = [], {}
    for fold in _folds(options):
        corpora.append(jobs.load(jobs.train_options(options, fold=fold)))
        for seed, model in itertools.product(options.seeds, options.models):
            own = jobs.train_options(options, model=model, seed=seed, fold=fold)
            cell = jobs.plan(own, corpora[-1], gpu, options.probes)
            planned[cell.key] = cell  # a fold may have been given in two spellings
    return corpora[0], list(planned.values())


def _folds(options: BenchmarkOptions) -> tuple[str | None, ...]:
    if options.fold and options.folds:
        raise InputError("--fold and --folds are both given. Use --folds alone.")
    if "all" not in map(str.lower, options.folds):
        return options.folds or (options.fold,)
    if not (folds := list_folds(options.data)):
        raise InputError(f"--folds all: {options.data} has no folds. Leave it out.")
    return folds


def _key(options: BenchmarkOptions, planned: list[jobs.Cell], gpu: bool) -> str:
    """What makes two commands the same benchmark. Mending a model's own code does not make another."""
    matrix = sorted((cell.recipe.model_dump_json(), cell.digests) for cell in planned)
    return fingerprint((matrix, sorted(options.probes), gpu, options.model_dump(include=RANKING)))


def _describe(parent: tracking.Run, options: BenchmarkOptions, corpus: Corpus, planned: list[jobs.Cell]) -> None:
    """Log the parameters that all cells share, and the lists over which they vary."""
    first, *others = (cell.recipe.params() for cell in planned)
    params = {key: value for key, value in first.items() if all(other.get(key) == value for other in others)}
    folds = list(dict.fromkeys(cell.options.fold for cell in planned if cell.options.fold))
    lists = {"models": options.models, "seeds": options.seeds, "folds": folds, "probes": options.probes}
    params |= {f"benchmark.{name}": ",".join(sorted(map(str, values))) for name, values in lists.items() if values}
    params |= corpus.params() | {"code.version": tracking.code_version()}
    if len(folds) > 1:
        del params["data.fold"], params["data.split"]
    parent.log_params(params)
    parent.log_dataset(corpus.name, corpus.digest, planned[0].options.data)
    given = options.model_dump(mode="json", exclude={"out", "experiment"})
    record = {"format": schema.FORMAT, "kind": "benchmark", "params": params, "options": given}
    write_json(parent.artifacts / "run.json", record | {"classes": corpus.classes})


def _find_runs(parent: tracking.Run, planned: list[jobs.Cell]) -> list[_Entry]:
    """For each cell: a finished child of any parent in the experiment, this one's unfinished child, or a new child."""
    finished, unfinished = {}, {}
    found = store.retry(lambda: store.search(parent.experiment_id, f"tags.`{schema.KIND}` = 'train'"))
    for run in reversed(found):
        key, owner = run.data.tags.get(schema.CELL), run.data.tags.get(schema.PARENT)
        if owner == parent.id and not store.is_complete(run):
            run = tracking.look_up(run.info.run_id, "Run")  # its last lines may still have been on disk
            unfinished[key] = run.info.run_id
        if owner and store.is_complete(run) and (owner == parent.id or key not in finished):
            finished[key] = run
    entries = []
    for cell in planned:
        if cell.key in finished:
            run = finished[cell.key]
            code = run.data.params["code.version"]
            older = "" if code == tracking.code_version() else f" with pointrank {code}"
            say(f"{cell.name}: finished already{older}, {jobs.scores(run.data.metrics)}")
            entries.append(_Entry(cell, run.info.run_id, finished=True))
        elif run_id := unfinished.get(cell.key):
            parent.adopt(run_id)
            entries.append(_Entry(cell, run_id))
        else:
            entries.append(_Entry(cell, parent.child("train", cell.name, {schema.CELL: cell.key})))
    return entries


def _train(parent: tracking.Run, executor: Executor, entries: list[_Entry]) -> None:
    waiting = {entry.run_id: entry for entry in entries}
    for entry in entries:
        executor.submit(entry.run_id, jobs.run_job, entry.cell, entry.run_id, parent.experiment_id)
    try:
        with progress("Training", sum(entry.cell.recipe.epochs for entry in entries)) as advance:
            for event in executor.events():
                entry = waiting[event.key]
                epoch = event.value["epoch"] if isinstance(event, Progress) else entry.cell.recipe.epochs
                advance(epoch - entry.epoch)
                entry.epoch = epoch
                if isinstance(event, Failed):
                    parent.end_child(waiting.pop(event.key).run_id, "FAILED", event.reason)
                    say(f"{entry.cell.name}: FAILED. {store.redact(event.reason)}")
                elif not isinstance(event, Progress):
                    waiting.pop(event.key).finished = True
                    say(f"{entry.cell.name}: {jobs.scores(event.value)}, {event.value['time/total_s']:.0f} s")
    finally:
        executor.close()
        for run_id in waiting:
            parent.end_child(run_id, "KILLED", "Interrupted.")


def _rank(parent: tracking.Run, options: BenchmarkOptions, entries: list[_Entry]) -> None:
    from pointrank.workflows.report import write_report

    failed = [entry.cell.name for entry in entries if not entry.finished]
    if len(failed) == len(entries):
        raise PointrankError(
            "No run finished, so there is nothing to rank. Mend the cause above and repeat the command."
        )
    try:
        parent.flush()
    except PointrankError as error:
        raise PointrankError(f"{error}\nOr repeat this command, which sends them and writes the report.") from None
    run_ids = [entry.run_id for entry in entries]
    ranking = store.retry(lambda: write_report(run_ids, options, parent.artifacts))
    parent.log_summary(ranking.metrics)
    parent.set_tags({"benchmark.winner": ranking.winner_run_id, schema.NOTE: _guide(parent, entries)})
    if options.register_as and ranking.winner_run_id:
        parent.set_tags({"benchmark.registered": registry.register(ranking.winner_run_id, options.register_as)})
    elif options.register_as:
        say(f"The ranking has no winner, so nothing is registered as {options.register_as}.")
    if failed:
        say(f"Failed and not ranked: {', '.join(failed)}. The same command tries them again.")


def _guide(parent: tracking.Run, entries: list[_Entry]) -> str:
    """The parent's description in the UI, which hides its children until they are unfolded."""
    experiment, runs = parent.experiment_id, [entry.run_id for entry in entries if entry.finished]
    pages = {
        "Report": links.run_page(experiment, parent.id, "report.html"),
        "Runs side by side": links.compare_page(experiment, runs),
        **{key: links.curves_page(experiment, runs, key) for key in CHARTED},
    }
    return " · ".join(f"[{title}]({page})" for title, page in pages.items())
