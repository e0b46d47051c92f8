"""Point-cloud files, label maps, collections and the cache."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pointrank.data.cache.cloud import Cloud
from pointrank.data.datasets.corpus import Corpus, Dataset
from pointrank.data.points import Points
from pointrank.data.splits.record import trained_on, training_marks, write_splits

if TYPE_CHECKING:
    from pointrank.data.datasets.loading import list_folds, load_corpus

__all__ = [
    "Cloud",
    "Corpus",
    "Dataset",
    "Points",
    "list_folds",
    "load_corpus",
    "trained_on",
    "training_marks",
    "write_splits",
]


def __getattr__(name: str) -> Any:
    # Loading needs more than numpy, so it is imported at first use.
    if name in __all__:
        return getattr(import_module("pointrank.data.datasets.loading"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
