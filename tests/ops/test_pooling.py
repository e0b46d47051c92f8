"""Each reduction against a loop over its definition: outputs and gradients agree to 1e-4, or 3e-2 in bfloat16."""

from functools import partial

import pytest
import torch

from pointrank import ops
from pointrank.ops.edges import Edges
from pointrank.ops.rsconv import rsconv_pool
from tests.ops.paths import GPU, NUMBA, PLAIN, as_clouds, every_path, lattice_clouds, on

widths = pytest.mark.parametrize("channels", [3, 35])


def random(*shape, device, seed=0):
    return torch.randn(shape, generator=torch.Generator().manual_seed(seed)).to(device)


def check(fast, slow, *inputs, tolerance=1e-4):
    results = []
    for function, copies in (fast, inputs), (slow, [tensor.float() for tensor in inputs]):
        copies = [tensor.clone().requires_grad_() for tensor in copies]
        out = function(*copies).float()
        results.append([out, *torch.autograd.grad(out, copies, random(*out.shape, device=out.device, seed=7))])
    torch.testing.assert_close(*results, atol=tolerance, rtol=tolerance, check_dtype=False)


def neighbourhoods(device):
    """Balls that are full, short and empty."""
    source, queries = as_clouds(lattice_clouds([40, 1, 6]), device), as_clouds(lattice_clouds([7, 2, 1], 1), device, 1)
    index = ops.ball_query(source, queries, 0.6, 5)
    assert {0, 5} < set((index >= 0).sum(1).tolist())
    return source, queries, index


def each_query(index, reduce):
    return lambda x: torch.stack([reduce(x, query, rows[rows >= 0].long()) for query, rows in enumerate(index)])


def each_cloud(clouds):
    return [
        slice(start, start + count) for start, count in zip(clouds.start.tolist(), clouds.count.tolist(), strict=True)
    ]


@every_path
@widths
def test_gather(device, channels):
    source, _, index = neighbourhoods(device)
    x = random(len(source.xyz), channels, device=device)
    check(partial(ops.gather, index=index), lambda x: torch.cat([x, 0 * x[:1]])[index.long()], x)


@every_path
def test_gather_of_no_channels(device):
    source, _, index = neighbourhoods(device)
    assert ops.gather(source.xyz[:, :0], index).shape == (*index.shape, 0)


@every_path
@widths
def test_gather_max_ignores_missing_neighbours(device, channels):
    source, _, index = neighbourhoods(device)
    slow = each_query(index, lambda x, _, rows: x[rows].amax(0) if len(rows) else 0 * x[0])
    check(partial(ops.gather_max, index=index), slow, random(len(source.xyz), channels, device=device) - 5)


@every_path
@pytest.mark.parametrize("k", [1, 3])
def test_interpolate(device, k):
    generator = torch.Generator().manual_seed(0)
    points = [torch.rand(count, 3, generator=generator).numpy() for count in (9, 2, 5, 3)]
    points[2][0] = points[0][4]
    source, queries = as_clouds(points[:2], device), as_clouds(points[2:], device)

    def slow(x):
        out = x.new_zeros(len(queries.xyz), x.shape[1])
        for near, own in zip(each_cloud(source), each_cloud(queries), strict=True):
            distance, rows = (queries.xyz[own, None] - source.xyz[near]).norm(dim=2).sort(1)
            weights = 1 / (distance[:, :k, None] + 1e-8)
            out[own] = (x[near][rows[:, :k]] * weights).sum(1) / weights.sum(1)
        return out

    check(
        partial(ops.interpolate, source=source, queries=queries, k=k), slow, random(len(source.xyz), 20, device=device)
    )


@every_path
@pytest.mark.parametrize(("fast", "reduce"), [(ops.cloud_max, torch.amax), (ops.cloud_mean, torch.mean)])
def test_reductions_over_clouds(device, fast, reduce):
    clouds = as_clouds(lattice_clouds([140, 1, 128]), device)
    x = random(len(clouds.xyz), 17, device=device) - 5
    if clouds.mask is not None:
        x[~clouds.mask] = torch.nan
    check(partial(fast, clouds=clouds), lambda x: torch.stack([reduce(x[own], 0) for own in each_cloud(clouds)]), x)


