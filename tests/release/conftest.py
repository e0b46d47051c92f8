import sys

import pytest

from tests.workflows.fixtures import store, store_template, tiny, tiny_collection  # noqa: F401


@pytest.fixture(autouse=True)
def _own_modules(monkeypatch):
    """Each test imports the user's modules from its own folder."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    for name in ("own_networks", "my_network"):
        sys.modules.pop(name, None)
