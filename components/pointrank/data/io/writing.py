"""Copy a point-cloud file with new classes, and with nothing else changed."""

from importlib import import_module
from pathlib import Path

from pointrank.data.io import FORMATS, format_of
from pointrank.data.io.edit import Edit, Labels, Writer
from pointrank.errors import InputError

__all__ = ["Edit", "Labels", "Writer", "open_writer"]

WRITERS = {"las": "LasWriter", "ply": "PlyWriter", "text": "TextWriter"}


def open_writer(source: Path, target: Path, edit: Edit) -> Writer:
    """The writer for this pair of files. It reads only the header, and refuses what it could not finish."""
    kind = format_of(source)
    if kind not in WRITERS:
        raise InputError(f"{source}: classes cannot be written to {source.suffix} files. Convert it to PLY or LAS.")
    if FORMATS.get(target.suffix.lower()) != kind:
        suffixes = ", ".join(suffix for suffix, name in FORMATS.items() if name == kind)
        raise InputError(f"--output {target}: a copy of {source.name} keeps its format. End the name in {suffixes}.")
    try:
        if not source.stat().st_size:
            raise InputError(f"{source} is empty. Download or export it again.")
        return getattr(import_module(f"{__package__}.{kind}_writer"), WRITERS[kind])(source, target, edit)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{source} cannot be opened: {error.strerror}.") from None
    except Exception as error:  # each library has its own ways to fail on bad bytes
        raise InputError(f"{source} is damaged or cut off ({error}). Download or export it again.") from error
