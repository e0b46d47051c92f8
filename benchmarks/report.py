"""Time `pointrank report` on a local store of synthetic runs: python -m benchmarks.report [--models 20 --seeds 25]"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from pointrank.tracking import store
from tests.reporting.synthetic import field, put_in_store


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"models": 20, "seeds": 25, "epochs": 200, "blocks": 6}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    size = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch)
        os.environ["MLFLOW_TRACKING_URI"] = f"sqlite:///{(folder / 'mlflow.db').as_posix()}"
        os.chdir(folder)
        store.client()
        put_in_store(folder, field(size.models, size.seeds, epochs=size.epochs, blocks=size.blocks))
        commands = {
            "opening the store alone": ["-c", "from pointrank.tracking import store; store.client()"],
            "the whole report": ["-c", "import pointrank; pointrank.run('report', experiment='Default')"],
        }
        print(f"{size.models * size.seeds} runs of {size.epochs} epochs, {size.models} models, {size.blocks} blocks")
        for name, arguments in commands.items():
            start, used = time.perf_counter(), _children_cpu()
            subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)
            print(f"{name}: {time.perf_counter() - start:.1f} s, of which CPU {_children_cpu() - used:.1f} s")


def _children_cpu() -> float:
    times = psutil.Process().cpu_times()
    return times.children_user + times.children_system


if __name__ == "__main__":
    main()
