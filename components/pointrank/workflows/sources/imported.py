"""What all imported runs have in common."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from pointrank.analysis.records import RunRecord
from pointrank.files import fingerprint


def imported_run(
    source: Path, params: Mapping[str, object], summary: Mapping[str, float], history: pd.DataFrame | None = None
) -> RunRecord:
    """`params` name at least the model and the data. Those that are empty are dropped."""
    given = {"data.digest": fingerprint(str(params["data.name"]).casefold()), "import.source": source.name, **params}
    kept = {key: str(value) for key, value in given.items() if value not in ("", None)}
    name = " ".join(filter(None, map(kept.get, ("model.name", "data.name", "data.fold"))))
    columns = {} if history is None else {key: history[key].to_numpy(float) for key in history}
    return RunRecord(name + (f" s{kept['train.seed']}" if "train.seed" in kept else ""), kept, summary, columns)


def run_from_history(
    source: Path, params: Mapping[str, object], scores: Mapping[str, Mapping[int, float]]
) -> RunRecord:
    """From fractions by metric key and epoch. The final scores are those of the best validation epoch, or the last."""
    history = pd.DataFrame(scores).sort_index()
    blocks = history.filter(regex="^test/block/")
    history["test/miou"] = blocks.mean(axis=1, skipna=False)
    validated = history.filter(["val/miou", "test/miou"]).dropna()
    if "val/miou" in validated and len(validated):
        epoch, rule = validated["val/miou"].idxmax(), "those of the epoch that validation chose"
    else:
        epoch = blocks.count(axis=1)[::-1].idxmax()  # the last of those with the most blocks
        rule = "those of the last epoch, since the source has no validation"
    summary = {key: value for key, value in history.loc[epoch].items() if np.isfinite(value)}
    described = {"data.split": fingerprint(sorted(blocks)), "train.epochs": history.index[-1] + (history.index[0] == 0)}
    return imported_run(
        source,
        {**described, "import.selection": rule, **params},
        {**summary, "best_epoch": int(epoch)},
        history.rename_axis("epoch").reset_index(),
    )