@every_path
def test_broadcast_pack_and_unpack(device):
    clouds = as_clouds(lattice_clouds([4, 1, 2]), device)
    real = torch.arange(clouds.width, device=device) < clouds.count[:, None]
    vectors, padded = random(3, 5, device=device), random(3, clouds.width, 5, device=device)
    check(
        lambda x: clouds.unpack(ops.broadcast(x, clouds))[real], lambda x: x.repeat_interleave(clouds.count, 0), vectors
    )
    check(lambda x: clouds.unpack(clouds.pack(x))[real], lambda x: x[real], padded)


def kernel_point_forms(device):
    source, queries, index = neighbourhoods(device)
    points = 0.7 * random(15, 3, device=device)

    def reduce(x, query, rows):
        distance = (0.3 * points[:, None] - (source.xyz[rows] - queries.xyz[query])).norm(dim=2)
        return ((1 - distance / 0.3).relu() @ x[rows]).flatten()

    fast = partial(ops.kernel_point_sum, index=index, source=source, queries=queries, points=points, reach=0.3)
    return fast, each_query(index, reduce), len(source.xyz)


def pospool_forms(device, channels):
    source, queries, index = neighbourhoods(device)
    waves = random(4, channels, device=device)

    def reduce(x, query, rows):
        turns = (source.xyz[rows] - queries.xyz[query]) / 0.25 @ waves[:3] + waves[3]
        return (x[rows] * torch.sin(2 * torch.pi * turns)).sum(0) / max(len(rows), 1)

    fast = partial(ops.pospool, index=index, source=source, queries=queries, waves=waves, unit=0.25)
    return fast, each_query(index, reduce), len(source.xyz)


@every_path
@pytest.mark.parametrize("channels", [4, 70])
def test_kernel_point_sum(device, channels):
    fast, slow, rows = kernel_point_forms(device)
    check(fast, slow, random(rows, channels, device=device))


@every_path
@widths
def test_pospool(device, channels):
    fast, slow, rows = pospool_forms(device, channels)
    check(fast, slow, random(rows, channels, device=device))


@on(NUMBA, GPU)
def test_bfloat16_stays_bfloat16(device):
    for fast, slow, rows in kernel_point_forms(device), pospool_forms(device, 32):
        x = random(rows, 32, device=device).bfloat16()
        assert fast(x).dtype == torch.bfloat16
        check(fast, slow, x, tolerance=3e-2)


def gated_forms(device, channels):
    source, queries, index = neighbourhoods(device)
    edges = Edges.from_search(source, queries, index, 1)
    rows, sign = edges.rows, random(channels, device=device).sign()

    def slow(gates, values):
        products = [gates[own] * values[rows[own].long()] for own in each_cloud(edges)]
        peaks = [(group * sign).amax(0) * sign if len(group) else 0 * sign for group in products]
        return torch.stack([*peaks, torch.cat(products).sum(0), torch.cat(products).square().sum(0)])

    inputs = random(len(rows), channels, device=device), random(len(source.xyz), channels, device=device, seed=1)
    return lambda *inputs: torch.cat(rsconv_pool(*inputs, rows, sign, edges)), slow, inputs


@on(NUMBA, PLAIN)
@widths
def test_rsconv_pool(device, channels):
    fast, slow, inputs = gated_forms(device, channels)
    check(fast, slow, *inputs)


@every_path
@pytest.mark.parametrize("counts", [(140, 1, 128), (5, 5)], ids=str)
def test_each_cloud_is_multiplied_by_its_own_matrix(device, counts):
    clouds = as_clouds(lattice_clouds(counts), device, padding=0)

    def slow(x, matrices):
        return torch.cat([x[own] @ matrix for own, matrix in zip(each_cloud(clouds), matrices, strict=True)])

    inputs = random(len(clouds.xyz), 5, device=device), random(len(counts), 5, 7, device=device)
    check(lambda *inputs: ops.cloud_matmul(*inputs, clouds)[: sum(counts)], slow, *inputs)


@pytest.mark.parametrize("operation", [ops.gather, ops.gather_max])
def test_a_row_past_the_end_is_refused(operation):
    with pytest.raises(IndexError, match="row 4, but the features have 4"):
        operation(torch.zeros(4, 2), torch.tensor([[0, 4]]))
