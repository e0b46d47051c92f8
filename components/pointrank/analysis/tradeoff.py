"""Accuracy against its costs: the Fᴿ score, and the Pareto front."""

from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from pointrank.analysis.ranks import DECIMALS, require_complete
from pointrank.errors import InputError


class Weights(NamedTuple):
    """The weights of Fᴿ's four terms. `rank` is the robustness term."""

    accuracy: float
    time: float
    memory: float
    rank: float

    @classmethod
    def parse(cls, value: float | str) -> Self:
        """From w, the weight of accuracy, with the rest shared equally; or from 'a:t:m:r'."""
        first, *others = map(float, str(value).split(":"))
        return cls(first, *(others or [(1 - first) / 3] * 3))

    @property
    def label(self) -> str:
        if np.allclose(self, self.parse(self.accuracy)):
            return f"w = {self.accuracy:g}"
        return ":".join(f"{weight:g}" for weight in self)


def merits(terms: pd.DataFrame) -> pd.DataFrame:
    """Min-max scale each term over the models (rows), so that 1 is the best. Where all are equal, all get 1."""
    require_complete(terms)
    values = terms.to_numpy(float) * np.where(terms.columns == "accuracy", 1, -1)
    shortfall = (values.max(axis=0) - values).round(DECIMALS)
    span = shortfall.max(axis=0)
    return pd.DataFrame(1 - shortfall / np.where(span > 0, span, 1), terms.index, terms.columns)


def fr_scores(terms: pd.DataFrame, weights: Weights | float = 0.5) -> pd.Series:
    """Fᴿ of each model (row) of one fold, from the columns accuracy, time, memory and rank, in any units.

    A column whose weight is 0 may be absent.
    """
    weights = weights if isinstance(weights, Weights) else Weights.parse(weights)
    if min(weights) < 0 or sum(weights) > 1 + 1e-9:
        raise InputError(f"The weights {weights.label} must be non-negative, and sum to at most 1.")
    used = {name: weight for name, weight in weights._asdict().items() if weight}
    return merits(terms[list(used)]) @ np.array(list(used.values()))


def winners(at_zero: pd.Series, at_one: pd.Series) -> list[tuple[float, float, str]]:
    """(from w, to w, the model with the highest Fᴿ). Fᴿ is linear in w, so its two ends fix it."""
    start, slope = at_zero.to_numpy(), (at_one - at_zero).to_numpy()
    front = pareto_front(-at_zero, at_one).to_numpy()
    with np.errstate(divide="ignore", invalid="ignore"):
        crossings = -np.subtract.outer(start[front], start[front]) / np.subtract.outer(slope[front], slope[front])
    spans: list[tuple[float, float, str]] = []
    for low, high in pairwise(np.unique([0, 1, *crossings[(crossings > 0) & (crossings < 1)].round(DECIMALS)])):
        model = at_zero.index[np.argmax(start + slope * (low + high) / 2)]
        spans.append((spans.pop()[0] if spans and spans[-1][2] == model else float(low), float(high), model))
    return spans


def pareto_front(cost: pd.Series, accuracy: pd.Series) -> pd.Series:
    """True for each model unless another is as cheap and as accurate, and better in one of the two."""
    cheaper = np.subtract.outer(cost.to_numpy(), cost.to_numpy())
    better = -np.subtract.outer(*[accuracy[cost.index].to_numpy()] * 2)
    return pd.Series(~((cheaper >= 0) & (better >= 0) & (cheaper + better > 0)).any(axis=1), cost.index)
