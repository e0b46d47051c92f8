"""What a file holds, or a folder that may be a public dataset."""

from pathlib import Path

from pointrank.data.cache.sources import Source
from pointrank.data.datasets.finding import clouds_among, name_within, walk
from pointrank.data.datasets.layouts import recognise, recognise_file
from pointrank.data.datasets.layouts.layout import SPLIT_NAMES
from pointrank.data.datasets.spec import CorpusSpec, DatasetSpec
from pointrank.data.io import FORMATS, format_of
from pointrank.errors import InputError


def describe_path(path: Path, layout: str | None = None) -> CorpusSpec:
    """`layout` names the public dataset to look for; without it, the folder may hold any one, or plain files."""
    if not path.is_dir():
        format_of(path)
        if tile := recognise_file(path):
            return CorpusSpec(tile.name, [tile], plain=True, notes=[f"{path.name} is read as a file of {tile.name}"])
        name = path.stem.removesuffix(".copc")
        source = Source.of_file(path.name, path.as_posix())
        return CorpusSpec(name, [DatasetSpec(name, splits={"train": [source]})], plain=True)

    files = walk(path)
    if public := recognise(path, files, layout):
        return public
    spec = CorpusSpec(path.name, [DatasetSpec(path.name)], plain=True)
    for file in clouds_among(files, spec.notes):
        name = name_within(path, file)
        split = SPLIT_NAMES.get(name.partition("/")[0].lower(), "train")
        spec.datasets[0].splits.setdefault(split, []).append(Source.of_file(name, file))
    if not spec.datasets[0].splits:
        raise InputError(f"{path} has no point-cloud file ({', '.join(FORMATS)}). Unpack any archives in it first.")
    return spec
