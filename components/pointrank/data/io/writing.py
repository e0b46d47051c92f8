"""Copy a point-cloud file with new classes, and with nothing else changed."""

from importlib import import_module
from pathlib import Path

from pointrank.data.io import FORMATS, explained, format_of
from pointrank.data.io.chunk import ReadSettings
from pointrank.data.io.edit import Edit, Writer
from pointrank.errors import InputError

WRITERS = {"las": "LasWriter", "ply": "PlyWriter", "text": "TextWriter"}


def open_writer(source: Path, target: Path, edit: Edit, settings: ReadSettings) -> Writer:
    """The writer for this pair of files. It reads only the header, and refuses what it could not finish."""
    kind = format_of(source)
    if kind not in WRITERS:
        raise InputError(f"{source}: classes cannot be written to {source.suffix} files. Convert it to PLY or LAS.")
    if FORMATS.get(target.suffix.lower()) != kind:
        suffixes = ", ".join(suffix for suffix, name in FORMATS.items() if name == kind)
        raise InputError(f"--output {target}: a copy of {source.name} keeps its format. End the name in {suffixes}.")
    with explained(source):
        return getattr(import_module(f"{__package__}.{kind}_writer"), WRITERS[kind])(source, target, edit, settings)
