"""`pointrank report`: rank the runs of an experiment, or those of one parent run."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pointrank import tracking
from pointrank.analysis.comparison import MOST_SHOWN, Comparison
from pointrank.analysis.groups import form_groups
from pointrank.analysis.records import RunRecord
from pointrank.analysis.tradeoff import Weights
from pointrank.config import RankingOptions, ReportOptions
from pointrank.console import say, show_table
from pointrank.errors import InputError
from pointrank.reporting.ranking.document import write_ranking
from pointrank.reporting.ranking.verdict import caveats, certainty, headline, ranking
from pointrank.tracking import results, schema, store

MOST_REASONS_PRINTED = 5


@dataclass(frozen=True)
class Ranking:
    """The outcome of the largest ranking. The winner's run is that of its seeds with the best validation score."""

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
        else:
            if parent:
                records = store.retry(lambda: results.read_runs(results.members(parent)))
            else:
                experiment_id = store.experiment_id(options.experiment) if options.experiment else own.experiment_id
                records = store.retry(lambda: results.read_experiment(experiment_id))
            if not records:
                raise InputError(
                    f"{f'Run {options.run}' if parent else 'The experiment'} has no training runs to rank. Make some"
                    " with `pointrank benchmark` or `pointrank import`, or choose others with --experiment or --run."
                )
            own.log_summary(_rank(records, options, own.artifacts).metrics)
    say(f"Report:  {own.outcome().artifacts / 'report.html'}")
    return own.outcome()


def write_report(run_ids: Sequence[str], options: RankingOptions, folder: Path) -> Ranking:
    """Write the report on these runs into `folder`, and print the short ranking."""
    return _rank(results.read_runs(run_ids), options, folder)


def _rank(records: list[RunRecord], options: RankingOptions, folder: Path) -> Ranking:
    contests, left_out = form_groups(records)
    weights = list(map(Weights.parse, options.weights))
    comparisons = [Comparison(contest, weights, options.alpha, options.selection) for contest in contests]
    write_ranking(folder, "Which model should I use?", comparisons, left_out)
    _print(comparisons, left_out)
    metrics = {"runs/ranked": len(records) - len(left_out), "runs/left_out": len(left_out)}
    if not comparisons or not comparisons[0].basis:
        return Ranking(None, dict(metrics))
    main = comparisons[0]
    return Ranking(main.representative(main.order[0]).id, metrics | _metrics(main))


def _metrics(comparison: Comparison) -> dict[str, float]:
    columns = {"test_miou": comparison.means["imiou"] / 100, "mean_rank": comparison.mean_ranks}
    columns |= {"fr": comparison.standing} if comparison.basis == "fr" else {}
    metrics = {
        f"{name}/{model}": float(value)
        for name, values in columns.items()
        for model, value in values.reindex(comparison.shown).dropna().items()
    }
    return metrics | ({"friedman/p": test.deciding_p, "friedman/cd": test.cd} if (test := comparison.test) else {})


def _print(comparisons: list[Comparison], left_out: list[RunRecord]) -> None:
    for comparison in comparisons:
        columns = ranking(comparison).columns
        say(f"\n{comparison.name}: {headline(comparison)}")
        rows = zip(*([cell.text for cell in column.cells[:MOST_SHOWN]] for column in columns), strict=True)
        show_table([column.title for column in columns], rows)
        say(" ".join([*certainty(comparison), *caveats(comparison)]))
    for record in left_out[:MOST_REASONS_PRINTED]:
        say(f"Left out: {record.name}. {record.problem}")
    if len(left_out) > MOST_REASONS_PRINTED:
        say(f"The report lists all {len(left_out)} runs that were left out.")
