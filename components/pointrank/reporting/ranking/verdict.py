"""The two answers at the top of the page, the most accurate and the best trade-off, and how sure they are."""

from collections.abc import Iterator

import pandas as pd

from pointrank.analysis.comparison import COST_TERMS, COST_TIE, Comparison
from pointrank.analysis.ranks import DECIMALS
from pointrank.reporting.page import Verdict
from pointrank.reporting.ranking.shared import (
    FR,
    MOST_NAMED,
    averaged,
    by_model,
    capital,
    confidence,
    fr_name,
    interval,
    listing,
    memory_name,
    named,
    p_value,
    score_name,
    time_unit,
)
from pointrank.reporting.tables import Table

SMALL_GAP = 0.05
MOST_PAIRS_OPEN = 15


def verdict(comparison: Comparison, seeds_command: str = "") -> Verdict:
    """`seeds_command` is given where the runs are too few for a test."""
    paragraphs = (
        _accuracy(comparison),
        _certainty(comparison, seeds_command),
        _tradeoff(comparison),
        _caveats(comparison),
    )
    return Verdict(_headline(comparison), list(filter(None, map(" ".join, paragraphs))))


def name_of_test(comparison: Comparison) -> str:
    return f"Tukey HSD over {comparison.unit}" if comparison.tested else "none"


def ranking(comparison: Comparison) -> Table:
    """The models by accuracy, with the figures behind both answers."""
    means, (unit, size) = comparison.means, time_unit(comparison.means["time_s"].min())
    time, memory = f"Time ({unit})", f"{capital(memory_name(comparison))} (%)"
    high = {f"{score_name(comparison, score)} (%)": means[score] for score in comparison.scores}
    formats = {time: ".1f", memory: ".2f"}
    if weights := comparison.main_weights:
        title = f"{fr_name(comparison, comparison.main_score)} ({weights.label})"
        high[title], formats[title] = comparison.tradeoff(weights), ".3f"
    low = {"Curve rank": comparison.mean_ranks} if len(means) > 1 else {}
    if comparison.same_hardware:
        low |= {time: means["time_s"] / size, memory: means["memory_pct"]}
    tied = [{"time": time, "memory": memory}[term] for term in comparison.tied]
    caption = (
        f"The models by {'final test score' if comparison.most_accurate else 'curve rank'}. Curve rank is the mean rank"
        f" by μ, which averages all epochs. Bold is the best of a column.{averaged(comparison)}"
    )
    frame = pd.DataFrame(high | low, comparison.order)
    return by_model("ranking", caption, frame, list(high), [*low.keys() - tied], formats=formats, number=".2f")


def pairs_table(comparison: Comparison) -> Table:
    pairs = comparison.pairs[comparison.pairs["model_b"].isin(comparison.shown)]
    frame = pairs[["model_a", "model_b", "difference"]].set_axis(["Model", "Ahead of", "By (points)"], axis=1)
    frame[f"{confidence(comparison)} interval"] = list(map(interval, pairs["low"], pairs["high"]))
    frame["p"] = pairs["p"]
    caption = (
        f"Differences in test {score_name(comparison, 'imiou')}, with intervals and p that hold for all pairs at once"
        f" ({name_of_test(comparison)}). Bold is below α = {comparison.alpha:g}."
    )
    bold = (pairs[["p"] * frame.shape[1]] < comparison.alpha).to_numpy()
    folded = len(pairs) > MOST_PAIRS_OPEN
    return Table("pairs", caption, frame, {"p": p_value}, ".2f", bold, comparison.pairs, folded)


def why_no_fr(comparison: Comparison) -> str:
    return listing(list(dict.fromkeys(comparison.lacking.values()))) or "there is only one model"


def _leaders(values: pd.Series) -> str:
    names = list(values.index[values.round(DECIMALS) == values.round(DECIMALS).max()])
    return named(*names) + " (a tie)" * (len(names) > 1)


def _headline(comparison: Comparison) -> str:
    best, *others = comparison.order
    if not others:
        return f"{best} is the only model here, so nothing is ranked."
    answers = []
    if comparison.most_accurate:
        leaders = _leaders(comparison.means["imiou"][comparison.order])
        clear = (comparison.pairs.loc[comparison.pairs["model_a"] == best, "p"] < comparison.alpha).all()
        if best not in comparison.tested:
            answers.append(f"Most accurate in these runs: {leaders}.")
        else:
            answers.append(f"Most accurate: {leaders}{'' if clear else ' (not shown to beat every other)'}.")
    if weights := comparison.main_weights:
        answers.append(f"Best trade-off: {_leaders(comparison.tradeoff(weights))}.")
    return " ".join(answers) or "These models have no overall score in common, so none is called the most accurate."


