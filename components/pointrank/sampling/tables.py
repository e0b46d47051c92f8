"""Tables that fill themselves from the modules of a package, so that a new entry is one class in one file."""

import importlib
import pkgutil


def import_members(package: str) -> None:
    for module in pkgutil.iter_modules(importlib.import_module(package).__path__):
        importlib.import_module(f"{package}.{module.name}")
