"""The answer at the top of the page: which model to use, how sure that is, and what it costs."""

from collections.abc import Iterator

import pandas as pd

from pointrank.analysis.comparison import Comparison
from pointrank.reporting.page import Verdict
from pointrank.reporting.ranking.shared import (
    FR,
    averaged,
    by_model,
    capital,
    duration,
    fr_name,
    listing,
    memory_name,
    p_value,
    score_name,
    time_unit,
)
from pointrank.reporting.tables import Table

SMALL_GAP = 0.05


def verdict(comparison: Comparison) -> Verdict:
    paragraphs = (" ".join(sentences(comparison)) for sentences in (_lead, certainty, _cost, caveats))
    figures = [(column.title, column.cells[0].text) for column in ranking(comparison).columns[1:]]
    return Verdict(headline(comparison), list(filter(None, paragraphs)), figures)


def ranking(comparison: Comparison) -> Table:
    """The models in their order, with the figures that decide it."""
    means, (unit, size) = comparison.means, time_unit(comparison.means["time_s"].max())
    time, memory = f"Time ({unit})", f"{capital(memory_name(comparison))} (%)"
    high = {f"{score_name(comparison, score)} (%)": means[score] for score in comparison.scores}
    formats = {time: ".1f", memory: ".1f"}
    if weights := comparison.main_weights:
        title = f"{fr_name(comparison, comparison.main_score)} ({weights.label})"
        high, formats[title] = {title: comparison.standing} | high, ".3f"
    low = {"Mean rank": comparison.mean_ranks} if len(means) > 1 else {}
    if comparison.same_hardware:
        low |= {time: means["time_s"] / size, memory: means["memory_pct"]}
    frame = pd.DataFrame(high | low, comparison.order)
    caption = f"The ranking, best first. Bold is the best of a column.{averaged(comparison)}"
    return by_model("ranking", caption, frame, list(high), list(low), formats=formats, number=".2f")


def _leaders(values: pd.Series) -> list[str]:
    return list(values.index[values == values.iloc[0]])


def headline(comparison: Comparison) -> str:
    if len(comparison.order) == 1:
        return f"{comparison.order[0]} is the only model here, so nothing is ranked."
    if not comparison.basis:
        return "These models have no score in common, so they are not ranked."
    leaders, test = _leaders(comparison.standing), comparison.test
    if weights := comparison.main_weights:
        basis = f"when accuracy counts for {100 * weights.accuracy:g}%"
    else:
        basis = "by mean rank" if comparison.basis == "rank" else f"by {score_name(comparison, comparison.basis)}"
    if len(leaders) > 1:
        return f"{listing(leaders)} tie for first place {basis}."
    if test is None or not test.decidable:
        return f"{leaders[0]} comes first {basis}, but there are too few blocks to test any difference."
    if not test.significant:
        return f"{leaders[0]} comes first {basis}, but the models cannot be told apart in accuracy."
    return f"{leaders[0]} is the best choice {basis}."


def _lead(comparison: Comparison) -> Iterator[str]:
    best, *others = comparison.order
    if not others or not comparison.basis:
        return
    if weights := comparison.main_weights:
        yield (
            f"{FR} weighs accuracy against time, memory and robustness. At {weights.label}, {best} scores"
            f" {comparison.standing[best]:.3f} and {others[0]} {comparison.standing[others[0]]:.3f}."
        )
        for other in comparison.usable_weights:
            values = comparison.fr(comparison.main_score, other).mean(axis=1)
            if values.max() > values[best] + 1e-9:
                yield f"At {other.label}, {values.idxmax()} comes first."
    else:
        yield f"Accuracy is not weighed against cost, because {why_no_fr(comparison)}."
    unbeaten = []
    for score in comparison.scores:
        values, name = comparison.means[score], score_name(comparison, score)
        if values.max() > values[best]:
            yield f"{values.idxmax()} has the highest {name}: {values.max():.2f}% against {values[best]:.2f}%."
        else:
            unbeaten.append(name)
    if unbeaten:
        yield f"No model has a higher {listing(unbeaten, 'or')} than {best}."


def why_no_fr(comparison: Comparison) -> str:
    return listing(list(dict.fromkeys(comparison.lacking.values()))) or "there is only one model"


def certainty(comparison: Comparison) -> Iterator[str]:
    test, best, blocks = comparison.test, comparison.order[0], len(comparison.ranks)
    if len(comparison.order) == 1:
        return
    if test is None or not test.decidable:
        yield (
            f"With {len(comparison.order)} models and {blocks} block{'s' * (blocks != 1)}, no outcome could be"
            f" significant at α = {comparison.alpha:g}, so this report makes no claim that one model is better."
            " More test datasets or folds would allow a test."
        )
        return
    p = p_value(test.deciding_p)
    result = f"p {p.replace('<', '< ')}" if p.startswith("<") else f"p = {p}"
    over = f"Ranked by accuracy on {blocks} {comparison.block_kind}"
    if not test.significant:
        yield f"{over}, the models do not differ significantly ({result}, α = {comparison.alpha:g})."
        yield f"So {best} cannot be told apart from {listing(comparison.order[1:], 'or')}."
        return
    yield f"{over}, the models differ significantly ({result})."
    alike, ranks = test.alike(best), test.mean_ranks
    apart = ranks.drop(alike)
    if others := [model for model in alike if model != best]:
        yield f"{best} cannot be told apart from {listing(others, 'or')}."
    for word, models in (("better", apart[apart > ranks[best]]), ("worse", apart[apart < ranks[best]])):
        if len(models):
            yield f"{'It' if others else best} ranks significantly {word} than {listing(list(models.index))}."


def _cost(comparison: Comparison) -> Iterator[str]:
    best, times, memory = comparison.order[0], comparison.means["time_s"], comparison.means["memory_pct"]
    if "time" not in comparison.lacking:
        text = f"A run of {best} takes {duration(times[best])}"
        if times[best] > times.min() > 0:
            yield f"{text}, against {duration(times.min())} for the fastest, {times.idxmin()}."
        else:
            yield f"{text}{', and no model is faster' * (len(times) > 1)}."
    if "memory" not in comparison.lacking:
        subject = best if "time" in comparison.lacking else "It"
        yield f"{subject} uses {memory[best]:.1f}% of the {memory_name(comparison)} on average."


def caveats(comparison: Comparison) -> Iterator[str]:
    if comparison.selection == "test":
        yield "These scores are optimistic: each run's epoch was chosen on the test data."
    yield from (f"Imported scores are {rule}." for rule in imported_rules(comparison))
    for term, column in (("time", "time_s"), ("memory", "memory_pct")):
        costs = comparison.means[column]
        if getattr(comparison.main_weights, term, 0) and costs.min() < costs.max() < (1 + SMALL_GAP) * costs.min():
            yield f"The models are within {SMALL_GAP:.0%} of each other in {term}, yet {FR} counts that gap in full."
    if comparison.seeds.max() < 2:
        yield "Each model has one seed, so the variation between runs is unknown."


def imported_rules(comparison: Comparison) -> list[str]:
    """How the epoch of imported runs was chosen, where this report's own rule did not choose it."""
    runs = [run for run in comparison.records if comparison.selection == "val" or not run.history]
    return list(dict.fromkeys(rule for run in runs if (rule := run.param("import.selection"))))
