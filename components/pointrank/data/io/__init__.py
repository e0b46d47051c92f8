"""Streaming readers for point-cloud files.

Each format's module has `read(path, reading, findings)`. It yields the `Units` that the file states, if any, and then
`Chunk`s or a `Mesh` in those units. A module is imported only when a file needs it.
"""

from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from pointrank.data.io.chunk import Chunk, Findings, Reading
from pointrank.data.io.mesh import Mesh
from pointrank.data.io.units import ASSUMED_METRES, ToMetres, Units
from pointrank.errors import InputError

FORMATS = {
    **dict.fromkeys((".las", ".laz"), "las"),
    ".ply": "ply",
    ".obj": "obj",
    **dict.fromkeys((".h5", ".hdf5"), "hdf5"),
    **dict.fromkeys((".txt", ".pts", ".xyz", ".csv", ".tsv", ".asc"), "text"),
}


def format_of(path: Path) -> str:
    """The name of the module that reads this file."""
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"{path} is not a kind of point-cloud file that can be read. Use {', '.join(FORMATS)}.")
    return FORMATS[path.suffix.lower()]


def read_chunks(path: Path, reading: Reading, findings: Findings) -> Iterator[Chunk]:
    """The file's points in metres, a bounded number at a time. A mesh is sampled by area."""
    reader = import_module(f"{__name__}.{format_of(path)}")
    to_metres = ToMetres(Units.parse(reading.units, "given") if reading.units else ASSUMED_METRES)
    try:
        if not path.stat().st_size:
            raise InputError(f"{path} is empty. Download or export it again.")
        for piece in reader.read(path, reading, findings):
            if isinstance(piece, Units):
                to_metres = to_metres if reading.units else ToMetres(piece)
            elif isinstance(piece, Mesh):
                yield from piece._replace(xyz=to_metres(piece.xyz)).sample(path, findings)
            else:
                needed = {name: values for name, values in piece.attributes.items() if reading.needs(name)}
                yield replace(piece, xyz=to_metres(piece.xyz), attributes=needed)
    except InputError:
        raise
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise InputError(f"{error.filename or path} cannot be opened: {error.strerror}.") from None
    except Exception as error:  # each library has its own ways to fail on bad bytes
        raise InputError(f"{path} is damaged or cut off ({error}). Download or export it again.") from error
    findings.units = str(to_metres.units)
