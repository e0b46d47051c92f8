"""Which files make up the data, before any of them is read."""

from dataclasses import dataclass, field
from typing import NamedTuple

from pointrank.data.datasets.corpus import Scene
from pointrank.data.io.chunk import Reading
from pointrank.data.labels.maps import LabelMap


class Part(NamedTuple):
    """A file of points."""

    path: str
    code: int | None = None
    """The label of all its points, where a dataset keeps each class in files of its own."""
    label_file: str | None = None
    """A text file with a label for each of its lines."""
    label_offset: int = 0
    """Added to the labels of `label_file`."""


class Source(NamedTuple):
    """The files of one cloud."""

    name: str
    path: str
    """The file or folder that messages name."""
    parts: tuple[Part, ...]
    reading: Reading = Reading()
    category: int = 0
    subsets: tuple[str, ...] = ()
    known_damaged: bool = False
    """Its publisher ships it broken, so it is passed over if it cannot be read."""

    @classmethod
    def of_file(cls, name: str, path: str, reading: Reading) -> "Source":
        return cls(name, path, (Part(path),), reading)


@dataclass
class DatasetPlan:
    name: str
    label_maps: tuple[LabelMap, ...]
    """Its own first. Another is used where it fits the wanted classes better."""
    splits: dict[str, list[Source]] = field(default_factory=dict)
    folds: dict[str, list[Source]] = field(default_factory=dict)
    """One fold is tested on, and the others are trained on."""
    sensor: str | None = None


@dataclass
class Plan:
    name: str
    datasets: list[DatasetPlan]
    scene: Scene = "aerial"
    classes: tuple[str, ...] | None = None
    categories: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """For shapes, the class names of each category."""
    default_fold: str | None = None
    plain: bool = False
    """Whether it is just files, with no test set that someone chose."""
    notes: list[str] = field(default_factory=list)

    @property
    def folds(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(fold for dataset in self.datasets for fold in dataset.folds))
