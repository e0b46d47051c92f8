"""`--out`: a copy of a run's artifacts, in a folder that may also hold earlier copies and the user's own files."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pointrank.console import say
from pointrank.errors import InputError, require_format
from pointrank.files import atomic, can_write, one_at_a_time, write_json

FORMAT = 1
MANIFEST = ".pointrank-out.json"
MOST_NAMED = 8

Copies = dict[str, dict[str, str]]
"""For each command that wrote to the folder, the hash of each file that it wrote."""


class OutFolder:
    """Only a file that the manifest lists, with the contents that it lists, is ever replaced or deleted."""

    def __init__(self, path: Path, kind: str) -> None:
        if not can_write(path):
            raise InputError(f"--out {path} is not a folder that you can write to. Choose another place.")
        self.path, self._kind = path, kind
        self._read_manifest()

    def update(self, artifacts: Path) -> None:
        """Copy `artifacts` here, and delete what is left of the copy that they supersede."""
        new = {
            file.relative_to(artifacts).as_posix(): digest for file in artifacts.rglob("*") if (digest := _hash(file))
        }
        with one_at_a_time("copy", str(self.path.resolve())):
            if not (self.path / MANIFEST).exists() and _is_first_release(self.path):
                self._set_aside({name.partition("/")[0] for name in new})
            copies = self._read_manifest()
            ours = {name for files in copies.values() for name in files if files[name] == _hash(self.path / name)}
            stale = ours.intersection(self._superseded(copies, new)) - new.keys()
            kept = [name for name in new if name not in ours and self._is_taken(name, new[name])]
            self._write_manifest(copies | {"unfinished": copies.get("unfinished", {}) | new})  # in case of a kill
            for name in stale:
                self._delete(name)
            for name in new.keys() - kept:
                with atomic(self.path / name, sync=False) as scratch:
                    shutil.copyfile(artifacts / name, scratch)
            remaining = ours - stale - new.keys()
            others = {kind: {name: files[name] for name in remaining & files.keys()} for kind, files in copies.items()}
            self._write_manifest(others | {self._kind: {name: new[name] for name in new.keys() - kept}})
        if kept:
            names = ", ".join(sorted(kept)[:MOST_NAMED]) + (", ..." if len(kept) > MOST_NAMED else "")
            say(
                f"Not replaced in {self.path}, since you wrote or changed them: {names}. The run in MLflow has its own."
            )

    def _superseded(self, copies: Copies, new: dict[str, str]) -> Iterable[str]:
        """The files of the same command, and those of any report that gives way to this one."""
        for kind, files in copies.items():
            if kind in (self._kind, "unfinished"):
                yield from files
            elif "report.html" in files and "report.html" in new:
                yield from files.keys() - {"config.yaml"}

    def _is_taken(self, name: str, digest: str) -> bool:
        target = self.path / name
        return _hash(target) != digest if os.path.lexists(target) else not can_write(target.parent)

    def _delete(self, name: str) -> None:
        if (self.path / name).resolve().is_relative_to(self.path.resolve()):
            (self.path / name).unlink()
            with suppress(OSError):  # at the first folder that is not empty
                for folder in Path(name).parents[:-1]:
                    (self.path / folder).rmdir()

    def _set_aside(self, names: set[str]) -> None:
        """Without a manifest, nothing tells which of these the user has changed."""
        if found := [name for name in names - {"config.yaml"} if os.path.lexists(self.path / name)]:
            aside = Path(tempfile.mkdtemp(prefix="earlier-", dir=self.path))
            for name in found:
                (self.path / name).rename(aside / name)
            say(f"The results of an earlier release in {self.path} are now in {aside}.")

    def _read_manifest(self) -> Copies:
        try:
            stored = json.loads((self.path / MANIFEST).read_bytes())
            version, copies = stored["format"], {kind: dict(files) for kind, files in stored["copies"].items()}
        except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
            return {}
        require_format(str(self.path / MANIFEST), version, FORMAT)
        return copies

    def _write_manifest(self, copies: Copies) -> None:
        write_json(self.path / MANIFEST, {"format": FORMAT, "copies": {kind: v for kind, v in copies.items() if v}})


def _hash(file: Path) -> str | None:
    if not file.is_file():
        return None
    with file.open("rb") as contents:
        return hashlib.file_digest(contents, "sha256").hexdigest()


def _is_first_release(folder: Path) -> bool:
    """Whether the folder holds a copy by release 0.1.0, which wrote no manifest."""
    records = [folder / name for name in ("run.json", "summary.json", "sweep.json", "data.json")]
    has_record = any(file.is_file() and b'\n "format": 1,' in file.read_bytes() for file in records)
    return has_record or all((folder / name).is_file() for name in ("report.html", "ranks.csv", "fr.csv"))
