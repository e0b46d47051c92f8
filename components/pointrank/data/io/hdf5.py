"""HDF5: a table of coordinates or a column for each of x, y and z, or a stack of equal clouds as in ShapeNet-part."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import h5py
import numpy as np

from pointrank.data.io.chunk import CHUNK_POINTS, Chunk, Findings, ReadSettings
from pointrank.data.io.fields import ATTRIBUTE_FIELDS, is_asprs, make_chunk, recognise
from pointrank.errors import InputError

TABLES = {  # a dataset's name: the fields in its first columns
    **dict.fromkeys(("xyz", "points", "coords", "coord", "pos", "data"), ("x", "y", "z")),
    **dict.fromkeys(("rgb", "colors", "color", "colours", "colour"), ATTRIBUTE_FIELDS["rgb"]),
    **dict.fromkeys(("normals", "normal"), ATTRIBUTE_FIELDS["normals"]),
}
STACK_POINTS = 2**21
"""A stack is decompressed about this many points at a time, not once for each of its clouds."""


def read(path: Path, settings: ReadSettings, findings: Findings) -> Iterator[Chunk]:
    if settings.item is not None:
        xyz, labels = _stacked_cloud(path, settings.item, settings.label_field or "label")
        yield make_chunk(path, {**dict(zip("xyz", xyz.T, strict=True)), "label": labels}, np.arange(len(xyz)))
        return
    with h5py.File(path) as file:
        datasets = _datasets(path, file)
        names = recognise(path, datasets, settings.label_field)
        sources = {field: (datasets[name], 0) for field, name in names.items()}
        findings.asprs = is_asprs(names.get("label"))
        for name, dataset in datasets.items():
            if name.lower() in TABLES and dataset.ndim == 3:
                raise InputError(
                    f"{path} is a stack of {len(dataset):,} clouds. If it is ShapeNet-part, give its folder."
                )
            if name.lower() in TABLES and dataset.ndim == 2 and dataset.shape[1] >= 3:
                sources = {field: (dataset, column) for column, field in enumerate(TABLES[name.lower()])} | sources
        if len({len(dataset) for dataset, _ in sources.values()}) > 1:
            raise InputError(f"{path}: its coordinates, labels and attributes must have a row for each point.")
        count = len(sources["x"][0]) if "x" in sources else 1
        for start in range(0, count, CHUNK_POINTS):
            rows = slice(start, min(start + CHUNK_POINTS, count))
            fields = {
                field: dataset[rows] if dataset.ndim == 1 else dataset[rows, column]
                for field, (dataset, column) in sources.items()
            }
            yield make_chunk(path, fields, np.arange(rows.start, rows.stop))


def stack_categories(path: Path, count: int) -> list[int]:
    """The category of each cloud in a stack, which is below `count`."""
    try:
        with h5py.File(path) as file:
            categories = _datasets(path, file)["label"][:].ravel().astype(int)
    except (OSError, KeyError) as error:
        raise InputError(f"{path} is damaged or cut off ({error}). Download it again.") from None
    if ((categories < 0) | (categories >= count)).any():
        raise InputError(f"{path} has a category outside 0 to {count - 1}, so it is not ShapeNet-part.")
    return categories.tolist()


def _datasets(path: Path, file: h5py.File) -> dict[str, h5py.Dataset]:
    """The arrays at the top of the file itself; links to other files are not followed."""
    own = (name for name in file if isinstance(file.get(name, getlink=True), h5py.HardLink))
    datasets = {name: file[name] for name in own if isinstance(file[name], h5py.Dataset) and file[name].ndim}
    for name, dataset in datasets.items():
        if dataset.size and dataset.id.get_space_status() != h5py.h5d.SPACE_STATUS_ALLOCATED:
            raise InputError(
                f"{path}: '{name}' claims {len(dataset):,} rows, but not all were written. Export it again."
            )
    return datasets


def _stacked_cloud(path: Path, item: int, label_field: str) -> tuple[np.ndarray, np.ndarray]:
    modified = path.stat().st_mtime_ns
    step = max(STACK_POINTS // _stack_slice(path, modified, label_field, 0, 1)[0].shape[1], 1)
    xyz, labels = _stack_slice(path, modified, label_field, item - item % step, step)
    return xyz[item % step, :, :3], labels[item % step]


@lru_cache(maxsize=2)
def _stack_slice(path: Path, modified: int, label_field: str, start: int, count: int) -> tuple[np.ndarray, np.ndarray]:
    with h5py.File(path) as file:
        datasets = _datasets(path, file)
        return datasets["data"][start : start + count], datasets[label_field][start : start + count]
