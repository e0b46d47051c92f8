"""Time every command through each interface, on synthetic inputs of the demo's size and ten times that.

    python -m benchmarks.commands [--sizes 1 10]

`mlflow run` and the command line are timed from start to exit. Python is timed in a process that has made the same
call before, so the difference between it and the others is start-up.
"""

import argparse
import csv
import io
import itertools
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import chdir, contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np

import pointrank
from benchmarks.peers import Row, markdown
from pointrank.config import flag
from pointrank.data.synthetic import write_demo

ROOT = Path(__file__).resolve().parents[1]
COMMANDS = ("prepare", "train", "evaluate", "predict", "sweep", "import", "report")
INTERFACES = ("python", "command line", "mlflow run")
COLUMNS = {"command": ("Command", "{}"), "size": ("Size", "{:g}x")} | {
    name: (f"{name}, s", "{:.1f}") for name in INTERFACES
}


@contextmanager
def workspace() -> Iterator[Path]:
    """An empty working folder with a store and a cache of its own."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch, chdir(scratch):
        os.environ["MLFLOW_TRACKING_URI"] = f"sqlite:///{Path(scratch, 'mlflow.db').as_posix()}"
        os.environ["POINTRANK_CACHE"] = str(Path(scratch, "cache"))
        os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        yield Path(scratch)


def seconds(interface: str, command: str, options: dict[str, Any]) -> float:
    start = time.perf_counter()
    if interface == "python":
        with redirect_stdout(io.StringIO()):
            pointrank.run(command, **options)
        return time.perf_counter() - start
    if interface == "command line":
        words = ["pointrank", command, *(f"{flag(name)}={value}" for name, value in options.items())]
    else:
        words = ["mlflow", "run", str(ROOT), "--env-manager=local", f"--entry-point={command}"]
        words += [f"--experiment-name={options['experiment']}", *(f"-P{name}={text}" for name, text in options.items())]
    if (result := subprocess.run(words, capture_output=True, text=True)).returncode:
        sys.exit(result.stdout + result.stderr)
    return time.perf_counter() - start


def write_scores(path: Path, benchmarks: int) -> None:
    """Per-epoch scores of 6 models on 16 blocks over 200 epochs, for each benchmark."""
    rng = np.random.default_rng(0)
    with path.open("w", newline="") as file:
        csv.writer(file).writerow(["benchmark", "block", "model", "epoch", "miou"])
        for names in itertools.product(range(benchmarks), range(16), range(6), range(1, 201)):
            csv.writer(file).writerow([*names, round(rng.uniform(0.6, 0.8) + 0.01 * names[2], 4)])


def jobs(folder: Path, size: float) -> dict[str, dict[str, Any]]:
    """The options of each command, in order, on new files: nothing is cached or finished yet."""
    data, model = write_demo("demo", folder / "data", size), folder / "trained/model"
    write_scores(folder / "scores.csv", max(1, round(size)))
    budget = {"data": data, "preset": "quick", "epochs": 2, "steps": round(10 * size)}
    survey = max(data.parent.rglob("*.laz"), key=lambda path: path.stat().st_size)
    options: dict[str, dict[str, Any]] = {
        "prepare": {"data": data},
        "train": budget | {"out": model.parent},
        "evaluate": {"checkpoint": model, "data": data},
        "predict": {"checkpoint": model, "input": survey, "output": folder / "classified.laz"},
        "sweep": budget | {"steps": round(2 * size), "trials": 2, "study": folder.name},
        "import": {"source": folder / "scores.csv"},
        "report": {},
    }
    experiments = {
        name: f"{folder.name} {'imported' if name in ('import', 'report') else 'trained'}" for name in options
    }
    return {name: given | {"experiment": experiments[name]} for name, given in options.items()}


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", type=float, nargs="+", default=[1, 10])
    sizes = parser.parse_args(arguments).sizes
    rows: dict[tuple[str, float], Row] = {key: {} for key in itertools.product(COMMANDS, sizes)}
    with workspace() as scratch:
        for command, options in jobs(scratch / "warm-up", 0.5).items():
            seconds("python", command, options)
        for number, (size, interface) in enumerate(itertools.product(sizes, INTERFACES)):
            print(f"Timing {interface} at size {size:g}", file=sys.stderr)
            os.environ["POINTRANK_CACHE"] = str(scratch / f"cache-{number}")
            for command, options in jobs(scratch / f"round-{number}", size).items():
                rows[command, size][interface] = seconds(interface, command, options)
        print(markdown([{"command": name, "size": size} | row for (name, size), row in rows.items()], COLUMNS))
        for words in (["--help"], ["train", "--modle=pointnet"]):
            start = time.perf_counter()
            subprocess.run(["pointrank", *words], capture_output=True)
            print(f"pointrank {' '.join(words)}: {time.perf_counter() - start:.2f} s")


if __name__ == "__main__":
    main()
