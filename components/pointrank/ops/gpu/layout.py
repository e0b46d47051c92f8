"""Where the rows of clouds lie, and what is picked from them. Each kernel stands for a dozen of torch's."""

# Triton reads the annotations of a kernel as types to compile for, so its run-time arguments have none.
# mypy: allow-untyped-defs

import torch
import triton
import triton.language as tl
from torch import Tensor

from pointrank.ops.clouds import Clouds
from pointrank.ops.gpu.launch import launch
from pointrank.ops.gpu.tiles import BLOCK, launch_rows, load_xyz, own_rows, store_xyz


def lay_out(ends: Tensor, counts: Tensor, rows: int) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """The `start`, `mask`, `owner` and `place` of clouds, from the running sum of their counts."""
    results = torch.empty_like(ends), ends.new_empty(rows, dtype=torch.bool), ends.new_empty(rows), ends.new_empty(rows)
    grid, batch = (triton.cdiv(max(rows, len(ends)), BLOCK.value),), len(ends)
    launch(_lay_out, grid, ends, rows, counts.contiguous(), batch, batch.bit_length(), *results)
    return results


def pick(chosen: Clouds, clouds: Clouds, places: Tensor | None) -> Tensor:
    """Fill the `xyz` of `chosen`, and give its rows in `clouds`."""
    rows, given = torch.empty_like(chosen.owner), (chosen.owner, chosen.place, places, chosen.width)
    launch_rows(_pick, rows, chosen.xyz, *given, clouds.start, clouds.xyz)
    return rows


def inverse_distances(index: Tensor, source: Tensor, queries: Tensor) -> Tensor:
    weights = torch.empty_like(index, dtype=torch.float32)
    launch_rows(_inverse_distances, weights, index, source, queries, K=index.shape[1])
    return weights


@triton.jit(do_not_specialize=["size", "batch", "steps"])
def _lay_out(ends, size, counts, batch, steps, starts, mask, owners, places):
    row, inside = own_rows(size)
    tl.store(starts + row, tl.load(ends + row, row < batch) - tl.load(counts + row, row < batch), row < batch)
    cloud, high = row * 0, row * 0 + batch
    for _step in range(steps):  # bisect for the first cloud that ends after the row
        middle = (cloud + high) // 2
        before = (cloud < high) & (tl.load(ends + middle, cloud < high, other=0) <= row)
        cloud, high = tl.where(before, middle + 1, cloud), tl.where(before, high, middle)
    tl.store(mask + row, cloud < batch, inside)
    tl.store(owners + row, tl.where(cloud < batch, cloud, -1), inside)
    tl.store(places + row, row - tl.load(ends + cloud - 1, cloud > 0, other=0), inside)


@triton.jit(do_not_specialize=["size", "width"])
def _pick(rows, size, xyz, owners, own_places, places, width, starts, source):
    row, inside = own_rows(size)
    cloud, place = tl.load(owners + row, inside, other=-1), tl.load(own_places + row, inside, other=0)
    if places is not None:
        place = tl.load(places + cloud * width + place, cloud >= 0, other=0)
    picked = tl.where(cloud >= 0, tl.load(starts + cloud, cloud >= 0, other=0) + place, -1)
    x, y, z = load_xyz(source, picked, cloud >= 0)
    tl.store(rows + row, picked, inside)
    store_xyz(xyz, row, inside, x, y, z)


@triton.jit(do_not_specialize=["size"])
def _inverse_distances(weights, size, index, source, queries, K: tl.constexpr):
    query, inside = own_rows(size)
    x, y, z = load_xyz(queries, query, inside)
    total = tl.zeros(query.shape, tl.float32)
    for slot in tl.static_range(2 * K):  # once to sum the weights, and once to store their shares
        row = tl.load(index + query * K + slot % K, inside, other=-1)
        u, v, w = load_xyz(source, row, row >= 0)
        weight = tl.where(
            row >= 0, 1 / (tl.sqrt((u - x) * (u - x) + (v - y) * (v - y) + (w - z) * (w - z)) + 1e-8), 0.0
        )
        if slot < K:
            total += weight
        else:
            tl.store(weights + query * K + slot % K, weight / tl.maximum(total, 1e-30), inside)
