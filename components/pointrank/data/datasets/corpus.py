"""Everything that a run trains and tests on."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from pointrank.data.cache.cloud import Cloud
from pointrank.data.labels.maps import ASPRS, LabelMap, PlainLabels, name_key
from pointrank.files import fingerprint

SPLITS = ("train", "val", "test")
UNLABELLED = "unlabelled"
Scene = Literal["aerial", "indoor", "shapes"]


@dataclass(frozen=True)
class Dataset:
    """One survey or site, which is scored as a whole."""

    name: str
    splits: dict[str, list[Cloud]]
    sensor: str | None = None
    label_map: LabelMap = ASPRS

    @property
    def clouds(self) -> list[Cloud]:
        return [cloud for clouds in self.splits.values() for cloud in clouds]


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
    """Of the points, labels, written codes and scene. It does not depend on the fold, the machine or the path."""
    split_digest: str = ""
    """Of which points are in which split."""
    format_1_digests: tuple[str, ...] = ()
    """Those two as runs and studies of format 1 hold them."""
    labels: PlainLabels = "asprs"
    """The label map that goes into a checkpoint, for files that name none."""
    notes: tuple[str, ...] = ()
    """What the user may have to act on, a line each."""
    details: tuple[str, ...] = ()
    """What else was found in the files."""

    def params(self) -> dict[str, str]:
        """What a run logs of its data."""
        values = {"name": self.name, "digest": self.digest, "split": self.split_digest, "scene": self.scene}
        values |= {split: self.points_digest(split) for split in ("val", "test") if self.split(split)}
        return {f"data.{key}": value for key, value in (values | {"fold": self.fold}).items() if value is not None}

    def matches(self, digest: str, split_digest: str) -> bool:
        """Whether a run or study that stored these had this data, split in this way."""
        return (digest, split_digest) in ((self.digest, self.split_digest), self.format_1_digests)

    def points_digest(self, split: str) -> str:
        """Of a split's labelled points and their classes, however they are ordered and cut into files."""
        return fingerprint(by_name({name: self._class_sums(clouds) for name, clouds in self.split(split).items()}))

    @cached_property
    def dataset_digests(self) -> dict[str, str]:
        """Of each dataset's labelled points, their classes and their splits."""
        return {
            dataset.name: fingerprint({split: self._class_sums(clouds) for split, clouds in dataset.splits.items()})
            for dataset in self.datasets
        }

    def split(self, name: str) -> dict[str, list[Cloud]]:
        """The clouds of each dataset that has this split."""
        return {dataset.name: dataset.splits[name] for dataset in self.datasets if dataset.splits.get(name)}

    def _class_sums(self, clouds: list[Cloud]) -> dict[str, int]:
        sums: Counter[int] = Counter()
        for cloud in clouds:
            sums.update(cloud.class_hashes)
        return {name_key(self.classes[label]): value % 2**64 for label, value in sums.items() if label >= 0}


def by_name(datasets: Mapping[str, object]) -> object:
    """For a digest. Names tell several datasets apart, but that of a single one is only its folder's."""
    return {name_key(name): value for name, value in datasets.items()} if len(datasets) > 1 else [*datasets.values()]
