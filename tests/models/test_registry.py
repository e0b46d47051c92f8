import re
import sys
from functools import cache
from pathlib import Path

import pytest
import torch

from pointrank.errors import InputError
from pointrank.models import build_model, runtime
from pointrank.models.parts import restrict_to_parts
from pointrank.models.runtime import pick_device
from tests.models.examples import SCENE, SHAPE, example, trainer_for

PAGE = Path(__file__).parents[2] / "docs" / "models.md"
MISTAKES = """
from torch import nn

number = 3
nothing = lambda spec: None
empty = lambda spec: nn.ReLU()
needs_more = lambda spec, width: None

class Transposed(nn.Linear):
    def __init__(self, spec):
        super().__init__(3, spec.classes)

    def forward(self, batch):
        return super().forward(batch.xyz).mT
"""


@pytest.fixture
def write_module(tmp_path, monkeypatch):
    """Puts `my_network.py` in the current folder, which is not on the path."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [entry for entry in sys.path if entry])
    yield (tmp_path / "my_network.py").write_text
    sys.modules.pop("my_network", None)


@pytest.mark.parametrize("spec", [SCENE, SHAPE], ids=["scene", "shape"])
def test_the_documented_network_learns(write_module, spec):
    code = re.search(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)[1]
    assert len(code.splitlines()) < 40
    write_module(code)
    trainer, batch = trainer_for("my_network:EdgeNet", spec), example(spec)
    for _ in range(60):
        trainer.train(batch, 0.01)
    assert (trainer.evaluate(batch)[1] == batch.labels).float().mean() > 0.9
    assert trainer_for("my_network:EdgeNet", spec, "meta").train(batch, 0.01)[0].is_meta


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("pointnet3", "Choose from pointnet, pointnet2"),
        ("no_such_module:build", "No module named 'no_such_module'"),
        ("my_network.py:empty", "without .py"),
        ("my_network:missing", "no function or class missing"),
        ("my_network:number", "no function or class number"),
        ("my_network:needs_more", "missing a required argument: .width"),
        ("my_network:nothing", "returned NoneType"),
        ("my_network:empty", "no parameters"),
        ("my_network:Transposed", r"returned \[3, 3, 96\].* = \[3, 96, 3\]"),
    ],
)
def test_a_mistake_in_a_factory_is_named(write_module, name, cause):
    write_module(MISTAKES)
    with pytest.raises(InputError, match=f"--model {name}.*{cause}"):
        build_model(name, SCENE)(example(SCENE).padded())


def test_a_module_that_does_not_compile_is_named(write_module):
    write_module("def build(spec:\n")
    with pytest.raises(InputError, match=r"SyntaxError.*my_network\.py"):
        build_model("my_network:build", SCENE)


def test_a_shape_gets_only_the_parts_of_its_category():
    logits = torch.tensor([1.0, 2, 9, 4, 3]) * torch.tensor([[1], [-1]])
    restricted = restrict_to_parts(logits, example(SHAPE, (1, 1)), SHAPE)
    assert restricted.argmax(1).tolist() == [1, 4]
    assert restricted.softmax(1)[0, 2:].tolist() == [0, 0, 0]
    assert restrict_to_parts(logits, example(SCENE, (1, 1)), SCENE) is logits


@pytest.mark.parametrize("option", ["cuda", "cuda:1"])
def test_cuda_without_a_gpu_is_a_mistake(monkeypatch, option):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert pick_device("auto") == torch.device("cpu")
    with pytest.raises(InputError, match=f"--device {option}.*no GPU"):
        pick_device(option)


@pytest.mark.parametrize("option", ["cuda:2", "cuda:200", "cuda:256"])
def test_a_gpu_that_is_not_there_is_a_mistake(monkeypatch, option):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    with pytest.raises(InputError, match="from 0 to 1"):
        pick_device(option)


def test_a_gpu_that_torch_has_no_kernels_for_is_left_out_with_the_reason(monkeypatch, capsys):
    def refuse(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available\nFor debugging consider")

    monkeypatch.setattr(runtime, "_passes_trial", cache(runtime._passes_trial.__wrapped__))
    monkeypatch.setattr(runtime, "_gpus", lambda: range(2))
    monkeypatch.setattr(torch, "ones", refuse)
    monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_80", "sm_90"])
    monkeypatch.setattr(torch.cuda, "get_device_capability", [(6, 1), (8, 6)].__getitem__)
    assert runtime.usable_gpus() == [1]
    assert pick_device("auto") == torch.device("cpu")
    said = " ".join("".join(capsys.readouterr()).split())
    assert said.count("GPU 0 (CUDA error: no kernel image is available)") == 1
    with pytest.raises(InputError, match=r"--device cuda:1.*no kernel image"):
        pick_device("cuda:1")
