import pytest
import torch

from pointrank.models import build_model
from pointrank.networks import NETWORKS
from pointrank.training.cost import forward_cost
from tests.models.examples import POINTS, SCENE
from tests.ops.paths import needs_gpu
from tests.training.test_step import Pointwise

CPU = torch.device("cpu")


def test_flops_are_two_for_each_multiply_add():
    cost = forward_cost(Pointwise(SCENE), SCENE, CPU)
    assert cost["flops"] == 2 * POINTS * 3 * SCENE.classes
    assert cost["time/latency_ms"] > 0


@pytest.mark.parametrize("name", NETWORKS)
def test_the_products_of_fused_kernels_count(name):
    network = build_model(name, SCENE)
    matrices = sum(value.numel() for value in network.parameters() if value.ndim > 1)
    assert 2 * matrices < forward_cost(network, SCENE, CPU)["flops"] < 2 * matrices * POINTS * 24


@pytest.mark.parametrize("name", [pytest.param(name, marks=needs_gpu) for name in NETWORKS])
def test_flops_are_the_same_on_a_gpu(name):
    network = build_model(name, SCENE)
    expected = forward_cost(network, SCENE, CPU)["flops"]
    assert forward_cost(network.cuda(), SCENE, torch.device("cuda"))["flops"] == expected
