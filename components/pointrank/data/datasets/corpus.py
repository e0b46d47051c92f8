"""Everything that a run trains and tests on."""

from dataclasses import dataclass, field
from typing import Literal

from pointrank.data.cache.cloud import Cloud

SPLITS = ("train", "val", "test")
Scene = Literal["aerial", "indoor", "shapes"]


@dataclass(frozen=True)
class Dataset:
    """One survey or site, which is scored as a whole."""

    name: str
    splits: dict[str, list[Cloud]]
    sensor: str | None = None


@dataclass(frozen=True)
class Corpus:
    name: str
    scene: Scene
    classes: tuple[str, ...]
    codes: tuple[int, ...]
    """The code that `predict` writes for each class."""
    datasets: tuple[Dataset, ...]
    categories: dict[str, tuple[int, ...]] = field(default_factory=dict)
    """For shapes, the classes of each category."""
    fold: str | None = None
    digest: str = ""
    """Of the points, labels and scene. It does not depend on the fold, the machine or the path."""
    split_digest: str = ""
    """Of which points are in which split."""
    notes: tuple[str, ...] = ()
    """What was found in the files, a line each."""

    def params(self) -> dict[str, str]:
        """What a run logs of its data."""
        values = {"name": self.name, "digest": self.digest, "split": self.split_digest, "scene": self.scene}
        return {f"data.{key}": value for key, value in (values | {"fold": self.fold}).items() if value is not None}

    def split(self, name: str) -> dict[str, list[Cloud]]:
        """The clouds of each dataset that has this split."""
        return {dataset.name: dataset.splits[name] for dataset in self.datasets if dataset.splits.get(name)}
