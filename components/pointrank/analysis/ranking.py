"""From runs to their comparisons, and to the model that validation chooses."""

from collections.abc import Sequence

from pointrank.analysis.comparison import Comparison
from pointrank.analysis.groups import ComparisonGroup, form_groups
from pointrank.analysis.records import RunRecord
from pointrank.analysis.run_metrics import Selection
from pointrank.analysis.tradeoff import Weights


def compare(
    records: Sequence[RunRecord],
    weights: Sequence[Weights],
    alpha: float,
    selection: Selection,
    citable: Sequence[RunRecord] = (),
) -> tuple[list[Comparison], list[RunRecord]]:
    """The comparisons, largest first, and the runs left out. Imported `citable` runs may stand beside the others."""
    groups, left_out = form_groups(records)
    comparisons = [Comparison(group, weights, alpha, selection) for group in groups]
    models = dict.fromkeys(model for group in groups for model in group.entries)
    numbers = {model: number for number, model in enumerate(models)}
    for comparison in comparisons:
        comparison.numbers = numbers
        if not comparison.imported:
            found = (Comparison(group, weights, alpha, selection) for group in _same_data(comparison, citable))
            comparison.cited = [one for one in found if len(one.folds) == len(comparison.folds) or one.folds == [""]]
    return comparisons, left_out


def choose(comparisons: Sequence[Comparison], by_tradeoff: bool) -> tuple[str, RunRecord] | None:
    """The best model and its best run, judged without any test score: by accuracy, or by Fᴿ in the first comparison."""
    views = [(one, view) for one in comparisons if (view := _on_validation(one)).most_accurate]
    if not views:
        return None
    if not (by_tradeoff and (model := views[0][1].best_tradeoff)):
        views.sort(key=lambda pair: -pair[1].means["imiou"].max())
        model = views[0][1].order[0]
    return model, views[0][0].representative(model)


def _on_validation(comparison: Comparison) -> Comparison:
    entries = {model: [run.on_validation() for run in runs] for model, runs in comparison.entries.items()}
    return Comparison(ComparisonGroup(comparison.name, entries), comparison.weights, comparison.alpha, "val")


def _same_data(comparison: Comparison, runs: Sequence[RunRecord]) -> list[ComparisonGroup]:
    name = comparison.records[0].param("data.name").casefold()
    folds = {"", *map(str.casefold, comparison.folds)}
    same = [run for run in runs if run.param("data.name").casefold() == name and run.fold.casefold() in folds]
    return form_groups(same)[0]
