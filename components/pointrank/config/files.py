"""Options that come from a YAML file, and the paths among them."""

import difflib
import os
import re
import sys
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from pointrank.errors import InputError, require_format

FORMAT = 1
_CHECKPOINT_NAME = r"[0-9a-f]{32}|(runs|models|builtin):.*"
PATH_UNLESS = {
    "data": r"demo(-shapes|-rooms)?",
    **dict.fromkeys(("labels", "codes"), r"(?!.*\.ya?ml$).*"),
    "space": r"default|pareto|training.set|constant.(radius|density)|radius.and.density|\{.*",
    "checkpoint": _CHECKPOINT_NAME,
    "init": _CHECKPOINT_NAME,
    "storage": r"(?!sqlite:///).*",
    **dict.fromkeys(("input", "output", "out", "predicted", "source"), ""),
}
"""The options that hold a path, each with the values that are none."""
PATH_PREFIX = re.compile(r"sqlite:///|sampling-paper:|")


class Origin(BaseModel):
    """What a run notes in its config.yaml, so that a repeat can say what differs."""

    format: int = FORMAT
    command: str
    run: str
    data: dict[str, str]
    code: dict[str, str]
    folders: list[str] = []
    """Where the user's own modules were imported from."""
    threads: int | None = None


def differing(then: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
    """The names of the digests that are not the same."""
    return sorted(name for name in then.keys() | now.keys() if then.get(name) != now.get(name))


def read_config(path: Path, known: Collection[str]) -> dict[str, Any]:
    """The options in a file, with their paths made absolute. Modules beside a hand-written file become importable."""
    from pointrank.textfiles import read_yaml

    document = read_yaml(path)
    try:
        values = named(document, [*(name for name in known if name != "config"), "origin"], "the file")
    except InputError as error:
        origin = document.get("origin") if isinstance(document, dict) else None
        advice = f" It was written by `pointrank {origin.get('command')}`." if isinstance(origin, dict) else ""
        raise InputError(f"{path}: {error}{advice}") from None
    folder = path.parent.resolve()
    if "origin" not in values:
        import_from([str(folder)])
    return {name: anchored(name, value, folder) for name, value in values.items() if value is not None}


def parse_origin(block: Any) -> Origin:
    require_format("The config's origin", block.get("format") if isinstance(block, dict) else None, FORMAT)
    try:
        return Origin.model_validate(block)
    except ValidationError:
        raise InputError("The config's origin is damaged. Remove that block.") from None


def anchored(name: str, value: Any, folder: Path) -> Any:
    """The value of the option `name`, in a form that means from any working folder what it means in `folder`."""
    if name == "variants" and isinstance(value, dict):
        return {key: anchored("variant", options, folder) for key, options in value.items()}
    if name == "variant" and isinstance(value, dict):
        return {key: anchored(option_name(key), item, folder) for key, item in value.items()}
    if name not in PATH_UNLESS or not isinstance(value, str | int) or value == "":
        return value
    if re.fullmatch(PATH_UNLESS[name], text := str(value).strip(), re.IGNORECASE | re.DOTALL):
        return value
    path = PATH_PREFIX.sub("", text, count=1)
    return text.removesuffix(path) + os.path.abspath(folder / os.path.expanduser(path))


def portable(values: Mapping[str, Any]) -> dict[str, Any]:
    """Options that mean from any folder what these mean from the working one."""
    return {name: anchored(name, value, Path.cwd()) for name, value in values.items()}


def import_from(folders: Collection[str]) -> None:
    """Let Python find modules in `folders`, after all the places that it searches already."""
    sys.path.extend(folder for folder in folders if folder not in sys.path)


def option_name(key: object) -> str:
    """`Batch size`, `--batch-size` and `batch_size` are one name. What follows a dot is the user's own, and stays."""
    head, dot, rest = str(key).strip().partition(".")
    return re.sub(r"[\s_-]+", "_", head.lstrip("-").lower()) + dot + rest


def named(block: Any, known: Collection[str], where: str) -> dict[str, Any]:
    """`block` under the names in `known`. A known name that ends in a dot stands for all that begin with it."""
    if not isinstance(block, Mapping):
        raise InputError(f"{where} must hold `name: value` lines, with a space after each colon.")
    values = {}
    for key, value in block.items():
        if isinstance(key, int):  # what a decimal comma leaves of {low: 0,5}
            raise InputError(f"{where} has the stray number {key}. Write decimals with a point, as in 0.5.")
        name = option_name(key)
        if "".join(name.partition(".")[:2]) not in known or name.endswith("."):
            close = difflib.get_close_matches(name, known, 1)
            advice = f"Did you mean {close[0]}?" if close else f"Choose from {', '.join(known)}."
            raise InputError(f"{where} has the unknown key '{key}'. {advice}")
        if name in values:
            raise InputError(f"{where} gives {name} twice. Remove one.")
        values[name] = value
    return values
