"""A checkpoint as an MLflow model: the files that make it one, and the object that MLflow serves."""

import os
import platform
import shutil
import threading
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import yaml
from mlflow import pyfunc
from mlflow.models import Model, ModelSignature
from mlflow.types import ColSpec, ParamSchema, ParamSpec, Schema

import pointrank
from pointrank.errors import InputError
from pointrank.inference.classifier import Classifier
from pointrank.inference.metadata import Metadata

if TYPE_CHECKING:
    import pandas as pd

FACTORY_VARIABLE = "POINTRANK_MODEL"
"""Names the `module:factory` of a user's own network to a server, as `--model` does to a command."""
REQUIREMENTS = (
    *("mlflow", "torch", "numba", "numpy", "scipy", "safetensors", "pydantic"),
    *("filelock", "platformdirs", "psutil", "rich"),
)
COLUMNS = {
    "xyz": ("x", "y", "z"),
    "rgb": ("red", "green", "blue"),
    "normals": ("nx", "ny", "nz"),
    "intensity": ("intensity",),
    "returns": ("return_number", "number_of_returns"),
}


def save_pyfunc(folder: Path) -> None:
    """Make the checkpoint in `folder` an MLflow model that carries its own code. The store is not contacted."""
    package, code = Path(pointrank.__file__).parent, folder / "code" / "pointrank"
    shutil.rmtree(code, ignore_errors=True)
    for source in package.rglob("*"):
        if source.is_file() and "__pycache__" not in (within := source.relative_to(package)).parts:
            (code / within).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, code / within)

    # A local version, as in torch 2.13.0+cpu, is on no index.
    pins = [f"{name}=={metadata.version(name).partition('+')[0]}" for name in REQUIREMENTS]
    python = platform.python_version()
    environments = {
        "python_env.yaml": {"python": python, "build_dependencies": ["pip"], "dependencies": ["-r requirements.txt"]},
        "conda.yaml": {"channels": ["conda-forge"], "dependencies": [f"python={python}", "pip", {"pip": pins}]},
    }
    (folder / "requirements.txt").write_text("\n".join(pins) + "\n", encoding="utf-8")
    for name, environment in environments.items():
        (folder / name).write_text(yaml.safe_dump(environment), encoding="utf-8")
    model = Model(signature=_signature(Metadata.read(folder)))
    pyfunc.add_to_model(model, __name__, code="code", conda_env="conda.yaml", python_env="python_env.yaml")
    model.save(folder / "MLmodel")


def _signature(metadata: Metadata) -> ModelSignature:
    """Coordinates are float64: float32 has steps of half a metre at UTM northings."""
    names = [(column, name == "xyz") for name in ("xyz", *metadata.sample.features) for column in COLUMNS[name]]
    return ModelSignature(
        Schema([ColSpec("double", column, required) for column, required in names]),
        Schema([ColSpec("long", "label"), ColSpec("string", "name"), ColSpec("float", "confidence")]),
        *([ParamSchema([ParamSpec("category", "string", "")])] if metadata.categories else []),
    )


class ServedModel:
    """Takes one cloud as a frame with a row for each point, and returns a row for each."""

    def __init__(self, classifier: Classifier) -> None:
        self._classifier = classifier
        self._lock = threading.Lock()  # a server answers from many threads, and one request uses every core

    def get_raw_model(self) -> Classifier:
        return self._classifier

    def predict(self, frame: "pd.DataFrame", params: Mapping[str, Any] | None = None) -> "pd.DataFrame":
        import pandas as pd

        arrays = {}
        for name in ("xyz", *self._classifier.metadata.sample.features):
            missing = [column for column in COLUMNS[name] if column not in frame]
            if not missing:
                arrays[name] = frame[list(COLUMNS[name])].to_numpy(np.float64)
            elif len(missing) < len(COLUMNS[name]):
                raise InputError(f"The column {missing[0]} is missing. Give all of {', '.join(COLUMNS[name])}.")
        with self._lock:
            labels, probabilities = self._classifier.predict(category=(params or {}).get("category") or None, **arrays)
        names = np.where(labels < 0, "", np.take(self._classifier.classes, probabilities.argmax(axis=1)))
        return pd.DataFrame({"label": labels, "name": names, "confidence": probabilities.max(axis=1)}, frame.index)


def _load_pyfunc(path: str) -> ServedModel:
    """MLflow's entry point."""
    metadata = Metadata.read(Path(path))
    if metadata.is_own_network and not os.environ.get(FACTORY_VARIABLE):
        raise InputError(
            f"This model is a network of your own. If you trust it, set {FACTORY_VARIABLE}={metadata.model}."
        )
    classifier = Classifier.load(Path(path), model=os.environ[FACTORY_VARIABLE] if metadata.is_own_network else None)
    # The kernels are compiled now, so that the first request does not run into the server's time limit.
    classifier.predict(np.random.default_rng(0).random((64, 3)), next(iter(metadata.categories), None))
    return ServedModel(classifier)
