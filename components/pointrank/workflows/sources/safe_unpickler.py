"""The plain data in a file from `torch.save`, read without importing or calling anything that the file names."""

import pickle
import struct
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from pointrank.errors import InputError
from pointrank.limits import MAX_CONFIG_DEPTH, MAX_TABLE_BYTES

LEGACY_MAGIC = 0x1950A86A20F9469CFC6C
MAX_VALUES = 2_000_000
NUMPY_CODES = {"f8": "d", "f4": "f", "f2": "e", "i8": "q", "i4": "i"}


class _Placeholder:
    """Stands for every class and function in the file, and only notes what it was given."""

    name = ""
    arguments: tuple[Any, ...] = ()
    state: Any = None

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        self.arguments = arguments

    def __call__(self, *arguments: Any, **keywords: Any) -> "_Placeholder":
        return self

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def __setitem__(self, key: Any, value: Any) -> None:
        """The items of an OrderedDict are weights, which are not needed."""

    def extend(self, items: Any) -> None:
        """Nor are those of a deque."""

    append = extend


class _Reader(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> type:
        return type("Placeholder", (_Placeholder,), {"name": name})

    def persistent_load(self, key: Any) -> None:
        """A tensor's storage is never read."""


def read_entries(path: Path, keys: tuple[str, ...]) -> dict[str, Any]:
    """Those `keys` of the saved dictionary, as dictionaries, lists, strings and numbers. All else becomes None."""
    try:
        saved = _load(path)
        budget = iter(range(MAX_VALUES))
        return {key: _plain(saved[key], budget) for key in keys if isinstance(saved, dict) and key in saved}
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}.") from None
    except Exception:  # a damaged pickle can raise nearly anything
        raise InputError(f"{path} is not a file from torch.save, or is damaged or past the size limits.") from None


def _load(path: Path) -> Any:
    with path.open("rb") as file:
        if file.read(2) != b"PK":
            file.seek(0)
            return _load_legacy(file)
        with zipfile.ZipFile(file) as archive:
            [entry] = [entry for entry in archive.infolist() if entry.filename.endswith("/data.pkl")]
            if entry.file_size > MAX_TABLE_BYTES:
                raise ValueError("too large")
            with archive.open(entry) as stream:
                return _Reader(stream).load()


def _load_legacy(file: IO[bytes]) -> Any:
    """Before PyTorch 1.6: a magic number, a version, facts of the system, and then the object."""
    if _Reader(file).load() != LEGACY_MAGIC:
        raise ValueError("no magic number")
    return [_Reader(file).load() for _ in range(3)][-1]


def _plain(value: Any, budget: Iterator[int], depth: int = 0) -> Any:
    next(budget)  # shared references can make a small file expand without bound
    if depth > 2 * MAX_CONFIG_DEPTH:
        raise ValueError("too deep")
    if isinstance(value, _Placeholder):
        return _plain(_content(value), budget, depth + 1)
    if isinstance(value, dict):
        return {str(key): _plain(item, budget, depth + 1) for key, item in value.items() if isinstance(key, str | int)}
    if isinstance(value, list | tuple):
        return [_plain(item, budget, depth + 1) for item in value]
    return value if isinstance(value, str | int | float) else None


def _content(value: _Placeholder) -> Any:
    """What a NumPy scalar or an OmegaConf node holds."""
    if value.name == "scalar":
        dtype, raw = value.arguments
        raw = raw if isinstance(raw, bytes) else raw.arguments[0].encode("latin-1")
        code = NUMPY_CODES.get(dtype.arguments[0])
        return code and struct.unpack((">" if dtype.state[1] == ">" else "<") + code, raw)[0]
    if isinstance(value.state, dict):
        return next((value.state[key] for key in ("_content", "_val", "content", "val") if key in value.state), None)
    return None
