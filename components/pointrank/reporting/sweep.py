"""A sweep's report: the best setting, the sampling paper's tables, and how the search went."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from pointrank.analysis.generalisation import WHOLE, generalisation
from pointrank.reporting import sweep_figures as figures
from pointrank.reporting.page import Note, Part, Plot, Section, Verdict, write_page
from pointrank.reporting.sweep_record import FILE_NAME, SCORE_TITLES, SweepRecord, TrialRecord, describe, spell
from pointrank.reporting.tables import Table, percent, write_csv

MAX_SETTINGS_SHOWN = 24
FEW_TRIALS = 10
SPREAD, PERCENT = "Overall (STD)", "Percent of naive"


def write_sweep_report(sweep: SweepRecord, folder: Path) -> None:
    """Write sweep.json, trials.csv, and report.html with its tables and figures."""
    parts: list[Part] = [Verdict("No trial is complete", ["The table of trials gives the reasons."])]
    if sweep.ranked:
        parts = [
            _verdict(sweep),
            Section("Generalisation", list(_generalisation(sweep))),
            Section("The search", list(_search(sweep))),
        ]
    parts.append(Section("Trials", [_trials(sweep)]))
    write_page(folder, f"Sweep {sweep.study}", f"Space {sweep.space}, on {sweep.data}", parts)
    write_csv(sweep.frame(), folder / "trials.csv")
    (folder / FILE_NAME).write_text(sweep.model_dump_json(indent=1), encoding="utf-8")


def _verdict(sweep: SweepRecord) -> Verdict:
    best = sweep.ranked[0]
    if sweep.holdout:
        basis = f"Trials are compared by validation mIoU on {sweep.holdout}, which is held out of training whole."
    else:
        basis = f"Trials are compared by validation mIoU, averaged over {', '.join(sweep.validation)}."
    if best.seeds > 1:
        basis += f" Seeds are averaged: the best setting has {best.seeds}, of which trial {best.number} scored highest."
    numbers = [(title, percent(best.metrics[key])) for key, title in SCORE_TITLES.items() if key in best.metrics]
    numbers.append(("Complete / pruned / failed", " / ".join(map(str, sweep.counts().values()))))
    numbers.append(("Epochs trained", str(sweep.epochs)))
    return Verdict(
        f"Best: trial {best.number}, {describe(best.setting)}".removesuffix(", "),
        [f"{basis} Test scores never steer the search.", f"To train it again: {sweep.command}"],
        numbers,
    )


def _generalisation(sweep: SweepRecord) -> Iterator[Part]:
    settings = sorted(sweep.ranked, key=lambda trial: trial.number)
    labels = _labels(settings)
    scores = pd.DataFrame(
        [(labels[trial.number], *row) for trial in settings for row in _test_scores(sweep, trial)],
        columns=["setting", "dataset", "subset", "sensor", "miou"],
    )
    if scores.empty:
        yield Note("The data has no labelled test split, so there are no tables of test scores.")
        return
    seen = [name for name, test in sweep.tests.items() if test.seen]
    naive = next((labels[trial.number] for trial in sweep.ranked if trial.reference), None)
    tables = generalisation(scores, seen=seen, naive=naive)

    leading = {labels[trial.number] for trial in sweep.ranked[:MAX_SETTINGS_SHOWN]} | {naive}
    runs = "the mean over its complete seeds" if any(trial.seeds > 1 for trial in settings) else "a single run"
    yield (
        "Test mIoU (%) of each setting, over every labelled point. The highest of a row is bold, but choose by "
        f"validation: the best of many test scores is optimistic. Each is {runs}."
    )
    if len(sweep.ranked) > MAX_SETTINGS_SHOWN:
        yield Note(f"The {MAX_SETTINGS_SHOWN} best settings by validation are shown. The CSV files hold all.")
    subject = f"{sweep.data}: test mIoU (%)"
    yield _by_setting("datasets", f"{subject} of each dataset and subset.", "Dataset", tables.datasets, leading)
    yield _by_setting("overall", f"{subject}, as means over the datasets.", "Aggregate", tables.aggregates, leading)
    if tables.left_out:
        yield Note(f"Left out of the means, since training has seen them: {', '.join(tables.left_out)}.")
    elif set(scores["dataset"]) <= set(seen):
        yield Note("Every test dataset also gives training data, so these scores do not measure transfer.")
    if naive is None:
        yield Note("There is no percent of naive, since no reference run is complete. The built-in grids include one.")
    caption = f"{subject}, each row over all settings{' but the naive one' if naive else ''}."
    meta = tables.meta.rename_axis("Row")
    yield Table("meta", caption, _in_percent(meta).reset_index(), number=".2f", data=meta.reset_index())


def _test_scores(sweep: SweepRecord, trial: TrialRecord) -> Iterator[tuple[str, str, str | None, float]]:
    for dataset, test in sweep.tests.items():
        for subset, sensor in {WHOLE: test.sensor, **test.subsets}.items():
            key = f"test/{dataset}/miou" if subset == WHOLE else f"test/{dataset}/subset/{subset}/miou"
            if key in trial.metrics:
                yield dataset, subset, sensor, trial.metrics[key]


def _labels(trials: list[TrialRecord]) -> dict[int, str]:
    """A column title for each trial, from the options that differ between trials."""
    settings = [trial.setting for trial in trials if not trial.reference]
    varied = {name for setting in settings for name in setting if len({other.get(name) for other in settings}) > 1}
    labels = {}
    for trial in trials:
        own = {name: value for name, value in trial.setting.items() if name in varied}
        labels[trial.number] = f"#{trial.number} {'naive' if trial.reference else describe(own)}".strip()
    return labels


def _by_setting(name: str, caption: str, title: str, values: pd.DataFrame, shown: set[str | None]) -> Table:
    part = values.loc[:, values.columns.isin(shown)]
    highest = part.eq(part.max(axis=1), axis=0) & (part.shape[1] > 1)
    highest.loc[highest.index == SPREAD] = False
    highest.insert(0, title, False)
    frame, data = (table.rename_axis(index=title, columns=None).reset_index() for table in (_in_percent(part), values))
    return Table(name, caption, frame, number=".2f", bold=highest.to_numpy(), data=data)


def _in_percent(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.mul([1 if name == PERCENT else 100 for name in rows.index], axis=0)


def _search(sweep: SweepRecord) -> Iterator[Part]:
    stopped = [trial for trial in sweep.trials if not trial.metrics]
    placed = [trial for trial in (*sweep.ranked, *stopped) if trial.radius and trial.density]
    if any(trial.metrics for trial in placed) and len({(trial.radius, trial.density) for trial in placed}) > 1:
        yield Plot("radius-density", "Radius and density of each trial, by its number", figures.sampling_map(placed))
    caption = "Search history. Stopped trials have no score, and are marked on the axis. The thick curve is the best's"
    yield Plot("history", caption, figures.history(sweep))
    if len(sweep.objectives) > 1:
        caption = f"The Pareto front of {', '.join(sweep.objectives)}: trials {', '.join(map(str, sweep.front))}"
        yield Plot("pareto", caption, figures.pareto(sweep))
    if sweep.importances:
        complete = sweep.counts()["COMPLETE"]
        caption = f"Parameter importances for validation mIoU (fANOVA, from {complete} complete trials)"
        yield Plot("importances", caption, figures.importances(sweep.importances))
        if complete < FEW_TRIALS:
            yield Note("With so few complete trials, the importances are only a rough guide.")
    else:
        yield Note("Parameter importances need two complete trials that differ.")


def _trials(sweep: SweepRecord) -> Table:
    frame = sweep.frame()
    shown = frame.drop(columns=["run_id", "epochs_total"]).dropna(axis=1, how="all")
    formats = {name: spell for trial in sweep.trials for name in trial.setting}
    return Table(
        "trials",
        f"{sweep.data}: every trial. Scores are in percent; value is the validation mIoU at full resolution.",
        shown,
        formats={"value": percent, "test/miou": percent, "time/total_s": ".1f", "memory/peak_mb": ".0f", **formats},
        data=frame,
    )
