"""The score history in a Torch-Points3D checkpoint."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from pointrank.analysis.records import RunRecord
from pointrank.errors import InputError
from pointrank.files import fingerprint
from pointrank.workflows.sources.imported import run_from_history
from pointrank.workflows.sources.safe_unpickler import read_entries

SUFFIXES = (".pt", ".pth")
METRICS = {"miou": "miou", "Imiou": "miou", "Cmiou": "cmiou"}
NOT_SETTINGS = ("dataroot", "fold")


def read_checkpoint(path: Path) -> RunRecord:
    """Each test set is a block. Checkpoints of one configuration that started differently count as seeds."""
    saved = read_entries(path, ("stats", "run_config"))
    if not isinstance(saved.get("stats"), dict):
        raise InputError(f"{path} is not a Torch-Points3D checkpoint: it has no score history.")
    scores = _scores(path, saved["stats"])
    if not any(key.startswith("test/block/") for key in scores):
        raise InputError(f"{path} has no segmentation scores on test data (miou or Imiou), so it cannot be ranked.")
    config = _section(saved, "run_config")
    data, training, model = (
        _section(config, "data"),
        _section(config, "training"),
        config.get("model_name") or path.stem,
    )
    dataset = str(data.get("class") or "Torch-Points3D").rpartition(".")[2].removesuffix("Dataset")
    settings = [
        _section(config, "models").get(str(model)),
        {key: value for key, value in data.items() if key not in NOT_SETTINGS},
        [training.get(key) for key in ("optim", "batch_size")],
    ]
    params = {
        "model.name": model,
        "model.config": fingerprint(settings)[:6],
        "train.seed": fingerprint([next(iter(series.values())) for series in scores.values()])[:6],
        "data.name": dataset,
        "data.digest": fingerprint(["Torch-Points3D", dataset, data.get("category")]),
        "data.fold": data.get("fold"),
        "data.scene": "shapes" if "test/cmiou" in scores else None,
    }
    return run_from_history(path, params, scores)


def _section(config: dict[str, Any], key: str) -> dict[str, Any]:
    return config[key] if isinstance(config.get(key), dict) else {}


def _scores(path: Path, stats: dict[str, Any]) -> dict[str, dict[int, float]]:
    """Fractions by metric key and epoch. Every stage but train and val is a test set."""
    scores: dict[str, dict[int, float]] = defaultdict(dict)
    for stage, rows in stats.items():
        if not isinstance(rows, list) or not all(
            isinstance(row, dict) and type(row.get("epoch")) is int for row in rows
        ):
            raise InputError(f"{path} is not a Torch-Points3D checkpoint: its history of {stage} has no epochs.")
        for name, metric in METRICS.items():
            if stage in ("train", "val"):
                key = f"{stage}/{metric}"
            else:
                key = f"test/block/{stage}" if metric == "miou" else "test/cmiou"
            if series := {row["epoch"]: row[name] / 100 for row in rows if _is_score(row.get(name))}:
                if key in scores:
                    raise InputError(f"{path} has {name} on several test sets, which cannot be joined into one score.")
                scores[key] = series
    return scores


def _is_score(value: Any) -> bool:
    return isinstance(value, int | float) and 0 <= value <= 100
