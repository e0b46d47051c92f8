import json
import os
import subprocess
import sys

import numpy as np
import pytest
import torch

from benchmarks import gpu, step_workloads, steps
from benchmarks.products import count_products
from pointrank.models.blocks import Linear

ABSENT = (
    "pydantic rich platformdirs mlflow optuna pandas laspy pyproj h5py yaml psutil safetensors matplotlib hypothesis"
)
BARE = f"""
import sys
sys.modules.update(dict.fromkeys({ABSENT.split()}))
from pointrank.models.registry import NETWORKS
from tests.models.examples import SCENE, example, trainer_for
for name in NETWORKS:
    trainer_for(name, SCENE).train(example(SCENE), 0.01)
import pytest, benchmarks.gpu, benchmarks.steps
sys.exit(pytest.main(["-q", "-m", "gpu", "--collect-only", "tests/ops", "tests/models"]))
"""
PEER = """
import json, os, sys
assert sys.argv[1::2] == ["time", "randlanet"] and os.environ["MALLOC_MMAP_MAX_"] == "0"
print("a banner")
for result in {"train_ms": 900, "forward_ms": 100}, {"train_ms": 600, "forward_ms": 200}, {"error": "float32 only"}:
    print(json.dumps({"name": "randlanet"} | result))
"""


def test_counts_the_products_of_both_passes():
    layer, x = Linear(5, 7), torch.randn(100, 5, requires_grad=True)
    assert count_products(lambda: (layer(x).sum().backward(), x.T @ x)) == 3 * 2 * 100 * 5 * 7 + 2 * 100 * 5 * 5


@pytest.mark.slow
def test_compares_with_the_peers_faster_precision(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(steps, "pick_device", lambda: torch.device("cpu"))
    monkeypatch.setitem(step_workloads.AERIAL_BATCH, "cpu", (2, 300))
    np.savez(tmp_path / "workloads.npz", aerial=np.random.default_rng(0).normal(0, 20, (3, 400, 3)).astype(np.float32))
    program, file = tmp_path / "peers.py", tmp_path / "steps.json"
    program.write_text(PEER)
    steps.main(["randlanet", f"--peers-folder={tmp_path}", f"--peers-program={program}", f"--json={file}"])

    real, synthetic = json.loads(file.read_text())["rows"]
    assert (real["train_ratio"], real["forward_ratio"]) == (600 / real["train_ms"], 100 / real["forward_ms"])
    assert synthetic["gflop"] == real["gflop"] > 0
    assert "train_ratio" not in synthetic
    assert f"| randlanet | real | {real['train_ms']:,.1f} | 600.0 |" in capsys.readouterr().out


def test_the_gpu_command_says_when_there_is_no_gpu(monkeypatch, capsys):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert gpu.main([]) == 2
    assert "no GPU" in capsys.readouterr().err


@pytest.mark.slow
def test_the_step_and_the_kernels_tests_need_no_other_library():
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONPATH": str(gpu.ROOT / "components")}
    result = subprocess.run([sys.executable, "-c", BARE], cwd=gpu.ROOT, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
