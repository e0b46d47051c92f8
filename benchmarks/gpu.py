"""Test and time the GPU path, from a checkout that need not be installed: python -m benchmarks.gpu [PART ...]

Each part runs in a process of its own and prints as it goes. One that fails or takes too long does not stop the rest.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

import torch

ROOT = Path(__file__).resolve().parents[1]
GPU_TESTS = ("tests/ops", "tests/models", "tests/sampling", "tests/inference", "tests/training")
PARTS = {
    "tests": (100, ["pytest", "-q", "-m", "gpu", "-n", "8", "--tb=short", *GPU_TESTS]),
    "steps": (80, ["benchmarks.steps", "--json", os.devnull]),
    "epoch": (50, ["benchmarks.epoch", "--preset", "standard", "--steps", "100"]),
    "quick-epoch": (30, ["benchmarks.epoch", "--preset", "quick"]),
    "large-file": (100, ["benchmarks.prediction", "large"]),
    "small-tiles": (40, ["benchmarks.prediction", "tiles"]),
    "further-runs": (75, ["benchmarks.overhead"]),
}
"""The most seconds of each part, which add up to less than eight minutes, and its module with the arguments."""


def run(name: str, seconds: float, words: list[str]) -> bool:
    path = [str(ROOT / "components"), str(ROOT), *filter(None, [os.environ.get("PYTHONPATH")])]
    environment, started = os.environ | {"PYTHONPATH": os.pathsep.join(path)}, time.perf_counter()
    print(f"\n== {name}", flush=True)
    try:
        code = subprocess.run([sys.executable, "-um", *words], cwd=ROOT, env=environment, timeout=seconds).returncode
        outcome = "FAILED" if code else "done"
    except subprocess.TimeoutExpired:
        outcome = "STOPPED at its limit"
    print(f"{name}: {outcome} after {time.perf_counter() - started:.0f} s", flush=True)
    return outcome == "done"


def main(names: list[str]) -> int:
    if unknown := set(names) - set(PARTS):
        print(f"There is no part {min(unknown)}. Choose from {', '.join(PARTS)}.", file=sys.stderr)
        return 2
    if not torch.cuda.is_available():
        print(f"torch {torch.__version__} finds no GPU here.", file=sys.stderr)
        return 2
    return int(False in [run(name, *PARTS[name]) for name in names or PARTS])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
