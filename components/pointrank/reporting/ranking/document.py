"""The whole report: the page, and the three CSV files whose columns are fixed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from pointrank.analysis.comparison import Comparison
from pointrank.analysis.records import RunRecord
from pointrank.reporting.page import Note, Part, Section, Verdict, write_page
from pointrank.reporting.ranking import accuracy, design, efficiency, probes, provenance, robustness, tradeoff
from pointrank.reporting.ranking.shared import FR
from pointrank.reporting.ranking.verdict import ranking, verdict
from pointrank.reporting.tables import write_csv

MOST_ILLUSTRATED = 4  # sections with every figure; the others have the critical-difference diagram


def write_ranking(folder: Path, title: str, comparisons: Sequence[Comparison], left_out: Sequence[RunRecord]) -> Path:
    """Write everything into `folder`, and return the page's path."""
    parts: list[Part] = []
    if not comparisons:
        parts.append(Verdict("No run can be ranked.", ["The table below gives the reason for each."]))
    elif len(comparisons) == 1:
        parts += [verdict(comparisons[0]), ranking(comparisons[0])]
    else:
        parts.append("These runs differ in data, split, folds or budget, so each group has a ranking of its own.")
        parts += [Section(f"Verdict: {one.name}", [verdict(one), ranking(one)], one.name) for one in comparisons]
    if comparisons and left_out:
        parts.append(Note(f"Runs left out: {len(left_out)}. The last section gives the reasons."))
    for index, comparison in enumerate(comparisons):
        evidence = list(_evidence(comparison, plots=index < MOST_ILLUSTRATED))
        parts += (
            evidence if len(comparisons) == 1 else [Section(f"Evidence: {comparison.name}", evidence, comparison.name)]
        )
    parts.append(Section("Runs left out", [provenance.left_out(left_out)]))
    page = write_page(folder, title, _subtitle(comparisons), parts)
    for name, (columns, rows) in _FIXED.items():
        table = [(comparison.name, *row) for comparison in comparisons for row in rows(comparison)]
        write_csv(pd.DataFrame(table, columns=["benchmark", *columns], dtype=object), folder / name)
    return page


def _subtitle(comparisons: Sequence[Comparison]) -> str:
    counts = {
        "model": len({model for comparison in comparisons for model in comparison.order}),
        "run": sum(len(comparison.runs) for comparison in comparisons),
    }
    text = ", ".join(f"{count:,} {noun}{'s' * (count != 1)}" for noun, count in counts.items())
    return f"{text}, on {comparisons[0].name}" if len(comparisons) == 1 else f"{text}, in {len(comparisons)} rankings"


def _evidence(comparison: Comparison, plots: bool) -> Iterator[Part]:
    if not plots:
        yield Note(f"Only the {MOST_ILLUSTRATED} largest rankings of a report have every figure.")
    sections = {
        "Accuracy": accuracy.parts(comparison, plots),
        "Efficiency": efficiency.parts(comparison, plots),
        "Robustness and significance": robustness.parts(comparison),
        f"The trade-off, {FR}": tradeoff.parts(comparison, plots),
        "Design and places": design.parts(comparison),
        "Probes": probes.parts(comparison, plots),
        "What was compared": provenance.parts(comparison),
    }
    for title, section in sections.items():
        if parts := list(section):
            yield Section(title, parts)


def _ranks(comparison: Comparison) -> Iterator[tuple]:
    yield from comparison.mean_ranks.items()


def _friedman(comparison: Comparison) -> Iterator[tuple]:
    if test := comparison.test:
        yield len(test.mean_ranks), test.blocks, test.chi2, test.f, test.p, test.cd


def _fr(comparison: Comparison) -> Iterator[tuple]:
    uses = Counter(weights.accuracy for weights in comparison.usable_weights)
    for weights in comparison.usable_weights:
        # Two sets of weights may agree on accuracy. Then one that is not a plain w is spelt out.
        spelt = weights.label if uses[weights.accuracy] > 1 and ":" in weights.label else weights.accuracy
        for score in comparison.merits:
            for fold, values in comparison.fr(score, weights).items():
                yield from ((fold, spelt, score, model, values[model]) for model in comparison.order)


_FIXED = {
    "ranks.csv": (["model", "mean_rank"], _ranks),
    "friedman.csv": (["models", "blocks", "chi2", "f", "p", "cd"], _friedman),
    "fr.csv": (["fold", "accuracy_weight", "score", "model", "value"], _fr),
}
