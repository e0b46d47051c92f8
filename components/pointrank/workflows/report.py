"""`pointrank report`: rank the runs of an experiment, or those of one parent run."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pointrank import tracking
from pointrank.analysis.comparison import MOST_SHOWN, Comparison
from pointrank.analysis.ranking import choose, compare
from pointrank.analysis.records import RunRecord
from pointrank.analysis.tradeoff import Weights
from pointrank.config import RankingOptions, ReportOptions
from pointrank.console import say, show_table
from pointrank.errors import PointrankError
from pointrank.reporting.page import Verdict
from pointrank.reporting.ranking.document import write_ranking
from pointrank.reporting.ranking.verdict import ranking, verdict
from pointrank.tracking import results, schema, store
from pointrank.workflows.more_seeds import seeds_command

VARIANTS_FILE = "variants.json"
"""A benchmark's parameters for its runs, by run id. A run that it reused may have been trained under another name."""

VARIANT_PARAMS = {"variant.name", "tune.trials", "train.budget"}
MOST_REASONS_PRINTED = 5


@dataclass(frozen=True)
class Ranking:
    """The winner is chosen on validation data: by accuracy, or by Fᴿ if weights were given. So is its run."""

    winner: str | None
    winner_run_id: str | None
    metrics: dict[str, float]


def run(options: ReportOptions) -> tracking.Outcome:
    parent = None
    if options.run:
        parent = tracking.look_up(options.run, "--run")
        if older := parent.data.tags.get(schema.CONTINUES):
            parent = tracking.look_up(older, "--run")
    elif options.experiment:  # before the command's own run would create it
        store.first_contact(lambda: store.experiment_id(options.experiment, create=False))
    with tracking.command_run("report", options, "report") as own:
        asked = options.model_dump(include={"alpha", "selection", "run"}) | {"weights": ",".join(options.weights)}
        own.log_params({f"report.{name}": value for name, value in asked.items()})
        if parent and parent.data.tags.get(schema.KIND) == "sweep":
            from pointrank.workflows.sweep import rewrite_report  # only this needs Optuna

            rewrite_report(parent.info.run_id, own.artifacts)
        elif parent:
            run_ids = store.retry(lambda: results.members(parent))
            variants = store.retry(lambda: store.artifact(parent, VARIANTS_FILE))
            own.log_summary(store.retry(lambda: _rank_runs(run_ids, variants, options, own.artifacts)).metrics)
        else:
            experiment_id = store.experiment_id(options.experiment) if options.experiment else own.experiment_id
            records = store.retry(lambda: results.read_experiment(experiment_id))
            imported = [record for record in records if record.imported]
            own.log_summary(store.retry(lambda: _rank(records, imported, options, own.artifacts)).metrics)
    say(f"Report:  {own.outcome().artifacts / 'report.html'}")
    return own.outcome()


def write_report(run_ids: Sequence[str], options: RankingOptions, folder: Path) -> Ranking:
    """Write the report on these runs into a benchmark's `folder`, and print the verdict. Fails if none is ranked."""
    for earlier in ("tables", "figures"):
        shutil.rmtree(folder / earlier, ignore_errors=True)
    variants = folder / VARIANTS_FILE
    return _rank_runs(run_ids, variants.read_bytes() if variants.exists() else None, options, folder)


def _rank_runs(run_ids: Sequence[str], variants: bytes | None, options: RankingOptions, folder: Path) -> Ranking:
    given = json.loads(variants or "{}")
    records = [
        replace(
            run, params={key: run.params[key] for key in run.params.keys() - VARIANT_PARAMS} | given.get(run.id, {})
        )
        for run in results.read_runs(run_ids)
    ]
    trained = next((run for run in records if not run.problem and not run.imported), None)
    return _rank(records, results.read_imported(trained.id) if trained else [], options, folder)


def _rank(records: list[RunRecord], imported: list[RunRecord], options: RankingOptions, folder: Path) -> Ranking:
    weights = list(map(Weights.parse, options.weights))
    comparisons, left_out = compare(records, weights, options.alpha, options.selection, imported)
    if not comparisons and not left_out:
        raise PointrankError(
            "There are no training runs to rank. Make some with `pointrank benchmark` or `pointrank import`, or choose"
            " others with --experiment or --run."
        )
    verdicts = {one: verdict(one, seeds_command(one, options)) for one in comparisons}
    write_ranking(folder, verdicts, left_out)
    _print(verdicts, left_out)
    if not comparisons:
        raise PointrankError(f"No run can be ranked. {left_out[0].name}: {left_out[0].problem}")
    counts = {"runs/ranked": sum(len(one.records) for one in comparisons), "runs/left_out": len(left_out)}
    metrics = _metrics(comparisons[0]) | counts
    if chosen := choose(comparisons, by_tradeoff="weights" in options.model_fields_set):
        say(f"The winner, chosen on validation data alone, is {chosen[0]}.")
        return Ranking(chosen[0], chosen[1].id, metrics)
    return Ranking(None, None, metrics)


def _metrics(comparison: Comparison) -> dict[str, float]:
    columns = {"test_miou": comparison.means["imiou"] / 100, "mean_rank": comparison.mean_ranks}
    columns |= {"fr": comparison.tradeoff(weights)} if (weights := comparison.main_weights) else {}
    metrics = {
        f"{name}/{model}": float(value)
        for name, values in columns.items()
        for model, value in values.reindex(comparison.shown).dropna().items()
    }
    metrics |= {"verdict/p": comparison.p} if comparison.tested else {}
    return metrics | ({"friedman/p": test.p, "friedman/cd": test.cd} if (test := comparison.friedman) else {})


def _print(verdicts: dict[Comparison, Verdict], left_out: list[RunRecord]) -> None:
    for comparison, answer in verdicts.items():
        columns = ranking(comparison).columns
        say(f"\n{comparison.name}. {answer.headline}")
        rows = zip(*([cell.text for cell in column.cells[:MOST_SHOWN]] for column in columns), strict=True)
        show_table([column.title for column in columns], rows)
        say("\n".join(answer.sentences))
    for record in left_out[:MOST_REASONS_PRINTED]:
        say(f"Left out: {record.name}. {record.problem}")
    if len(left_out) > MOST_REASONS_PRINTED:
        say(f"{len(left_out)} runs were left out in all.")
