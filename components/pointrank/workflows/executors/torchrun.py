"""The place of a process that torchrun has started, or any launcher that sets the same variables."""

import os

from pointrank.errors import InputError
from pointrank.workflows.executors.interface import Link
from pointrank.workflows.executors.local import find_devices

VARIABLES = ("RANK", "WORLD_SIZE", "MASTER_ADDR", "MASTER_PORT")


def launched_workers() -> int:
    """How many processes torchrun has started, if this is one of them; else 1."""
    return _number("WORLD_SIZE") if all(os.environ.get(name) for name in VARIABLES) else 1


def launched_link(option: str) -> Link:
    """That of a process which torchrun has started."""
    place = _number("LOCAL_RANK", 0)
    device = find_devices(option, max(_number("LOCAL_WORLD_SIZE"), place + 1))[place]
    return Link(device, rank=_number("RANK"), workers=launched_workers())


def _number(variable: str, default: int = 1) -> int:
    if not (text := os.environ.get(variable) or str(default)).isdecimal():
        raise InputError(f"{variable}={text} must be a whole number, as torchrun sets it.")
    return int(text)
