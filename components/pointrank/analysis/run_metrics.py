"""What the report reads from one run, under a rule for choosing its epoch. Scores come out in percent."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from pointrank.analysis.ranks import mu_epsilon
from pointrank.analysis.records import RunRecord, under

Selection = Literal["val", "test"]
SPLITS = ("train", "val", "test")
SCORES = {"imiou": "miou", "cmiou": "cmiou"}  # the paper's name, and the metric key; `miou` is ImIoU for shapes
COSTS = {
    "time_s": "time/total_s",
    "step_ms": "time/step_ms",
    "memory_pct": "memory/mean_pct",
    "peak_pct": "memory/peak_pct",
    "memory_mb": "memory/mean_mb",
    "peak_mb": "memory/peak_mb",
    "parameters": "parameters",
    "flops": "flops",
    "latency_ms": "time/latency_ms",
    "train_s": "time/train_s",
}


@dataclass(frozen=True)
class RunMetrics:
    """With `selection` val, test scores are the run's final ones. With test, they are those of its best test epoch."""

    run: RunRecord
    selection: Selection

    def headline(self) -> dict[str, float]:
        """Scores, costs, and the epoch and time at which each score was reached. NaN stands for what is unknown."""
        summary = self.run.summary
        values = {name: summary.get(key, np.nan) for name, key in COSTS.items()}
        values["val"] = 100 * summary.get("val/miou", np.nan)
        for score, key in SCORES.items():
            row = self._best_row(f"{self.selection}/{key}")
            values[score] = self._test_scores(key).get(key, np.nan)
            values[f"{score}_epoch"], values[f"{score}_s"] = self._at("epoch", row), self._at("time/elapsed_s", row)
        if self.selection == "val":
            values["imiou_epoch"] = summary.get("best_epoch", values["imiou_epoch"])
            values["imiou_s"] = summary.get("time/best_s", values["imiou_s"])
        return values

    def bests(self) -> dict[str, float]:
        """`<score> <split>`, the best over the epochs, and `<score> <split> epoch`."""
        values = {}
        for score, key in SCORES.items():
            for split in SPLITS:
                if (row := self._best_row(f"{split}/{key}")) is not None:
                    values[f"{score} {split}"] = 100 * self._at(f"{split}/{key}", row)
                    values[f"{score} {split} epoch"] = self._at("epoch", row)
        return values

    def test_scores(self) -> dict[str, float]:
        """All of them, by their keys without `test/`."""
        return self._test_scores("miou")

    def false_points(self) -> dict[str, float]:
        """By `<dataset>: <class>`, the test points that were given a class which that dataset's truth lacks."""
        found = ((re.fullmatch(r"test/(.+)/false/(.+)", key), count) for key, count in self.run.summary.items())
        return {f"{match[1]}: {match[2]}": count for match, count in found if match and count}

    def class_scores(self) -> dict[str, float]:
        return under("iou/", self.test_scores())

    def block_scores(self) -> dict[str, float]:
        return under("block/", self._test_scores("cmiou" if "test/cmiou" in self.run.history else "miou"))

    def stability(self, by_fold: bool) -> dict[str, tuple[float, float]]:
        """μ and ε of each block: as an import gave them, or over the epochs."""
        if given := under("robustness/mu/", self.run.summary):
            spread = under("robustness/epsilon/", self.run.summary)
            return {block: (100 * mu, spread.get(block, np.nan)) for block, mu in given.items()}
        history = self.run.history
        series = {self.run.fold: history["test/miou"]} if by_fold and "test/miou" in history else {}
        series = series if by_fold else under("test/block/", history)
        if not series:
            return {}
        mu, epsilon = mu_epsilon(100 * np.column_stack(list(series.values())))
        return {block: (mu[index], epsilon[index]) for index, block in enumerate(series) if np.isfinite(mu[index])}

    def probes(self) -> dict[str, float]:
        return {key: 100 * value for key, value in under("probe/", self.run.summary).items()}

    def _test_scores(self, key: str) -> dict[str, float]:
        row = self._best_row(f"test/{key}") if self.selection == "test" else None
        if row is None:
            return {name: 100 * value for name, value in under("test/", self.run.summary).items()}
        return {name: 100 * column[row] for name, column in under("test/", self.run.history).items()}

    def _best_row(self, key: str) -> int | None:
        column = self.run.history.get(key)
        return int(np.nanargmax(column)) if column is not None and np.isfinite(column).any() else None

    def _at(self, key: str, row: int | None) -> float:
        return float(self.run.history[key][row]) if row is not None and key in self.run.history else np.nan
