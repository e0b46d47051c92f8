"""Which code a run used."""

import functools
import subprocess
from contextlib import suppress
from pathlib import Path

import pointrank


@functools.cache
def code_version() -> str:
    """The release and, in a checkout, the commit: `0.1.0`, `0.1.0+g765f49d2c1aa` or `0.1.0+g765f49d2c1aa-dirty`."""
    checkout = Path(pointrank.__file__).resolve().parents[2]
    if (checkout / ".git").exists() and (checkout / "MLproject").exists():
        with suppress(OSError, subprocess.CalledProcessError):
            commit = _git(checkout, "rev-parse", "--short=12", "HEAD")
            changed = _git(checkout, "status", "--porcelain", "components")
            return f"{pointrank.__version__}+g{commit}{'-dirty' if changed else ''}"
    return pointrank.__version__


def _git(checkout: Path, *arguments: str) -> str:
    command = ["git", "--no-optional-locks", *arguments]
    return subprocess.run(command, cwd=checkout, capture_output=True, text=True, check=True).stdout.strip()
