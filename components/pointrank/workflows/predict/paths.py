"""Which file is written for which."""

import os
import re
from contextlib import suppress
from pathlib import Path

from pointrank.console import say
from pointrank.data.datasets.finding import NOT_DATA, unread, walk
from pointrank.data.datasets.notes import listed
from pointrank.data.io import FORMATS, format_of
from pointrank.data.io.chunk import ReadSettings
from pointrank.data.io.text import NotACloudError, text_layout
from pointrank.errors import InputError

COPC_NAME = re.compile(r"\.copc(?=\.laz$)", re.IGNORECASE)


def pair_up(source: Path, output: Path, settings: ReadSettings) -> tuple[dict[Path, Path], list[str]]:
    """The output of each input, and lines that name the files that are skipped. No output is an input, by any name."""
    skipped: list[str] = []
    if source.is_dir():
        if output.is_file() or (output.suffix.lower() in FORMATS and not output.is_dir()):
            raise InputError(f"--output {output}: --input is a folder, so name a folder here too.")
        if output.is_dir() and output.samefile(source):
            raise InputError(f"--output {output} is the input folder, which is never written to. Name another.")
        pairs = _targets(source, _clouds_in(source, output, settings, skipped), output)
    elif not source.is_file():
        raise InputError(f"--input: {source} does not exist. Give a point-cloud file or a folder of them.")
    elif format_of(source) and (output.is_dir() or not output.suffix):
        pairs = _targets(source.parent, [source], output)
    else:
        pairs = {source: output}
        if COPC_NAME.search(output.name):
            say(f"{output.name} will be plain LAZ, which some programs refuse under a name with .copc.")

    existing = [target for target in pairs.values() if target.exists()]
    inputs = {_identity(path) for path in pairs if existing and path.exists()}
    for target in existing:
        if target.is_dir():
            raise InputError(f"--output: {target} is a folder, where a file is to be written. Move it away.")
        if _identity(target) in inputs:
            raise InputError(f"--output: {target} is an input, which is never replaced. Name another place.")
    for folder in {target.parent for target in pairs.values()}:
        nearest = next(path for path in (folder, *folder.parents) if path.exists())
        if not nearest.is_dir() or not os.access(nearest, os.W_OK):
            raise InputError(f"--output {output}: {nearest} is not a folder that you can write to. Choose another.")
    return pairs, skipped


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def _clouds_in(folder: Path, output: Path, settings: ReadSettings, skipped: list[str]) -> list[Path]:
    names = [name for name in walk(folder) if not NOT_DATA.search(name)]
    if (written := output.resolve()).is_relative_to(folder.resolve()):
        names = [name for name in names if not Path(name).resolve().is_relative_to(written)]
    files = [file for file in map(Path, names) if file.suffix.lower() in FORMATS]
    notes = {file for file in files if format_of(file) == "text" and _is_note(file, settings)}
    reasons = {"text without points": sorted(map(str, notes)), "not a format that is read": unread(names)}
    for reason, others in reasons.items():
        if others:
            skipped.append(f"Skipped, as {reason}: {listed([os.path.relpath(name, folder) for name in others], 20)}")
    if len(notes) == len(files):
        raise InputError("\n".join([f"--input: {folder} has no point-cloud file ({', '.join(FORMATS)}).", *skipped]))
    return [file for file in files if file not in notes]


def _is_note(text: Path, settings: ReadSettings) -> bool:
    """Text beside clouds is often a note or an index. A cloud that cannot be read fails in its turn."""
    with suppress(InputError, OSError):
        try:
            text_layout(text, settings)
        except NotACloudError:
            return True
    return False


def _targets(folder: Path, sources: list[Path], output: Path) -> dict[Path, Path]:
    """The same names, but that COPC comes out as plain LAZ."""
    taken, pairs = {str(source).lower() for source in sources}, {}
    for source in sources:
        plain = source.with_name(COPC_NAME.sub("", source.name))
        while plain != source and str(plain).lower() in taken:
            plain = plain.with_stem(plain.stem + "_copc")
        taken.add(str(plain).lower())
        pairs[source] = output / plain.relative_to(folder)
    return pairs
