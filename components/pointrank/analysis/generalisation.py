"""The sampling paper's tables: how each setting scores on surveys that it was not trained on."""

from collections.abc import Collection
from dataclasses import dataclass

import pandas as pd

WHOLE = ""
"""The `subset` of a row that scores a dataset as a whole."""

SENSOR_NAMES = {"lidar": "LiDAR"}


@dataclass(frozen=True)
class Generalisation:
    """Tables with a column per setting, and one that sums up their rows."""

    datasets: pd.DataFrame  # a row per dataset and per subset
    aggregates: pd.DataFrame  # overall, by sensor, the spread over datasets, percent of naive
    meta: pd.DataFrame  # mean, std, max and min of each row above, over the settings but the naive one
    left_out: tuple[str, ...]  # datasets that are listed, but are in no aggregate


def generalisation(scores: pd.DataFrame, *, seen: Collection[str] = (), naive: str | None = None) -> Generalisation:
    """Aggregate `scores`, whose columns are setting, dataset, subset, sensor and miou.

    Every dataset counts once: with its own row, or else with the mean of its subsets. The same holds within a sensor,
    so a dataset of mixed sensors enters each with its own subsets. Datasets `seen` in training are left out, unless
    there are no others. `naive` names the setting that percentages refer to.
    """
    scores = scores.fillna({"subset": WHOLE, "sensor": ""})
    settings = scores["setting"].unique()
    unseen = scores[~scores["dataset"].isin(seen)]
    counted = scores if unseen.empty else unseen

    by_dataset = _by_dataset(counted)
    rows = {"Overall": by_dataset.mean(skipna=False)}
    for sensor, part in counted[counted["sensor"] != ""].groupby("sensor"):
        rows[f"Overall {SENSOR_NAMES.get(str(sensor), sensor)}"] = _by_dataset(part).mean(skipna=False)
    if len(by_dataset) > 1:
        rows["Overall (STD)"] = by_dataset.std(skipna=False)
    if rows["Overall"].get(naive, 0) > 0:
        rows["Percent of naive"] = 100 * rows["Overall"] / rows["Overall"][naive]
    aggregates = pd.DataFrame(rows).T.reindex(columns=settings)

    datasets = _listing(scores).reindex(columns=settings)
    compared = pd.concat([datasets, aggregates]).drop(columns=[naive], errors="ignore")
    meta = pd.DataFrame({name: getattr(compared, name)(axis=1) for name in ("mean", "std", "max", "min")})
    left_out = tuple(name for name in scores["dataset"].unique() if name not in by_dataset.index)
    return Generalisation(datasets, aggregates, meta, left_out)


def _by_dataset(scores: pd.DataFrame) -> pd.DataFrame:
    """Datasets by settings."""
    whole = scores["subset"] == WHOLE
    used = scores[whole | ~scores["dataset"].isin(scores.loc[whole, "dataset"])]
    return used.pivot_table("miou", "dataset", "setting", sort=False)


def _listing(scores: pd.DataFrame) -> pd.DataFrame:
    """Each dataset, followed by its subsets, by settings."""
    rows = {}
    wholes = _by_dataset(scores)
    for dataset, part in scores.groupby("dataset", sort=False):
        rows[str(dataset)] = wholes.loc[dataset]
        for subset, values in part[part["subset"] != WHOLE].groupby("subset", sort=False):
            rows[f"{dataset} / {subset}"] = values.set_index("setting")["miou"]
    return pd.DataFrame(rows).T
