"""Scores and statistics: arrays and frames in, the same out. Nothing here needs MLflow or torch.

The statistics are imported on first use, so that training, which needs only `iou`, does not wait for pandas and SciPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pointrank.analysis.ranks import rank_blocks, rank_intervals, stability
    from pointrank.analysis.significance import Friedman, friedman, nemenyi, wilcoxon_holm
    from pointrank.analysis.tradeoff import Weights, fr_scores, pareto_front

__all__ = [
    "Friedman",
    "Weights",
    "fr_scores",
    "friedman",
    "nemenyi",
    "pareto_front",
    "rank_blocks",
    "rank_intervals",
    "stability",
    "wilcoxon_holm",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    modules = (import_module(f"{__name__}.{module}") for module in ("ranks", "significance", "tradeoff"))
    return next(getattr(module, name) for module in modules if hasattr(module, name))
