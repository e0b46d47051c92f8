"""Everything that is worked out for one contest. Seeds are averaged first, then folds."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import stats

from pointrank.analysis.groups import ComparisonGroup, distinct
from pointrank.analysis.ranks import DECIMALS, rank_blocks, rank_intervals
from pointrank.analysis.readings import SCORES, Reading, Selection
from pointrank.analysis.records import RunRecord
from pointrank.analysis.significance import Friedman, friedman
from pointrank.analysis.tradeoff import Weights, merits

BALANCED = Weights.parse(0.5)
KEYS = ["model", "fold"]
MOST_SHOWN = 20  # models in a figure, or across a table


class Comparison:
    """Frames have a row per model unless they say otherwise, and scores are in percent."""

    def __init__(
        self, contest: ComparisonGroup, weights: Sequence[Weights], alpha: float, selection: Selection
    ) -> None:
        self.name, self.entries, self.records = contest.name, contest.entries, contest.runs
        self.weights, self.alpha, self.selection = list(dict.fromkeys(weights)), alpha, selection
        self.folds = sorted({run.fold for run in self.records}, key=_natural)
        self._readings = [Reading(run, selection) for run in self.records]
        keys = pd.DataFrame([(model, run.fold) for model in self.entries for run in self.entries[model]], columns=KEYS)
        # Runs are independent, so a model's n-th run on each fold can count as one seed, whatever their own seeds.
        self._index = pd.MultiIndex.from_frame(keys.assign(seed=keys.groupby(KEYS).cumcount()))
        self.runs = self._per_run(Reading.headline)
        self.by_fold = _mean(self.runs, *KEYS)
        self.means = _mean(self.by_fold, "model")
        self.scores = [score for score in SCORES if self.has(score)]

    def has(self, column: str) -> bool:
        """Whether every model has this figure on every fold."""
        return bool(self.by_fold[column].notna().all())

    def average(self, read: Callable[[Reading], Mapping[str, float]]) -> pd.DataFrame:
        return _mean(_mean(self._per_run(read), *KEYS), "model").loc[self.order]

    def _per_run(self, read: Callable[[Reading], Mapping[str, float]]) -> pd.DataFrame:
        return pd.DataFrame(list(map(read, self._readings)), self._index, dtype=float)

    # Accuracy

    @cached_property
    def seeds(self) -> pd.Series:
        """Each model's number of seeds that were run on every fold."""
        return self._whole_seeds.groupby("model").size().reindex(self.means.index, fill_value=0)

    @cached_property
    def _whole_seeds(self) -> pd.DataFrame:
        by_seed = self.runs.groupby(["model", "seed"], sort=False)
        return by_seed.mean()[by_seed.size() == len(self.folds)]

    def margin(self, score: str) -> pd.Series:
        """Half the width of Student's 1 − alpha interval on the mean over seeds; NaN with one seed."""
        error = self._whole_seeds[score].groupby("model").sem().reindex(self.means.index)
        return error * stats.t.isf(self.alpha / 2, self.seeds - 1)

    @cached_property
    def block_scores(self) -> pd.DataFrame:
        """Blocks by models."""
        if len(self.folds) > 1:
            return self.by_fold["imiou"].unstack("model").loc[self.folds, self.order].dropna(how="all")
        return self.average(Reading.block_scores).T.dropna(how="all")

    # Robustness

    @cached_property
    def _stability(self) -> pd.DataFrame:
        rows = [
            (block, model, seed, *values)
            for (model, _, seed), reading in zip(self._index, self._readings, strict=True)
            for block, values in reading.stability(len(self.folds) > 1).items()
        ]
        frame = pd.DataFrame(rows, columns=["block", "model", "seed", "mu", "epsilon"])
        return _mean(frame.astype({"mu": float, "epsilon": float}), "block", "model", "seed")

    @cached_property
    def _block_means(self) -> pd.DataFrame:
        return _mean(self._stability, "block", "model")

    def _blocks_by_models(self, column: str) -> pd.DataFrame:
        table = self._block_means[column].unstack("model")
        return table.reindex(index=sorted(table.index, key=_natural), columns=self.means.index)

    @cached_property
    def mu(self) -> pd.DataFrame:
        """Blocks by models, for the blocks on which every model was scored."""
        return self._blocks_by_models("mu").dropna()

    @cached_property
    def epsilon(self) -> pd.DataFrame:
        return self._blocks_by_models("epsilon").loc[self.mu.index]

    @property
    def dropped_blocks(self) -> list[str]:
        return [block for block in self._stability.index.unique("block") if block not in self.mu.index]

    @cached_property
    def ranks(self) -> pd.DataFrame:
        return self.mu if self.mu.empty else rank_blocks(self.mu, self.epsilon)

    @cached_property
    def mean_ranks(self) -> pd.Series:
        """Best first; empty without blocks."""
        return self.ranks.mean().dropna().sort_values(kind="stable")

    @cached_property
    def test(self) -> Friedman | None:
        return friedman(self.ranks, self.alpha) if min(self.ranks.shape) > 1 else None

    @cached_property
    def rank_intervals(self) -> pd.DataFrame | None:
        if self.ranks.empty or len(self.entries) < 2 or self.seeds.max() < 2:
            return None
        seeds = self._stability.reset_index()
        intervals = rank_intervals(seeds[seeds["block"].isin(self.mu.index)], self.alpha)
        return intervals.where(self.seeds > 1, axis=0)

    @cached_property
    def block_kind(self) -> str:
        blocks, first = set(self.mu.index), self.records[0]
        if blocks <= set(self.folds):
            return "folds"
        if first.param("data.scene") == "shapes":
            return "categories"
        if any(f"test/{block}/miou" in first.summary for block in blocks):
            return "test datasets"
        return "classes" if any(f"test/iou/{block}" in first.summary for block in blocks) else "blocks"

    # Fᴿ

    @cached_property
    def same_hardware(self) -> bool:
        """Whether, within each fold, all runs had the same hardware."""
        return len({(run.fold, run.param("hardware.name")) for run in self.records}) == len(self.folds)

    @cached_property
    def lacking(self) -> dict[str, str]:
        """The terms of Fᴿ that cannot be compared, with the reason."""
        reasons = {}
        if not self.scores:
            reasons["accuracy"] = "not every model has an overall test score"
        for term, column in (("time", "time_s"), ("memory", "memory_pct")):
            if not self.has(column):
                reasons[term] = f"{term} was not recorded{' for every model' if self.runs[column].count() else ''}"
            elif not self.same_hardware:
                reasons[term] = (
                    f"the runs had different hardware ({'; '.join(distinct(self.records, 'hardware.name'))})"
                )
        if self.ranks.empty:
            reasons["rank"] = "no block has scores over the epochs for every model"
        return reasons

    @cached_property
    def merits(self) -> dict[str, dict[str, pd.DataFrame]]:
        """By score, then by fold: the scaled terms of Fᴿ. A lacking term is level."""
        scaled: dict[str, dict[str, pd.DataFrame]] = {}
        for score in self.scores if len(self.entries) > 1 else ():
            terms = self.by_fold[[score, "time_s", "memory_pct"]].set_axis(Weights._fields[:3], axis=1)
            terms["rank"] = self.mean_ranks.reindex(terms.index.get_level_values("model")).to_numpy()
            terms = terms.assign(**dict.fromkeys(self.lacking, 0.0))
            scaled[score] = {fold: merits(terms.xs(fold, level="fold")) for fold in self.folds}
        if len(scaled) > 1:
            scaled["general"] = {fold: (scaled["imiou"][fold] + scaled["cmiou"][fold]) / 2 for fold in self.folds}
        return scaled

    @cached_property
    def usable_weights(self) -> list[Weights]:
        """Those of `weights` that give nothing to a lacking term."""
        usable = [weights for weights in self.weights if not any(getattr(weights, term) for term in self.lacking)]
        return usable if self.merits else []

    def fr(self, score: str, weights: Weights) -> pd.DataFrame:
        """Models by folds."""
        return pd.DataFrame({fold: terms @ np.array(weights) for fold, terms in self.merits[score].items()})

    @property
    def main_score(self) -> str:
        """The Fᴿ that decides: general where there are two scores."""
        return list(self.merits)[-1]

    @property
    def main_weights(self) -> Weights | None:
        """The weights that decide: w = 0.5 if that was asked for, or else the first."""
        return BALANCED if BALANCED in self.usable_weights else next(iter(self.usable_weights), None)

    # The outcome

    @cached_property
    def basis(self) -> str:
        """What orders the models: fr, rank, a score, or nothing where they have no figure in common."""
        if self.main_weights:
            return "fr"
        return "rank" if len(self.ranks) > (1 if self.scores else 0) else next(iter(self.scores), "")

    @cached_property
    def standing(self) -> pd.Series:
        """The figure that `basis` names, best first. Of equal models, the more accurate comes first."""
        if self.main_weights:
            values = self.fr(self.main_score, self.main_weights).mean(axis=1)
        else:
            values = self.mean_ranks if self.basis == "rank" else self.means[self.basis or "imiou"]
        values = values[self.means["imiou"].sort_values(ascending=False, kind="stable").index].round(DECIMALS)
        return values.sort_values(ascending=self.basis == "rank", kind="stable")

    @cached_property
    def order(self) -> list[str]:
        return list(self.standing.index)

    @property
    def shown(self) -> list[str]:
        return self.order[:MOST_SHOWN]

    def representative(self, model: str) -> RunRecord:
        """The model's run with the best validation score, so that no seed is chosen by its test score."""
        return max(self.entries[model], key=lambda run: run.summary.get("val/miou", 0))


def _mean(frame: pd.DataFrame, *keys: str) -> pd.DataFrame:
    return frame.groupby(list(keys), sort=False).mean()


def _natural(name: str) -> list[str]:
    """Sorts Area 2 before Area 10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name.casefold())]
