"""What was compared, and what was left out."""

from collections.abc import Iterator, Sequence

import pandas as pd

from pointrank.analysis.comparison import Comparison
from pointrank.analysis.groups import distinct, settings
from pointrank.analysis.records import RunRecord
from pointrank.reporting.page import Note, Part
from pointrank.reporting.ranking.accuracy import selection_rule
from pointrank.reporting.ranking.shared import by_model, score_name
from pointrank.reporting.tables import Table

FACTS = {
    "Data": "data.name",
    "Data digest": "data.digest",
    "Split digest": "data.split",
    "Folds": "data.fold",
    "Epochs": "train.epochs",
    "Steps in an epoch": "train.steps",
    "Seeds": "train.seed",
    "Hardware": "hardware.name",
    "Code version": "code.version",
    "Imported from": "import.source",
}
ALWAYS_STATED = ("Epochs", "Hardware", "Code version")


def parts(comparison: Comparison) -> Iterator[Part]:
    facts = {title: ", ".join(distinct(comparison.records, key)) for title, key in FACTS.items()}
    facts = {title: text or "not stated" for title, text in facts.items() if text or title in ALWAYS_STATED}
    own = pd.DataFrame([dict(settings(comparison.entries[model][0])) for model in comparison.order], comparison.order)
    own = own.drop(columns="model.name", errors="ignore")
    varies = own.nunique(dropna=False) > 1
    facts["Selection rule"] = f"Test scores {selection_rule(comparison)}."
    if shared := [f"{key} {value}" for key, value in own.iloc[0][~varies].items()]:
        facts["Shared settings"] = ", ".join(shared)
    yield Table("protocol", "What these runs share.", pd.DataFrame(facts.items(), columns=["Item", "Value"]))
    if varies.any():
        yield by_model("settings", "Settings in which the models differ, besides the network.", own.loc[:, varies])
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
