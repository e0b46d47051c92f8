"""A public dataset's layout: a pattern for its files, and what their names say."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from pointrank.data.cache.sources import Source, SourceFile
from pointrank.data.datasets.corpus import Scene
from pointrank.data.datasets.spec import CorpusSpec, DatasetSpec
from pointrank.data.io.chunk import ReadSettings
from pointrank.data.labels.maps import BUILT_IN

SPLIT_NAMES = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validate", "validation"), "val"),
    **dict.fromkeys(("test", "testing"), "test"),
}
METRES = ReadSettings(units="m")


class Placement(NamedTuple):
    """Where a file belongs."""

    cloud: str
    """Files with the same name here make up one cloud."""
    split: str
    """train, val or test; any other name is that of a fold."""
    code: int | None = None
    """The label of all its points, if it has none of its own."""
    subsets: tuple[str, ...] = ()
    known_damaged: bool = False


@dataclass(frozen=True)
class Layout:
    name: str
    title: str
    pattern: str
    """Matches the end of a file's path, in any letter case."""
    place: Callable[[re.Match[str]], Placement | str]
    """Where a matching file belongs, or why it is left out."""
    labels: tuple[str, ...]
    """Built-in label maps: the dataset's own classes first."""
    sensor: str | None
    clouds: Mapping[str, int] = field(default_factory=dict)
    """How many each split or fold has in a whole download."""
    settings: ReadSettings = METRES
    scene: Scene = "aerial"
    default_fold: str | None = None
    arrange: Callable[[list[Placement]], list[Placement]] = list
    """Changes places where that takes knowledge of all the clouds."""
    one_root: bool = True
    """Whether the pattern starts at the same folder for every file, so that a second folder is a second copy."""

    def matches(self, files: list[str]) -> list[re.Match[str]]:
        pattern = re.compile(f"/(?:{self.pattern})$", re.IGNORECASE)
        return [match for match in map(pattern.search, files) if match]

    def describe(self, root: Path, matches: list[re.Match[str]]) -> CorpusSpec:
        dataset = DatasetSpec(
            self.name, tuple(BUILT_IN[name] for name in self.labels), sensor=self.sensor, published=True
        )
        spec = CorpusSpec(self.name, [dataset], self.scene, default_fold=self.default_fold)
        places: dict[Placement, list[SourceFile]] = {}
        left_out: Counter[str] = Counter()
        for match in matches:
            if isinstance(place := self.place(match), str):
                left_out[place] += 1
            else:
                places.setdefault(place._replace(code=None), []).append(SourceFile(match.string, place.code))
        places = dict(zip(self.arrange(list(places)), places.values(), strict=True))
        for place, parts in places.items():
            path = parts[0].path if parts[0].code is None else Path(parts[0].path).parent.as_posix()
            source = Source(place.cloud, path, tuple(parts), self.settings, 0, place.subsets, place.known_damaged)
            (dataset.splits if place.split in SPLIT_NAMES else dataset.folds).setdefault(place.split, []).append(source)

        spec.notes += [
            f"{self.title}: {count} of its files left out, as {reason}" for reason, count in left_out.items()
        ]
        found = Counter(place.split for place in places)
        if short := [
            f"{found[split]} of {count} in {split if split in SPLIT_NAMES else f'fold {split}'}"
            for split, count in self.clouds.items()
            if found[split] < count
        ]:
            spec.notes.append(incomplete(self.title, root, f"its clouds are {', '.join(short)}"))
        return spec


def incomplete(title: str, root: Path, detail: str) -> str:
    return f"{root} is an incomplete download of {title}: {detail}. Scores will not compare with published ones"
