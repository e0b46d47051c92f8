"""A trained network with its metadata: what a checkpoint holds, and what predicts."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
import safetensors.torch
import torch
from numpy.typing import ArrayLike
from torch import nn

from pointrank.data import Cloud, Points
from pointrank.data.points import ATTRIBUTE_WIDTHS
from pointrank.errors import InputError, OutOfMemoryError
from pointrank.inference.clouds import classify
from pointrank.inference.metadata import Metadata
from pointrank.limits import MAX_COORDINATE
from pointrank.models import build_model, restrict_to_parts
from pointrank.models.runtime import forward, pick_device
from pointrank.sampling import Sample, collate

WEIGHTS_FILE = "weights.safetensors"
NO_LABEL = -1


class Classifier:
    def __init__(self, metadata: Metadata, network: nn.Module, device: torch.device | str) -> None:
        self.metadata, self.device = metadata, torch.device(device)
        self.network = network.to(self.device).eval()

    @property
    def classes(self) -> tuple[str, ...]:
        """The names of the columns of probabilities."""
        return self.metadata.classes

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.metadata.write(folder)
        # Copies, because safetensors refuses tensors that share memory, as tied weights do.
        weights = {name: tensor.cpu().contiguous().clone() for name, tensor in self.network.state_dict().items()}
        (folder / WEIGHTS_FILE).write_bytes(safetensors.torch.save(weights))

    @classmethod
    def load(cls, folder: Path, device: str = "auto", model: str | None = None) -> Self:
        """Read a `model/` folder. Nothing is unpickled, and a user's own network is built only from `model`."""
        metadata, path = Metadata.read(folder), folder / WEIGHTS_FILE
        if metadata.is_own_network and model is None:
            raise InputError(
                f"{folder} holds the weights of a network of your own, {metadata.model!r}. A checkpoint cannot have"
                " code imported, so if you trust that module, name its factory with --model."
            )
        chosen = pick_device(device)
        network = build_model(model or metadata.model, metadata.spec)
        try:
            weights = safetensors.torch.load(path.read_bytes())
        except (OSError, safetensors.SafetensorError) as error:
            raise InputError(f"{path} cannot be read ({error}). Copy the checkpoint again.") from None
        try:
            network.load_state_dict(weights)
        except RuntimeError:
            raise InputError(
                f"{path} does not fit the network {model or metadata.model}; its metadata names {metadata.model}."
                " Use the network and the release that trained it."
            ) from None
        return cls(metadata, network, chosen)

    def predict(
        self, xyz: ArrayLike, category: str | None = None, **features: ArrayLike
    ) -> tuple[np.ndarray, np.ndarray]:
        """Classify one cloud, given as [n, 3] coordinates in metres with z up.

        Returns each point's class code [n], as `pointrank predict` writes it, and its probabilities [n, classes].
        A point without finite coordinates gets the code -1 and no probability. `features` are those that the model
        was trained with, on any usual scale: `rgb` [n, 3], `normals` [n, 3], `intensity` [n], and `returns` [n, 2]
        (return number, number of returns). `category` names the kind of a shape.
        """
        points = _as_points(xyz, features)
        kind = self.metadata.category(category)
        labels = np.full(len(points), NO_LABEL, np.int64)
        probabilities = np.zeros((len(points), len(self.classes)), np.float32)
        if (np.abs(points.xyz) <= MAX_COORDINATE).all(axis=1).any():
            for piece, found in classify(self, Cloud.from_points(points, category=kind)):
                labels[piece.index], probabilities[piece.index] = (
                    np.take(self.metadata.codes, found.argmax(axis=1)),
                    found,
                )
        return labels, probabilities

    @torch.no_grad()
    def run(self, samples: Sequence[Sample]) -> list[np.ndarray]:
        """Each sample's class probabilities, from one pass through the network."""
        try:
            batch = collate(samples, self.metadata.sample).to(self.device)
            logits = restrict_to_parts(forward(self.network, batch), batch.category, self.metadata.spec)
        except torch.OutOfMemoryError:
            raise OutOfMemoryError(f"{self.device} has too little free memory to predict. Use --device cpu.") from None
        # With the few classes of a scene, softmax is several times faster along the middle axis.
        padded = logits.transpose(1, 2).softmax(dim=1).transpose(1, 2).cpu().numpy()
        found = [rows[: len(sample.rows)] for rows, sample in zip(padded, samples, strict=True)]
        if not all(np.isfinite(rows).all() for rows in found):
            raise InputError("The network's output is not finite, so its weights are unusable. Use another checkpoint.")
        return found


def _as_points(xyz: ArrayLike, features: dict[str, ArrayLike]) -> Points:
    if unknown := set(features) - set(ATTRIBUTE_WIDTHS):
        raise InputError(f"Unknown feature {min(unknown)}. Choose from {', '.join(ATTRIBUTE_WIDTHS)}.")
    coordinates = _columns("xyz", xyz, 3)
    count = len(coordinates)
    attributes = {name: _columns(name, values, ATTRIBUTE_WIDTHS[name]) for name, values in features.items()}
    for name, values in attributes.items():
        if len(values) != count:
            raise InputError(f"{name} has {len(values)} rows and xyz has {count}. Give one row for each point.")
    return Points(coordinates, np.full(count, NO_LABEL, np.int16), np.arange(count), attributes)


def _columns(name: str, values: ArrayLike, width: int) -> np.ndarray:
    try:
        array = np.asarray(values, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of numbers: {error}.") from None
    if array.ndim == 1 and (width == 1 or not array.size):
        array = array.reshape(-1, width)
    if array.shape[1:] != (width,):
        raise InputError(f"{name} has the shape {list(array.shape)}. Give an array of [points, {width}].")
    return array
