"""What tuning cost each variant, what it chose, and what that gained."""

from collections.abc import Iterator

import pandas as pd

from pointrank.analysis.comparison import Comparison
from pointrank.analysis.records import under
from pointrank.reporting.page import Note, Part
from pointrank.reporting.ranking.shared import named
from pointrank.reporting.tables import Table


def parts(comparison: Comparison) -> Iterator[Part]:
    studies = {
        (model, run.fold): under("tune.", run.params)
        for model, runs in comparison.entries.items()
        for run in runs
        if run.param("tune.trials")
    }
    if not studies:
        return
    found = pd.DataFrame(studies.values(), columns=["trials", "epochs", "setting", "default", "best"])
    untuned, tuned = (100 * found[key].astype(float) for key in ("default", "best"))
    frame = pd.DataFrame(list(studies), columns=["Variant", "Fold"]).replace("", None)
    frame[["Trials", "Epochs"]] = found[["trials", "epochs"]].astype(float).astype("Int64")
    frame = frame.assign(Choice=found["setting"].fillna("").replace("", "as given"), Untuned=untuned, Tuned=tuned)
    frame["Gain"] = tuned - untuned
    caption = (
        "Each variant's tuning: its trials and the epochs that they took, the setting chosen, and validation mIoU (%)"
        " without and with it. The gain is measured on the data that made the choice, and so is optimistic."
    )
    yield Table("tuning", caption, frame.dropna(axis=1, how="all"), {"Gain": "+.2f"}, ".2f")
    if others := [model for model in comparison.entries if model not in set(frame["Variant"])]:
        yield Note(f"Not tuned, and so at a disadvantage: {named(*others)}.")
