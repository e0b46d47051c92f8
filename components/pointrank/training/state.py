"""What a run keeps on disk to go on after a kill."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor

from pointrank.errors import InputError, require_format
from pointrank.files import atomic
from pointrank.training.resources import Measurements, Trace

FORMAT = 2


@dataclass
class RunProgress:
    history: list[Measurements] = field(default_factory=list)
    step_ms: list[float] = field(default_factory=list)
    """The median training step of each epoch."""
    compile_s: float = 0.0
    trace: Trace = field(default_factory=Trace)
    """The first worker's."""
    other_rows: list[Measurements] = field(default_factory=list)
    """Of the other workers' traces."""

    @property
    def best(self) -> Measurements:
        """The earliest epoch with the highest validation score."""
        return max(self.history, key=lambda row: row.get("val/miou", 0.0))


class StateFolder:
    """One file holds the last epoch whole. The best weights are written before it, under their epoch's number."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._last = folder, folder / "last.safetensors"

    def load(self) -> tuple[RunProgress, dict[str, Tensor]]:
        """The progress so far, and the network's and optimiser's tensors; empty for a new run."""
        for leftover in self._folder.glob(".*.partial"):
            leftover.unlink()
        if not self._last.exists():
            return RunProgress(), {}
        tensors = _read(self._last)
        stored = json.loads(tensors.pop("progress").numpy().tobytes())
        require_format(str(self._last), version := stored.pop("format"), FORMAT)
        if version == 1:
            tensors = _from_format_1(tensors)
        return RunProgress(**stored | {"trace": Trace(**stored["trace"])}), tensors

    def save(self, progress: RunProgress, tensors: dict[str, Tensor], weights: dict[str, Tensor]) -> None:
        best = self._best(progress)
        if progress.best is progress.history[-1]:
            _write(best, weights)
        text = json.dumps({"format": FORMAT} | asdict(progress))
        _write(self._last, tensors | {"progress": torch.frombuffer(bytearray(text.encode()), dtype=torch.uint8)})
        for older in set(self._folder.glob("best-*.safetensors")) - {best}:
            older.unlink()

    def best_weights(self, progress: RunProgress) -> dict[str, Tensor]:
        return _read(self._best(progress))

    def _best(self, progress: RunProgress) -> Path:
        return self._folder / f"best-{progress.best['epoch']}.safetensors"


def _from_format_1(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    """It had AdamW's moments under names of its own, and one count of steps for all parameters."""
    renamed = {key: value for key, value in tensors.items() if key.startswith("network.")}
    for name in (key.removeprefix("optimiser.mean.") for key in tensors if key.startswith("optimiser.mean.")):
        for new, old in ("exp_avg", f"mean.{name}"), ("exp_avg_sq", f"square.{name}"), ("step", "steps"):
            renamed[f"optimiser.{new}.network.{name}"] = tensors[f"optimiser.{old}"]
    return renamed


def _write(path: Path, tensors: dict[str, Tensor]) -> None:
    # Copies, because safetensors refuses tensors that share memory; bytes, so that a full disk is an OSError.
    copies = {name: tensor.detach().to("cpu", copy=True).contiguous() for name, tensor in tensors.items()}
    with atomic(path) as scratch:
        scratch.write_bytes(safetensors.torch.save(copies))


def _read(path: Path) -> dict[str, Tensor]:
    try:
        return safetensors.torch.load(path.read_bytes())
    except (safetensors.SafetensorError, FileNotFoundError) as error:
        raise InputError(f"{path} is damaged ({error}). Delete {path.parent} to train this run afresh.") from None
