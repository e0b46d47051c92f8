"""The names that PLY, HDF5 and text files give to their fields."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from pointrank.data.io.chunk import Chunk
from pointrank.errors import InputError

ALIASES = {
    "x": ("x", "easting", "east", "longitude", "lon"),
    "y": ("y", "northing", "north", "latitude", "lat"),
    "z": ("z", "elevation", "elev", "altitude", "alt", "height", "h"),
    "red": ("red", "r", "diffusered"),
    "green": ("green", "g", "diffusegreen"),
    "blue": ("blue", "b", "diffuseblue"),
    "nx": ("nx", "normalx"),
    "ny": ("ny", "normaly"),
    "nz": ("nz", "normalz"),
    "intensity": ("intensity", "reflectance", "i"),
    "return_number": ("returnnumber",),
    "number_of_returns": ("numberofreturns",),
    "label": ("label", "classification", "class", "semclass", "labels", "classid", "semantic", "semanticlabel"),
}
ATTRIBUTE_FIELDS = {
    "rgb": ("red", "green", "blue"),
    "normals": ("nx", "ny", "nz"),
    "intensity": ("intensity",),
    "returns": ("return_number", "number_of_returns"),
}


def _plain(name: str) -> str:
    """Without case, punctuation, a unit in brackets, or CloudCompare's prefix."""
    return re.sub(r"[(\[].*|[\W_]", "", name.lower()).removeprefix("scalar")


def find_label_field(path: Path, names: Iterable[str], wanted: str) -> str:
    spellings = {_plain(name): name for name in names}
    if _plain(wanted) not in spellings:
        raise InputError(f"{path} has no field '{wanted}'. Set label_field to one of {', '.join(spellings.values())}.")
    return spellings[_plain(wanted)]


def recognise(path: Path, names: Iterable[str], label_field: str | None = None) -> dict[str, str]:
    """The file's name for each of the fields in ALIASES that it has."""
    spellings = {_plain(name): name for name in reversed(list(names))}
    found = {
        field: spellings[alias]
        for field, aliases in ALIASES.items()
        for alias in reversed(aliases)
        if alias in spellings
    }
    if label_field:
        found["label"] = find_label_field(path, spellings.values(), label_field)
    return found


def is_asprs(label_field: str | None) -> bool:
    """Datasets with codes of their own call them labels or classes."""
    return _plain(label_field or "") == "classification"


def label_codes(path: Path, values: np.ndarray) -> np.ndarray:
    """Whole numbers, with -1 for a missing label."""
    if values.dtype.kind == "f":
        values = np.nan_to_num(values, nan=-1, posinf=-1, neginf=-1).clip(-1, 2**31)
        if (fractional := values[values != np.rint(values)]).size:
            raise InputError(f"{path} has the label {fractional[0]:g}, but labels must be whole numbers.")
    return values.astype(np.int64)


def make_chunk(path: Path, fields: Mapping[str, np.ndarray], index: np.ndarray) -> Chunk:
    """From columns that are named as in ALIASES."""
    if not {"x", "y", "z"} <= fields.keys():
        raise InputError(f"{path} has no fields named x, y and z, so it is not a point cloud.")
    xyz = np.stack([fields[axis] for axis in "xyz"], axis=1, dtype=np.float64)
    attributes = {
        attribute: np.column_stack([fields[name] for name in names])
        for attribute, names in ATTRIBUTE_FIELDS.items()
        if all(name in fields for name in names)
    }
    return Chunk(xyz, index, label_codes(path, fields["label"]) if "label" in fields else None, attributes)
