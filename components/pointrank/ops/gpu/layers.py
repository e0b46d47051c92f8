"""Whole layers in Triton: two kernels forward and two or three backward. A wide product is torch's, and is stored."""

from typing import Any

import torch
import triton
from torch import Tensor

from pointrank.ops.clouds import Clouds
from pointrank.ops.dense import linear, product_dtype, require_shape
from pointrank.ops.edges import Edges
from pointrank.ops.gpu import norm as forward
from pointrank.ops.gpu import norm_backward as backward
from pointrank.ops.gpu.launch import launch
from pointrank.ops.gpu.norm_backward import Flow
from pointrank.ops.gpu.rows import LOOPING, Tiling
from pointrank.ops.gpu.tables import table
from pointrank.ops.rows import Rows
from pointrank.ops.scratch import current_scratch
from pointrank.ops.statistics import Statistics, reducer, shared_sums, summed

NARROW = 256
"""The most bytes in a row of `x` whose product is worked out inside the kernels."""
ATOMICS = 1 << 21
"""About the most atomic additions that a weight's gradient takes."""
GROUPS = 32
"""The rows of a tile whose peaks are kept."""


def is_narrow(x: Tensor) -> bool:
    return 0 < x.shape[1] * product_dtype(x).itemsize <= NARROW


def layer(rows: Rows, norm: Statistics, slope: float, residual: Tensor | None) -> Tensor:
    return _Layer.apply(*_fitted(rows), norm.weight, norm.bias, residual, norm, float(slope))


def layer_max(rows: Rows, groups: Clouds, norm: Statistics, slope: float) -> Tensor:
    return _LayerMax.apply(*_fitted(rows), norm.weight, norm.bias, groups, norm, float(slope))


def scale_and_shift(rows: Rows, norm: Statistics) -> tuple[Tensor, Tensor]:
    """Of a norm that trains on narrow `rows`."""
    return _Fold.apply(*rows, norm.weight, norm.bias, norm)


def from_sums(sums: Tensor, norm: Statistics) -> tuple[Tensor, Tensor]:
    """The scale and the shift, from sums about the mean."""
    return _FoldSums.apply(sums, norm.weight, norm.bias, norm)


def _fitted(rows: Rows) -> Rows:
    if rows.weight is None or is_narrow(rows.x):
        return rows
    if rows.far is None and rows.bias is None:
        return Rows(rows.made(), rows.mask)
    return rows._replace(x=linear(rows.x, rows.weight), weight=None)


def _begin(ctx: Any, arguments: tuple[Any, ...], norm: Statistics) -> tuple[Rows, Tiling, Tensor | None]:
    """The rows that lead the arguments, and zeros for their sums if the norm trains."""
    rows = Rows(*arguments[: len(Rows._fields)])
    ctx.dtype = rows.x.dtype if rows.weight is None else product_dtype(rows.x)
    ctx.zeros, ctx.reduce = current_scratch().zeros, reducer.get() if norm.training else None
    return rows, Tiling(rows, ctx.dtype), ctx.zeros(rows.x, 4, rows.channels) if norm.training else None


def _tensors(norm: Statistics) -> tuple[Tensor, ...]:
    return norm.weight, norm.bias, norm.running_mean, norm.running_var


def _apply(ctx: Any, tiling: Tiling, sums: Tensor | None, norm: Statistics, residual: Tensor | None) -> Any:
    """The output, and the table of statistics."""
    lines, out = (
        norm.weight.new_empty(5, tiling.channels),
        norm.weight.new_empty(tiling.size, tiling.channels, dtype=ctx.dtype),
    )
    sums = None if sums is None else shared_sums(sums, ctx.reduce)
    tiling.loop(forward.apply, lines, sums, _tensors(norm), table(residual), table(out), ctx.slope, least=2)
    return out, lines


def _totals(
    ctx: Any, tiling: Tiling, lines: Tensor, gradient: Tensor, out: Tensor | None, kept: Tensor | None
) -> Tensor:
    totals = ctx.zeros(lines, 2, tiling.channels)
    tiling.loop(backward.measure_backward, lines, totals, table(gradient), ctx.slope, table(out), table(kept), least=4)
    return totals


