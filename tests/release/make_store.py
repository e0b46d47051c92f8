"""Fill store/. Run it with release 0.1.0 (commit f9a3f25) on the path, and never with a later one."""

import json
import os
import shutil
import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path

from pointrank.data.demo import towns

import pointrank
from pointrank.tracking import store

FOLDER = Path(__file__).absolute().parent / "store"
HOME = "/home/user/survey"
"""Stands for the folder in which the store was made."""
LEFT_OUT = shutil.ignore_patterns(
    "code", "tables", "figures", "conda.yaml", "python_env.yaml", "*.txt", "*.png", "*.html", "*.lock"
)
SHARED = {"data": "data/collection.yaml", "epochs": 3, "steps": 10, "points": 256, "batch_size": 2, "device": "cpu"}
MODELS = "own_networks:Pointwise,own_networks:narrow"


def write_data():
    Path("data").mkdir()
    for number, name in enumerate(("train", "val", "north", "south")):
        towns._write_site(Path(f"data/{name}.laz"), towns.Site(name, 44, 0.6, 2, 0.03, 0.5, 2), number)
    Path("data/collection.yaml").write_text(
        "# Synthetic data.\nclasses: [ground, building, vegetation]\ndatasets:\n"
        "  home: {train: train.laz, val: val.laz}\n  north: {test: north.laz}\n  south: {test: south.laz}\n"
    )
    Path("space.yaml").write_text("grid: {radius: [10, 20, 30]}\n")


def run_commands():
    sweep = SHARED | {"model": "own_networks:Pointwise", "space": "space.yaml", "study": "radii", "trials": 2}
    commands = {"benchmark": SHARED | {"models": MODELS, "register_as": "town"}, "sweep": sweep}
    runs = {name: {"options": given, "id": pointrank.run(name, **given).run_id} for name, given in commands.items()}
    os.environ["INTERRUPT_AT_STEP"] = "25"
    with suppress(KeyboardInterrupt):
        pointrank.run("train", model="own_networks:Pointwise", **SHARED)
    (interrupted,) = store.search(store.experiment_id(), "attributes.status = 'KILLED'")
    return runs | {"interrupted": {"id": interrupted.info.run_id}}


def keep(scratch, runs):
    (FOLDER / "runs.json").write_text(json.dumps(runs, indent=1) + "\n")
    shutil.copy("space.yaml", FOLDER)
    unfinished = f"cache/runs/{runs['interrupted']['id']}"
    for source, target in {"data": "data", "mlruns": "artifacts", unfinished: unfinished}.items():
        shutil.rmtree(FOLDER / target.partition("/")[0], ignore_errors=True)
        shutil.copytree(source, FOLDER / target, ignore=LEFT_OUT)
    for name in ("mlflow", "optuna"):
        with closing(sqlite3.connect(f"{name}.db")) as database:
            (FOLDER / f"{name}.sql").write_text("\n".join(database.iterdump()) + "\n")
    for file in FOLDER.rglob("*"):
        if file.suffix in (".sql", ".json", ".jsonl", ".csv", ".yaml"):
            file.write_bytes(file.read_bytes().replace(scratch.encode(), HOME.encode()))


if __name__ == "__main__":
    # As long as HOME, so that positions in a journal stay right.
    with tempfile.TemporaryDirectory(prefix="old-", dir="/tmp") as scratch:
        assert len(scratch) == len(HOME)
        os.chdir(scratch)
        os.environ.update(POINTRANK_CACHE=f"{scratch}/cache", LOGNAME="user")
        shutil.copy(FOLDER / "own_networks.py", scratch)
        write_data()
        keep(scratch, run_commands())
