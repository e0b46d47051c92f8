"""Run the GPU tests and our side of the step benchmark, from a checkout that is not installed.

    python -m benchmarks.gpu [options of benchmarks.steps]

It needs only torch, triton, numpy, scipy, numba and pytest.
"""

import os
import subprocess
import sys
from pathlib import Path

import torch

ROOT = Path(__file__).resolve().parents[1]
TESTS = ("tests/ops", "tests/models", "tests/training/test_step.py")


def main() -> int:
    if not torch.cuda.is_available():
        print(f"torch {torch.__version__} finds no GPU here.", file=sys.stderr)
        return 2
    path = [str(ROOT / "components"), str(ROOT), *filter(None, [os.environ.get("PYTHONPATH")])]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(path)}
    tests = subprocess.run([sys.executable, "-m", "pytest", "-q", "-m", "gpu", *TESTS], cwd=ROOT, env=environment)
    steps = subprocess.run([sys.executable, "-m", "benchmarks.steps", *sys.argv[1:]], env=environment)
    return tests.returncode or steps.returncode


if __name__ == "__main__":
    sys.exit(main())
