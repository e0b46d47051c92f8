"""Fixtures for every test. Only pytest and torch are imported here, so that the GPU tests run on a bare machine."""

import os
from pathlib import Path

import pytest
import torch

SHARED = Path(__file__).resolve().parents[2] / "shared"

if not torch.cuda.is_available():
    os.environ["TRITON_INTERPRET"] = "1"  # read when Triton is imported, which collecting any test may do


@pytest.fixture(scope="session", autouse=True)
def _own_environment(tmp_path_factory):
    """Keep the tests away from the user's cache, store and run."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("MLFLOW_", "POINTRANK_", "RAY_ADDRESS"))]:
            patch.delenv(name)
        patch.setenv("POINTRANK_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
        yield


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and peers beside the checkout."""
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the real data in ../shared")
    return SHARED
