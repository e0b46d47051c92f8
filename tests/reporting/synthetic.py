"""Synthetic runs, as records and in a store, for the tests of the report."""

import io
import json
import sqlite3
import uuid
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from pointrank.analysis import ranking
from pointrank.analysis.records import RunRecord
from pointrank.analysis.tradeoff import Weights
from pointrank.config import MODELS
from pointrank.reporting.clouds import Picture

PUBLISHED = Path(__file__).with_name("published")
CLASSES = ("ground", "building", "vegetation")
PROBES = {"permutation": [1], "rotation_z": [45, 90, 180], "scale": [0.5, 0.8, 2], "noise": [0.05, 0.1, 0.3]}


def record(model, skill=0.7, seed=0, *, epochs=8, blocks=6, seconds=100.0, memory=20.0, probes=None, **params):
    """A finished run whose scores rise towards `skill`. In `params`, data_fold stands for data.fold, and so on."""
    rng = np.random.default_rng([seed, *model.encode(), *str(params).encode()])
    epoch = np.arange(1.0, epochs + 1)

    def curve(level):
        return np.clip(level * (1 - 0.5 * np.exp(-5 * epoch / epochs)) + rng.normal(0, 0.01, epochs), 0, 1)

    history = {"epoch": epoch, "time/elapsed_s": epoch * seconds / epochs}
    for split, gain in (("train", 0.08), ("val", 0.04), ("test", 0)):
        sites = {f"site {index + 1}": curve(skill + gain + 0.1 * np.sin(index)) for index in range(blocks)}
        history[f"{split}/miou"] = np.mean(list(sites.values()), axis=0)
        history |= {f"{split}/iou/{name}": curve(skill + gain) for name in CLASSES}
        for site, scores in sites.items():
            history |= {f"{split}/block/{site}": scores, f"{split}/{site}/miou": scores}
    best = int(history["val/miou"].argmax())
    summary = {key: float(values[best]) + 0.01 for key, values in history.items() if key.startswith(("val/", "test/"))}
    summary |= {"format": 1, "parameters": round(seconds * 1000), "epochs": epochs, "best_epoch": best + 1}
    summary |= {"time/total_s": seconds, "time/best_s": history["time/elapsed_s"][best], "time/step_ms": seconds}
    summary |= {"time/train_s": 0.8 * seconds, "time/latency_ms": seconds / 10, "flops": 1e7 * seconds}
    summary |= {"test/oa": skill + 0.15, "test/macc": skill + 0.1}
    summary |= {"memory/mean_pct": memory, "memory/peak_pct": 1.2 * memory}
    summary |= {"memory/mean_mb": 80 * memory, "memory/peak_mb": 96 * memory}
    for probe, strengths in (probes or {}).items():
        summary["probe/clean/miou"] = skill
        for step, strength in enumerate(strengths, 1):
            loss = 0 if probe == "permutation" else step * (1 - skill) / 10
            summary |= {f"probe/{probe}/{strength}/miou": skill - loss, f"probe/{probe}/{strength}/agreement": 1 - loss}
    time = np.linspace(0, seconds, 50)
    resources = {"time_s": time, "memory_pct": memory * (1.1 - np.exp(-20 * time / seconds) + 0.1 * rng.random(50))}

    def artifact(name):
        if name == "resources.csv":
            return pd.DataFrame(resources).to_csv(index=False).encode()
        return picture(skill) if name == "prediction.npz" else None

    given = {"model.name": model, "train.seed": seed, "train.epochs": epochs, "train.steps": 40}
    given |= {"train.batch_size": 4, "sampling.points": 4096}
    given |= {"train.preset": "quick", "sampling.sampler": "radius", "sampling.radius": 20.0}
    given |= {"data.name": "towns", "data.digest": "d0", "data.split": "s0", "data.scene": "aerial"}
    given |= {"hardware.name": "CPU, 2 threads", "hardware.memory": "host", "code.version": "0.1.0"}
    given |= {key.replace("_", ".", 1): value for key, value in params.items()}
    return RunRecord(
        f"{model} s{seed}",
        {key: str(value) for key, value in given.items()},
        summary,
        history,
        id=uuid.uuid4().hex,
        artifact=artifact,
    )


def picture(skill):
    rng, stored = np.random.default_rng(0), io.BytesIO()
    xyz = rng.random((2000, 3)) * [60, 40, 2]
    truth = (xyz[:, 0] // 20).astype(int)
    predicted = np.where(rng.random(len(xyz)) < skill, truth, 0)
    Picture.of({"xyz": xyz, "truth": truth, "predicted": predicted, "classes": CLASSES, "dataset": "site 1"}).save(
        stored
    )
    return stored.getvalue()


def scored(model, score, seed=0, val=0.5, **params):
    """A run with just these final scores."""
    run = record(model, seed=seed, epochs=2, blocks=2, **params)
    return replace(run, summary=run.summary | {"test/miou": score, "val/miou": val})


def field(models, seeds=1, **options):
    """Runs of that many models, which differ in accuracy, time and memory."""
    rng = np.random.default_rng(models)
    names = [*MODELS, *(f"lab.networks:variant_{index}" for index in range(models))][:models]
    traits = zip(names, rng.uniform(0.62, 0.74, models), *rng.uniform([60, 10], [900, 70], (models, 2)).T, strict=True)
    return [
        record(name, skill, seed, seconds=seconds, memory=memory, **options)
        for name, skill, seconds, memory in traits
        for seed in range(seeds)
    ]


def compare(records, weights=(0.2, 0.5, 0.9), alpha=0.05, selection="val"):
    imported = [run for run in records if run.imported]
    return ranking.compare(records, list(map(Weights.parse, weights)), alpha, selection, imported)[0]


def put_in_store(folder, records, status="FINISHED", tags=None, artifacts=True):
    """Add runs to the default experiment of `folder`/mlflow.db. SQL takes a second, and the client minutes."""
    own_tags = {"pointrank.kind": "train", "pointrank.format": "1", "pointrank.complete": "true"} | (tags or {})
    with closing(sqlite3.connect(folder / "mlflow.db")) as database, database:

        def insert(table, columns, rows):
            marks = ", ".join("?" * len(columns.split(",")))
            database.executemany(f"INSERT INTO {table} ({columns}) VALUES ({marks})", rows)

        for started, run in enumerate(records):
            home = folder / "mlruns" / "0" / run.id / "artifacts"
            columns = "run_uuid, name, status, start_time, lifecycle_stage, artifact_uri, experiment_id, user_id"
            insert("runs", columns, [(run.id, run.name, status, started, "active", home.as_uri(), 0, "")])
            insert("params", "run_uuid, key, value", [(run.id, *item) for item in run.params.items()])
            insert("tags", "run_uuid, key, value", [(run.id, *item) for item in own_tags.items() if item[1]])
            if artifacts:
                latest = {key: values[-1] for key, values in run.history.items()} | run.summary
                rows = [(run.id, key, float(value), 0, 0, False) for key, value in latest.items()]
                insert("latest_metrics", "run_uuid, key, value, timestamp, step, is_nan", rows)
                home.mkdir(parents=True)
                (home / "summary.json").write_text(json.dumps(run.summary))
                pd.DataFrame(run.history).to_csv(home / "history.csv", index=False)
                (home / "resources.csv").write_bytes(run.artifact("resources.csv"))
