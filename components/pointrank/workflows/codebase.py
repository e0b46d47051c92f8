"""The code that decides a run's results: pointrank's own, the user's modules, and the libraries that those import."""

import ast
import hashlib
import importlib.metadata
import importlib.util
import os
import pkgutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib.machinery import PathFinder
from pathlib import Path

from pointrank.config import MODELS
from pointrank.config.files import differing, import_from
from pointrank.errors import InputError
from pointrank.files import atomic, fingerprint
from pointrank.models import find_factory

PACKAGE = Path(__file__).resolve().parents[1]
DECIDING = ("batch.py", "workers.py", "data", "ops", "sampling", "models", "inference", "training")
IMPORTERS = ("import_module", "__import__")
NETWORK_MODULES = {f"pointrank.models.{name}" for name in MODELS}
"""Each of these counts only for the runs that use it."""

_imported: dict[Path, str] = {}
"""The digest that each of the user's files had when this process last looked."""


def _digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes().replace(b"\r\n", b"\n")).hexdigest()[:16]


def _own_digest() -> str:
    files = {file.relative_to(PACKAGE).as_posix(): file for file in PACKAGE.rglob("*.py")}
    networks = {f"models/{name}.py" for name in MODELS}
    deciding = [name for name in files if name.partition("/")[0] in DECIDING and name not in networks]
    return fingerprint({name: _digest(files[name]) for name in deciding})[:16]


OWN_DIGEST = _own_digest()  # now, so that it describes the code that this process has loaded


@dataclass(frozen=True)
class Code:
    names: tuple[str, ...]
    """Built-in models, and each `module:factory`."""
    sources: dict[str, str]
    """A digest of pointrank, and of each file."""
    libraries: dict[str, str]
    """Their versions."""
    files: dict[str, Path]
    """The user's own, by their path from the folder that they are imported from."""

    @property
    def parts(self) -> dict[str, str]:
        return self.sources | self.libraries

    @property
    def digest(self) -> str:
        return fingerprint(self.parts)

    @property
    def folders(self) -> list[str]:
        return sorted({str(file.parents[name.count("/")]) for name, file in self.files.items()})

    def require(self) -> "Code":
        """The same code as this process finds it. Refuses source that has changed since the command began."""
        import_from(self.folders)
        found = find_code(self.names)
        if changed := differing(self.sources, found.sources):
            raise InputError(f"The code is not what the command began with: {', '.join(changed)} differs.")
        return found

    def store(self, artifacts: Path) -> None:
        """Keep a copy of the user's files, and what git has not yet been given of those and of pointrank."""
        tracked = defaultdict(list, {PACKAGE: ["."]})
        for name, file in self.files.items():
            with atomic(artifacts / "source" / name) as scratch:
                scratch.write_bytes(file.read_bytes())
            tracked[file.parent].append(file.name)
        if diff := b"".join(_uncommitted(folder, names) for folder, names in tracked.items()):
            with atomic(artifacts / "uncommitted.diff") as scratch:
                scratch.write_bytes(diff)


def find_code(names: Iterable[str]) -> Code:
    """Follow the imports of these models and factories, also those inside functions."""
    names = tuple(names)
    for name in names:
        find_factory(name)
    waiting = [name.partition(":")[0] if ":" in name else f"pointrank.models.{name}" for name in names]
    own = {module.partition(".")[0] for module in waiting} - {"torch"}  # even if they are installed
    sources, libraries, files = {"pointrank": OWN_DIGEST}, {"torch": _version("torch")}, {}
    seen, modules = set(), []
    while waiting:
        module = waiting.pop()
        top, parent = module.partition(".")[0], module.rpartition(".")[0]
        if module in seen or top in sys.stdlib_module_names or (top == "pointrank" and module not in NETWORK_MODULES):
            continue
        seen.add(module)
        if top not in own and _is_installed(top):
            libraries[top] = _version(top)
            continue
        waiting += [parent] if parent else []
        file, folders = _locate(module)
        if file and file.is_file():
            name = "/".join(file.parts[-module.count(".") - 1 - bool(folders) :])
            sources[name] = _digest(file)
            waiting += _imports(file, module if folders else parent) if file.suffix == ".py" else []
            if top != "pointrank":
                files[name] = file
                modules.append(module)
    _forget_if_edited(modules, {file: sources[name] for name, file in files.items()})
    return Code(names, dict(sorted(sources.items())), dict(sorted(libraries.items())), files)


def is_importable(module: str) -> bool:
    import_from([os.getcwd()])
    return any(_locate(module))


def _locate(module: str) -> tuple[Path | None, list[str]]:
    """A module's file and, for a package, its folders. Nothing is imported."""
    parent, _, last = module.rpartition(".")
    if loaded := sys.modules.get(module):
        file, folders = getattr(loaded, "__file__", None), getattr(loaded, "__path__", None)
    elif spec := PathFinder.find_spec(last, _locate(parent)[1]) if parent else importlib.util.find_spec(module):
        file, folders = spec.origin, spec.submodule_search_locations
    else:
        return None, []
    return Path(file).absolute() if file else None, list(folders or ())


def _is_installed(top: str) -> bool:
    file, folders = _locate(top)
    return any({"site-packages", "dist-packages"} & set(Path(place).parts) for place in ([file] if file else folders))


def _version(top: str) -> str:
    try:
        return importlib.metadata.version(top).partition("+")[0]
    except importlib.metadata.PackageNotFoundError:  # its distribution has another name, as that of sklearn has
        file = _locate(top)[0]
        return _digest(file) if file else ""


def _imports(file: Path, package: str) -> Iterator[str]:
    """Every module that a file may import. Where it computes a name, that is any module beside it."""
    with suppress(SyntaxError, ImportError):  # Python could not import such a file either
        for node in ast.walk(ast.parse(file.read_bytes())):
            match node:
                case ast.Import():
                    yield from (alias.name for alias in node.names)
                case ast.ImportFrom():
                    base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
                    yield from (base, *(f"{base}.{alias.name}" for alias in node.names))
                case ast.Call(ast.Name(call) | ast.Attribute(attr=call), [first, *_]) if call in IMPORTERS:
                    if isinstance(first, ast.Constant) and first.value:
                        yield importlib.util.resolve_name(str(first.value), package)
                    else:
                        prefix = package and f"{package}."
                        yield from (found.name for found in pkgutil.iter_modules([str(file.parent)], prefix))


def _forget_if_edited(modules: list[str], digests: dict[Path, str]) -> None:
    """In a Python session that outlives an edit, have the modules imported anew, so that the digest is true."""
    if any(_imported.get(file, digest) != digest for file, digest in digests.items()):
        for module in set(modules) - {"__main__"}:
            sys.modules.pop(module, None)
    _imported.update(digests)


def _uncommitted(folder: Path, names: list[str]) -> bytes:
    """The changes to these files since the last commit, under a line that names it. Empty outside a repository."""

    def git(*words: str) -> bytes:
        command = ["git", "--no-optional-locks", "--literal-pathspecs", *words]
        return subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout

    with suppress(OSError, subprocess.CalledProcessError):
        if diff := git("diff", "--no-color", "--no-ext-diff", "--no-textconv", "HEAD", "--", *names):
            return b"Changes to commit " + git("rev-parse", "HEAD") + diff
    return b""
