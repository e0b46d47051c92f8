"""Matrix products: torch's, on aligned rows, and one fused with a maximum, so that the product is never written."""

# Triton reads the annotations of a kernel as types to compile for, so its run-time arguments have none.
# mypy: allow-untyped-defs

import torch
import triton
import triton.language as tl
from torch import Tensor

from pointrank.ops.clouds import Clouds
from pointrank.ops.dense import product_dtype
from pointrank.ops.gpu.launch import launch
from pointrank.ops.gpu.tiles import ALIGN, dot_precision, launch_tiles, tile

COLUMNS, DEPTH = 64, 32


gemm = torch.mm


def linear(x: Tensor, weight: Tensor, bias: Tensor | None) -> tuple[Tensor, Tensor, Tensor]:
    """The output, and the two factors as they were multiplied: at autocast's precision, and with aligned rows."""
    dtype = product_dtype(x)
    x, weight = _aligned(x, dtype), _aligned(weight, dtype)
    return x @ weight.T if bias is None else bias.to(dtype).addmm(x, weight.T), x, weight


def outer_sum(a: Tensor, b: Tensor) -> Tensor:
    """float32: `a`.T times `b`."""
    if a.is_cpu or a.dtype == torch.float32 or not b.numel():  # only CUDA can widen inside the product
        return a.T.float() @ b.float()
    return torch.mm(a.T, b, out_dtype=torch.float32)


def _aligned(table: Tensor, dtype: torch.dtype) -> Tensor:
    """With zeros up to a multiple of ALIGN columns, which the tensor cores' fast products need."""
    if not table.shape[1] % ALIGN:
        return table.to(dtype)
    out = table.new_empty(len(table), table.shape[1] + -table.shape[1] % ALIGN, dtype=dtype)
    launch_tiles(_pad, table, out.shape[1], out, *table.stride())
    return out


def gemm_max(x: Tensor, weight: Tensor, groups: Clouds) -> tuple[Tensor, Tensor]:
    """Each column's maximum of `x` times `weight`.T over each group, and the place that reaches it; -1 for none."""
    best = x.new_empty(len(groups.start), len(weight))
    place = torch.empty_like(best, dtype=torch.int32)
    launch(
        _gemm_max,
        (len(best), triton.cdiv(len(weight), COLUMNS)),
        *(x, weight.contiguous(), groups.start, groups.count, best, place, *weight.shape),
        ROWS=min(max(triton.next_power_of_2(groups.width), 16), 128),
        COLUMNS=COLUMNS,
        DEPTH=DEPTH,
        PRECISION=dot_precision(x),
    )
    return best, place


def gemm_max_backward(
    x: Tensor, weight: Tensor, start: Tensor, place: Tensor, gradient: Tensor
) -> tuple[Tensor, Tensor]:
    """The gradients of `x` and of `weight`. An empty group writes to a spare row."""
    rows = (start[:, None].long() + place).where(place >= 0, len(x))
    spread = x.new_zeros(len(x) + 1, len(weight)).scatter_(0, rows, gradient)[:-1]
    return spread @ weight, outer_sum(spread, x)


@triton.jit(do_not_specialize=["size", "given", "row_step"])
def _pad(
    table,
    size,
    given,
    channels,
    out,
    row_step,
    column_step,
    ROWS: tl.constexpr,
    COLUMNS: tl.constexpr,
    ALIGN: tl.constexpr,
):
    row, column, channels, inside = tile(size, channels, ROWS, COLUMNS, ALIGN)
    value = tl.load(table + row * row_step + column * column_step, inside & (column < given), other=0)
    tl.store(out + row * channels + column, value, inside)


@triton.jit
def _gemm_max(
    x, weight, starts, counts, best, places, outputs, inputs,
    ROWS: tl.constexpr, COLUMNS: tl.constexpr, DEPTH: tl.constexpr, PRECISION: tl.constexpr,
):  # fmt: skip
    group, column = tl.program_id(0), tl.program_id(1) * COLUMNS + tl.arange(0, COLUMNS)
    start, count = tl.load(starts + group).to(tl.int64), tl.load(counts + group)
    held, winner = tl.zeros((COLUMNS,), tl.float32), tl.full((COLUMNS,), -1, tl.int32)
    for first in range(0, count, ROWS):
        place = first + tl.arange(0, ROWS)[None, :]
        product = tl.zeros((COLUMNS, ROWS), tl.float32)
        for step in range(0, inputs, DEPTH):
            across, down = step + tl.arange(0, DEPTH)[None, :], step + tl.arange(0, DEPTH)[:, None]
            a = tl.load(
                weight + column[:, None] * inputs + across, (column[:, None] < outputs) & (across < inputs), 0.0
            )
            b = tl.load(x + (start + place) * inputs + down, (place < count) & (down < inputs), 0)
            product = tl.dot(a, b, product, input_precision=PRECISION)
        peak, at = tl.max(tl.where(place < count, product, float("-inf")), 1, return_indices=True)
        wins = (peak > held) | (winner < 0)
        held, winner = tl.where(wins, peak, held), tl.where(wins, tl.minimum(first + at, count - 1), winner)
    tl.store(best + group.to(tl.int64) * outputs + column, held, column < outputs)
    tl.store(places + group.to(tl.int64) * outputs + column, winner, column < outputs)