def _gradients(ctx: Any, rows: Rows, lines: Tensor, totals: Tensor, flow: Flow) -> tuple[Tensor | None, ...]:
    """Of the fields of `rows`, and of the norm's weight and bias."""
    tiling, needed = Tiling(rows, ctx.dtype), Rows(*ctx.needs_input_grad[: len(rows)])
    to_x = rows.x.new_empty(rows.x.shape) if needed.x else None
    to_weight, to_bias = (None if part is None else ctx.zeros(lines, *part.shape) for part in (rows.weight, rows.bias))
    to_joined = None
    if rows.joined is not None and needed.joined:
        shape = rows.joined.shape
        to_joined = rows.joined.new_empty(shape) if rows.far is None else ctx.zeros(lines, *shape)
    given, apart = (lines, summed(totals, ctx.reduce), flow), rows.weight is not None and tiling.across > 1
    targets = None if apart else table(to_x), table(to_weight), table(to_joined), to_bias
    most = min(LOOPING, ATOMICS // (max(tiling.depth, 1) * tiling.columns))
    tiling.loop(backward.apply_backward, *given, *targets, least=2, most=most)
    if apart and needed.x:
        tiling.launch(
            backward.input_gradient, (triton.cdiv(tiling.size, tiling.rows),), *given, table(to_x), num_stages=1
        )
    return to_x, None, to_weight, to_joined, None, to_bias, None, totals[1], totals[0]


class _Layer(torch.autograd.Function):
    """Takes the fields of `Rows`, the norm's weight and bias, the residual, the norm and the slope."""

    @staticmethod
    def forward(ctx: Any, *arguments: Any) -> Tensor:
        residual, norm, ctx.slope = arguments[-3:]
        rows, tiling, sums = _begin(ctx, arguments, norm)
        if sums is not None:
            tiling.loop(forward.measure, sums, least=4)
        out, lines = _apply(ctx, tiling, sums, norm, residual)
        ctx.save_for_backward(lines, None if residual is None else out, *rows)
        return out

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        lines, out, *fields = ctx.saved_tensors
        rows, kept = Rows(*fields), None if out is None else torch.empty_like(out)
        totals = _totals(ctx, Tiling(rows, ctx.dtype), lines, gradient, out, kept)
        flow = Flow(table(gradient), ctx.slope) if kept is None else Flow(table(kept))
        return *_gradients(ctx, rows, lines, totals, flow), kept, None, None


class _LayerMax(torch.autograd.Function):
    """The norm is monotonic, so it is applied to each group's peak alone."""

    @staticmethod
    def forward(ctx: Any, *arguments: Any) -> Tensor:
        groups, norm, ctx.slope = arguments[-3:]
        rows, tiling, sums = _begin(ctx, arguments, norm)
        size, even = len(groups.start), isinstance(groups, Edges)
        require_shape(rows.x, size * groups.width if even else len(groups.xyz), rows.x.shape[1])
        peaks = norm.weight.new_empty(size, rows.channels)
        winners = torch.empty_like(peaks, dtype=torch.int32)
        bounds, down = ((None, None), triton.cdiv(size, GROUPS)) if even else ((groups.start, groups.count), size)
        results = sums, table(peaks), table(winners), *bounds, size, groups.width
        tiling.launch(forward.measure_peaks, (down, tiling.across), norm.weight, *results, ROWS=GROUPS, num_warps=4)
        out, lines = _apply(ctx, Tiling(Rows(peaks, None), ctx.dtype), sums, norm, None)
        ctx.save_for_backward(lines, peaks, winners, None if even else groups.owner, *rows)
        ctx.width = groups.width if even else None
        return out

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        lines, peaks, winners, owners, *fields = ctx.saved_tensors
        kept = torch.empty_like(peaks, dtype=ctx.dtype)
        totals = _totals(ctx, Tiling(Rows(peaks, None), ctx.dtype), lines, gradient, None, kept)
        flow = Flow(table(kept), 1.0, table(winners), owners, ctx.width)
        return *_gradients(ctx, Rows(*fields), lines, totals, flow), None, None, None


class _Fold(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, *arguments: Any) -> Any:
        rows, tiling, sums = _begin(ctx, arguments, arguments[-1])
        assert sums is not None
        tiling.loop(forward.measure, sums, least=4)
        lines, *affine = _fold(shared_sums(sums, ctx.reduce), arguments[-1])
        ctx.save_for_backward(lines, *rows)
        return tuple(affine)

    @staticmethod
    def backward(ctx: Any, to_scale: Tensor, to_shift: Tensor) -> tuple[Tensor | None, ...]:
        lines, *fields = ctx.saved_tensors
        return *_gradients(ctx, Rows(*fields), lines, _unfold(lines, to_scale, to_shift)[0], Flow()), None


class _FoldSums(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, sums: Tensor, _weight: Tensor, _bias: Tensor, norm: Statistics) -> Any:
        lines, *affine = _fold(sums, norm)
        ctx.save_for_backward(lines)
        return tuple(affine)

    @staticmethod
    def backward(ctx: Any, to_scale: Tensor, to_shift: Tensor) -> tuple[Tensor | None, ...]:
        totals, to_sums = _unfold(ctx.saved_tensors[0], to_scale, to_shift)
        return to_sums, totals[1], totals[0], None


def _fold(sums: Tensor, norm: Statistics) -> tuple[Tensor, Tensor, Tensor]:
    """The table of statistics, the scale and the shift."""
    channels = sums.shape[1]
    lines, scale, shift = sums.new_empty(5, channels), sums.new_empty(channels), sums.new_empty(channels)
    launch(forward.fold, (triton.cdiv(channels, 128),), lines, channels, sums, _tensors(norm), scale, shift)
    return lines, scale, shift


def _unfold(lines: Tensor, to_scale: Tensor, to_shift: Tensor) -> tuple[Tensor, Tensor]:
    channels = len(to_scale)
    results, given = (
        (lines.new_empty(2, channels), lines.new_empty(4, channels)),
        (to_scale.contiguous(), to_shift.contiguous()),
    )
    launch(backward.fold_backward, (triton.cdiv(channels, 128),), lines, channels, *given, *results)
    return results
