"""The layers of DGCNN, PointNeXt and the transformers, against their papers' formulas."""

import pytest
import torch
from torch import nn
from torch.nn import functional

from pointrank import ops
from pointrank.models import build_model
from pointrank.models.attention import PatchAttention, Patches, rotate
from pointrank.models.dgcnn import EdgeConvolution
from pointrank.models.pointnext import Balls, LocalMax
from pointrank.ops.curves import hilbert_keys
from pointrank.ops.sparse import Sites
from tests.models.examples import SCENE, example, relative_error, trainer_for


@pytest.fixture(params=["numba", "plain"])
def clouds(request):
    torch.manual_seed(0)
    with ops.use_path(request.param):
        yield ops.Clouds.from_padded(torch.rand(2, 60, 3), torch.tensor([50, 5]))


def assert_pools(found, edges, real, layers, inputs):
    """`found` is the maximum of the `layers`, each a linear one and a norm, over each centre's `real` `edges`."""
    rows = edges[real]
    for linear, norm in layers:
        rows = functional.batch_norm(rows @ linear.weight.T, None, None, norm.weight, norm.bias, training=True)
        rows = functional.leaky_relu(rows, norm.slope)
    outputs = found[:55], torch.stack([part.amax(0) for part in rows.split(real[:55].sum(1).tolist())])
    results = [(out, *torch.autograd.grad(out.square().sum(), inputs)) for out in outputs]
    assert relative_error(*results) < 1e-4


@pytest.mark.parametrize("widths", [(7,), (7, 9)], ids=len)
def test_edge_convolution(clouds, widths):
    layer, x = EdgeConvolution(4, *widths), torch.randn(len(clouds.xyz), 4, requires_grad=True)
    nn.init.normal_(layer.norm.weight)
    index = ops.feature_knn(x, clouds, 8)
    edges = torch.cat([x[index] - x[:, None], x[:, None].expand(-1, 8, -1)], 2)
    layers = [(one.linear, one.norm) for one in (layer, layer.second) if one]
    assert_pools(layer(x, clouds, index), edges, index >= 0, layers, [x, *layer.parameters()])


def test_pointnexts_single_layer(clouds):
    layer, x = LocalMax(7, 6, slope=0), torch.randn(len(clouds.xyz), 4, requires_grad=True)
    index = ops.ball_query(clouds, clouds, 0.4, 8)
    edges = torch.cat([(clouds.xyz[index] - clouds.xyz[:, None]) / 0.4, x[index]], 2)
    found = layer.pool(x, Balls(clouds, clouds, index, 0.4))
    assert_pools(found, edges, index >= 0, [(layer.linear, layer.norm)], [x, *layer.parameters()])


def test_pointnext_xl_overfits_tiny_clouds():
    trainer, batch = trainer_for(build_model("pointnext", SCENE, {"variant": "xl"}), SCENE), example(SCENE, spare=5)
    losses = [trainer.train(batch, 0.01)[0] for _ in range(25)]
    assert losses[-1] < losses[0] / 4


@pytest.mark.parametrize("static", [True, False])
def test_attention_stays_within_runs_of_the_curve_and_the_last_run_borrows(clouds, static):
    sites, _ = Sites.of_points(clouds, 0.001, static)
    layer, x = PatchAttention(36, 18, rotary=False), torch.randn(len(sites.keys), 36)
    found, order = layer(x, Patches.cut(sites, 2, 16), sites.clouds.xyz), hilbert_keys(sites.keys).argsort()
    for first, last, borrowed in (0, 16, 0), (16, 32, 0), (32, 48, 0), (34, 50, 14), (50, 55, 0):
        query, key, value = layer.inputs(x[order[first:last]]).view(-1, 3, 2, 18).permute(1, 2, 0, 3)
        expected = layer.output(((query @ key.mT / 18**0.5).softmax(2) @ value).transpose(0, 1).flatten(1))
        torch.testing.assert_close(found[order[first + borrowed : last]], expected[borrowed:])


def test_rotary_positions_turn_each_axis_pairs():
    heads, voxels = torch.randn(4, 2, 1, 18), torch.tensor([[3.0, -20, 7]]).expand(4, 3)
    turned = rotate(heads, voxels)
    for axis, j in (0, 0), (1, 2), (2, 1):
        before, after = (torch.complex(one[..., 6 * axis + j], one[..., 6 * axis + j + 3]) for one in (heads, turned))
        torch.testing.assert_close(after, before * torch.exp(1j * voxels[0, axis] * 100 ** (-j / 3)))
