"""Find point-cloud files in folders and by patterns."""

import glob
import os
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from pointrank.data.datasets.notes import listed
from pointrank.data.io import FORMATS, format_of
from pointrank.errors import InputError

NOT_DATA = re.compile(r"(read_?me|licen[cs]e|notes|changelog)[^/]*\.txt$", re.IGNORECASE)
SIDECARS = (
    *("", ".md", ".pdf", ".html", ".log", ".json", ".geojson", ".yaml", ".yml", ".xml", ".db", ".ini"),
    *(".lax", ".lasx", ".wdp", ".prj", ".wkt", ".mtl", ".shp", ".shx", ".dbf", ".cpg", ".png", ".jpg", ".tif"),
)


def walk(folder: Path) -> list[str]:
    """Every file under `folder`, sorted and with forward slashes, but for hidden ones and macOS's sidecars."""

    def refuse(error: OSError) -> None:
        if os.path.basename(error.filename) != "lost+found":
            raise InputError(f"{error.filename} cannot be opened: {error.strerror}.")

    files: list[str] = []
    visited = set()
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        if (real := os.path.realpath(parent)) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name != "__MACOSX")
        prefix = Path(parent).as_posix()
        files += [f"{prefix}/{name}" for name in names if not name.startswith(".")]
    return sorted(files)


def unread(files: Iterable[str]) -> list[str]:
    """The files that cannot be read as point clouds, and are not of a kind that usually lies beside them."""
    return [file for file in files if os.path.splitext(file)[1].lower() not in (*FORMATS, *SIDECARS)]


def clouds_among(files: list[str], notes: list[str]) -> list[str]:
    """The point clouds among a folder's files. Text files beside other clouds are taken to be about them."""
    formats = {file: FORMATS.get(os.path.splitext(file)[1].lower()) for file in files if not NOT_DATA.search(file)}
    text = [file for file, name in formats.items() if name == "text"]
    other = [file for file, name in formats.items() if name not in (None, "text")]
    if text and other:
        notes.append(f"Skipped, as text beside other clouds is read only where a collection names it: {listed(text)}")
    if skipped := unread(files):
        notes.append(f"Skipped, as their format cannot be read: {listed(skipped)}")
    return other or text


def expand(base: Path, pattern: str, where: str, notes: list[str]) -> list[str]:
    """The point clouds that a file, a folder or a glob names, relative to `base`."""
    pattern = os.path.expanduser(pattern.strip().replace("\\", "/"))
    matches: list[Path] = []
    for spelling in dict.fromkeys([pattern, *(unicodedata.normalize(form, pattern) for form in ("NFC", "NFD"))]):
        if os.path.exists(base / spelling):
            if (base / spelling).is_file():
                format_of(base / spelling)
            matches = [base / spelling]
        else:
            matches = [base / match for match in sorted(glob.glob(spelling, root_dir=base, recursive=True))]
        if matches:
            break
    if not matches:
        raise InputError(f"{where}: nothing matches {base / pattern}. Paths are relative to the collection file.")
    files = [file for match in matches for file in (walk(match) if match.is_dir() else [match.as_posix()])]
    if not (clouds := files if len(matches) == 1 and matches[0].is_file() else clouds_among(files, notes)):
        raise InputError(f"{where}: {base / pattern} has no point-cloud file ({', '.join(FORMATS)}).")
    return [Path(os.path.abspath(file)).as_posix() for file in clouds]


def name_within(base: Path, file: str) -> str:
    """A short name for a file: its path below `base`, if it lies there."""
    prefix = base.as_posix().rstrip("/") + "/"
    return file.removeprefix(prefix) if file.startswith(prefix) else os.path.basename(file)
