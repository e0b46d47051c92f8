"""Which files make up the data, before any of them is read."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from pointrank.data.cache.sources import Source
from pointrank.data.datasets.corpus import Scene
from pointrank.data.labels.maps import LabelMap


@dataclass
class DatasetSpec:
    name: str
    label_maps: tuple[LabelMap, ...] = ()
    """Its own first. Another is used where it fits the wanted classes better. With none, it takes the default."""
    splits: dict[str, list[Source]] = field(default_factory=dict)
    folds: dict[str, list[Source]] = field(default_factory=dict)
    """One fold is tested on, and the others are trained on."""
    sensor: str | None = None
    published: bool = False
    """Whether it is a public dataset, whose clouds are used as they were published."""

    def change_sources(self, change: Callable[[Source], Source | None]) -> None:
        """Replace each source by what `change` makes of it. None leaves it out."""
        for sources in (*self.splits.values(), *self.folds.values()):
            sources[:] = filter(None, map(change, sources))

    def read_with(self, **settings: Any) -> None:
        """Set these fields of every source's `ReadSettings`."""
        self.change_sources(lambda source: source._replace(settings=source.settings._replace(**settings)))

    @property
    def sources(self) -> list[Source]:
        return [source for sources in (*self.splits.values(), *self.folds.values()) for source in sources]


@dataclass
class CorpusSpec:
    name: str
    datasets: list[DatasetSpec]
    scene: Scene = "aerial"
    classes: tuple[str, ...] | None = None
    categories: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """For shapes, the class names of each category."""
    default_fold: str | None = None
    plain: bool = False
    """Whether it is just files, with no test set that someone chose."""
    notes: list[str] = field(default_factory=list)
    details: list[str] = field(default_factory=list)
    """With `notes`, as in a `Corpus`."""

    @property
    def folds(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(fold for dataset in self.datasets for fold in dataset.folds))
