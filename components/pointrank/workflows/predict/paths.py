"""Which file is written for which."""

import os
import re
from pathlib import Path

from pointrank.console import say
from pointrank.data.datasets.finding import NOT_DATA, walk
from pointrank.data.io import FORMATS, format_of
from pointrank.data.io.chunk import Reading
from pointrank.data.io.text import text_layout
from pointrank.errors import InputError

COPC_NAME = re.compile(r"\.copc(?=\.laz$)", re.IGNORECASE)


def pair_up(source: Path, output: Path) -> dict[Path, Path]:
    """The output of each input. None of them is an input, under any name."""
    if source.is_dir():
        if output.is_file() or (output.suffix.lower() in FORMATS and not output.is_dir()):
            raise InputError(f"--output {output}: --input is a folder, so name a folder here too.")
        if output.is_dir() and output.samefile(source):
            raise InputError(f"--output {output} is the input folder, which is never written to. Name another.")
        pairs = _targets(source, _clouds_in(source, output), output)
    elif not source.is_file():
        raise InputError(f"--input: {source} does not exist. Give a point-cloud file or a folder of them.")
    elif format_of(source) and (output.is_dir() or not output.suffix):
        pairs = _targets(source.parent, [source], output)
    else:
        pairs = {source: output}
        if COPC_NAME.search(output.name):
            say(f"{output.name} will be plain LAZ, which some programs refuse under a name with .copc.")

    inputs = {_identity(path) for path in pairs if path.exists()}
    for target in pairs.values():
        if target.is_dir():
            raise InputError(f"--output: {target} is a folder, where a file is to be written. Move it away.")
        if target.exists() and _identity(target) in inputs:
            raise InputError(f"--output: {target} is an input, which is never replaced. Name another place.")
    for folder in {target.parent for target in pairs.values()}:
        nearest = next(path for path in (folder, *folder.parents) if path.exists())
        if not nearest.is_dir() or not os.access(nearest, os.W_OK):
            raise InputError(f"--output {output}: {nearest} is not a folder that you can write to. Choose another.")
    return pairs


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def _clouds_in(folder: Path, output: Path) -> list[Path]:
    files = [Path(name) for name in walk(folder) if Path(name).suffix.lower() in FORMATS and not NOT_DATA.search(name)]
    if (written := output.resolve()).is_relative_to(folder.resolve()):
        files = [file for file in files if not file.resolve().is_relative_to(written)]
    if any(format_of(file) != "text" for file in files):
        files = [file for file in files if format_of(file) != "text" or _holds_points(file)]
    if not files:
        raise InputError(f"--input: {folder} has no point-cloud file ({', '.join(FORMATS)}).")
    return files


def _holds_points(text: Path) -> bool:
    """Text beside other clouds is often a note or an index."""
    try:
        return bool(text_layout(text, Reading()))
    except (InputError, OSError) as error:
        say(f"Passed over: {error}")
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
