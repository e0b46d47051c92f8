"""What was compared, and what was left out."""

from collections.abc import Iterator, Sequence

import pandas as pd

from pointrank.analysis.comparison import Comparison
from pointrank.analysis.groups import budget, distinct, settings
from pointrank.analysis.records import RunRecord
from pointrank.reporting.page import Note, Part
from pointrank.reporting.ranking.accuracy import selection_rule
from pointrank.reporting.ranking.shared import by_model, score_name
from pointrank.reporting.tables import Table

FACTS = {
    "Data": "data.name",
    "Data digest": "data.digest",
    "Split digest": "data.split",
    "Test points digest": "data.test",
    "Folds": "data.fold",
    "Epochs": "train.epochs",
    "Steps in an epoch": "train.steps",
    "Seeds": "train.seed",
    "Hardware": "hardware.name",
    "Kernels": "hardware.kernels",
    "Memory source": "hardware.memory_source",
    "Code version": "code.version",
    "Imported from": "import.source",
}
ALWAYS_STATED = ("Epochs", "Hardware", "Code version")


def parts(comparison: Comparison) -> Iterator[Part]:
    facts = {title: ", ".join(distinct(comparison.records, key)) for title, key in FACTS.items()}
    facts = {title: text or "not stated" for title, text in facts.items() if text or title in ALWAYS_STATED}
    if budgets := sorted(set(map(budget, comparison.records)) - {0}):
        facts["Points trained on"] = " to ".join(f"{points:,}" for points in dict.fromkeys([budgets[0], budgets[-1]]))
    own = pd.DataFrame(
        [{key: " / ".join(distinct(runs, key)) for key in settings(runs[0])} for runs in comparison.entries.values()],
        list(comparison.entries),
    )
    if not distinct(comparison.records, "variant.name"):  # the rows' names say it already
        own = own.drop(columns="model.name", errors="ignore")
    varies = own.nunique(dropna=False) > 1
    facts["Selection rule"] = f"Test scores {selection_rule(comparison)}."
    if shared := [f"{key} {value}" for key, value in own.iloc[0][~varies].items()]:
        facts["Shared settings"] = ", ".join(shared)
    yield Table("protocol", "What these runs share.", pd.DataFrame(facts.items(), columns=["Item", "Value"]))
    if varies.any():
        yield by_model("settings", "Settings in which the models differ.", own.loc[:, varies])
    if len(distinct(comparison.records, "data.digest")) > 1:
        yield Note("These runs were scored on the same test points, but their training or validation data differs.")
    if len(distinct(comparison.records, "code.version")) > 1:
        yield Note("These runs were made by different versions of the code.")
    if facts["Hardware"] == "not stated" and "time" not in comparison.lacking:
        yield Note("The source does not state its hardware. Time and memory are compared as if it was the same.")
    runs = comparison.runs.index.to_frame(index=False).rename(columns=str.capitalize)
    runs = runs.assign(Seed=[run.param("train.seed") for run in comparison.records]).replace("", None)
    runs[f"Test {score_name(comparison, 'imiou')} (%)"] = comparison.runs["imiou"].to_numpy()
    runs["Run id"] = [run.id for run in comparison.records]
    yield Table("runs", "The runs that were ranked.", runs.dropna(axis=1, how="all"), number=".2f", folded=True)


def left_out(runs: Sequence[RunRecord]) -> Part:
    if not runs:
        return "No run was left out."
    frame = pd.DataFrame([(run.name, run.id, run.problem) for run in runs], columns=["Run", "Run id", "Reason"])
    return Table("left-out", "These runs are in no table or test.", frame)