def _accuracy(comparison: Comparison) -> Iterator[str]:
    for score in comparison.scores if len(comparison.order) > 1 else ():
        values = comparison.means[score][comparison.order].sort_values(ascending=False, kind="stable")
        (first, high), (second, low) = values.head(2).items()
        name = score_name(comparison, score)
        yield f"Test {name} is {high:.2f}% for {named(first)}, and next {low:.2f}% for {named(second)}."


def _certainty(comparison: Comparison, seeds_command: str) -> Iterator[str]:
    if len(comparison.order) == 1 or not comparison.most_accurate:
        return
    if comparison.tested:
        yield from _test_result(comparison)
    if single := [model for model in comparison.order if len(comparison.entries[model]) == 1]:
        who = "Each model" if single == comparison.order else "Each of " * (len(single) > 1) + named(*single)
        so = "it is in no test" if comparison.tested else "there is no test, and nothing is claimed about the networks"
        yield f"{who} has one run, so {so}."
        yield f"To add seeds: {seeds_command}" if seeds_command else "A test needs several seeds or folds of each."


def _test_result(comparison: Comparison) -> Iterator[str]:
    pairs = comparison.pairs.dropna()
    differing = pairs[pairs["p"] < comparison.alpha]
    counts = comparison.seeds[comparison.tested] if comparison.unit == "seeds" else pd.Series(len(comparison.folds))
    units = " to ".join(map(str, dict.fromkeys([counts.min(), counts.max()])))
    p = f"p = {p_value(comparison.p)}".replace("= <", "< ")
    if len(pairs) > 1:
        found, p = f"a significant difference in {len(differing) or 'none'} of {len(pairs)} pairs", f"smallest {p}"
    else:
        found = f"{'no' if differing.empty else 'a'} significant difference"
    yield (
        f"Tukey's HSD test on the test {score_name(comparison, 'imiou')} of {units} {comparison.unit} a model finds"
        f" {found} at α = {comparison.alpha:g} ({p})."
    )
    beaten = differing.groupby("model_a", sort=False)["model_b"].agg(list)
    for model, others in beaten.head(MOST_NAMED).items():
        yield f"{named(model)} is more accurate than {named(*others)}."
    if len(beaten) > MOST_NAMED:
        yield "pairs.csv has the rest."
    best = comparison.order[0]
    if alike := list(pairs.loc[(pairs["model_a"] == best) & (pairs["p"] >= comparison.alpha), "model_b"]):
        yield f"{named(best)} cannot be told apart from {named(*alike, last='or')}."


def _tradeoff(comparison: Comparison) -> Iterator[str]:
    if not (weights := comparison.main_weights):
        if len(comparison.order) > 1:
            yield f"Accuracy is not weighed against cost, because {why_no_fr(comparison)}."
        return
    (best, high), (second, low) = comparison.tradeoff(weights).head(2).items()
    yield (
        f"{FR} weighs these runs' accuracy against their time, memory and curve rank. At {weights.label},"
        f" {named(best)} scores {high:.3f} and {named(second)} {low:.3f}."
    )
    for other in comparison.usable_weights:
        if (values := comparison.tradeoff(other)).iloc[0] > values[best]:
            yield f"At {other.label}, {named(values.index[0])} comes first."
    times, memory = comparison.means["time_s"], comparison.means["memory_pct"]
    if "time" not in comparison.lacking:
        unit, size = time_unit(times.min())
        text = f"A run of {named(best)} takes {times[best] / size:.1f} {unit}"
        if "time" in comparison.tied:
            yield f"{text}."
        elif times[best] > times.min():
            yield f"{text}, against {times.min() / size:.1f} {unit} for the fastest, {named(times.idxmin())}."
        else:
            yield f"{text}, and no model is faster."
    if "memory" not in comparison.lacking:
        subject = named(best) if "time" in comparison.lacking else "It"
        yield f"{subject} uses {memory[best]:.2f}% of the {memory_name(comparison)} on average."
    if comparison.tied and not comparison.imported:
        yield f"The models lie within {COST_TIE:.0%} of each other in {listing(comparison.tied)}, which is a tie."


def _caveats(comparison: Comparison) -> Iterator[str]:
    if comparison.selection == "test":
        yield "These scores are optimistic: each run's epoch was chosen on the test data."
    as_imported = [run for run in comparison.records if comparison.selection == "val" or not run.history]
    for rule in dict.fromkeys(rule for run in as_imported if (rule := run.param("import.selection"))):
        yield f"Imported scores are {rule}."
    for term, column in COST_TERMS.items() if comparison.imported else ():
        costs = comparison.means[column]
        if getattr(comparison.main_weights, term, 0) and costs.min() < costs.max() < (1 + SMALL_GAP) * costs.min():
            yield f"The models are within {SMALL_GAP:.0%} of each other in {term}, yet {FR} counts that gap in full."
