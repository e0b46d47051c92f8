"""Edges and attentive pooling in Triton. The backward pass makes the scores again instead of keeping them."""

# Triton reads the annotations of a kernel as types to compile for, so its run-time arguments have none.
# mypy: allow-untyped-defs

import torch
import triton
import triton.language as tl
from torch import Tensor

from pointrank.ops.edges import Edges
from pointrank.ops.gpu.launch import launch

TILE = 2048
"""The values that a program holds at once."""


def relate(source: Tensor, centres: Tensor, index: Tensor, unit: float) -> Tensor:
    """The `relation` of edges with their padding in place."""
    relation = source.new_empty(index.numel(), 10)
    grid = (triton.cdiv(len(relation), TILE // 16),)
    launch(
        _relate, grid, source, centres, index, relation, len(relation), index.shape[1], float(unit), EDGES=TILE // 16
    )
    return relation


def attend(values: Tensor, scores: Tensor, code: Tensor, weight: Tensor, edges: Edges) -> tuple[Tensor]:
    """The pooled rows."""
    out = code.new_empty(len(edges.start), len(weight))
    grid, constants = _plan(out, edges)
    launch(_attend, grid, values, scores, code, code @ weight.T, edges.rows, out, len(out), **constants)
    return (out,)


def attend_backward(
    values: Tensor, scores: Tensor, code: Tensor, weight: Tensor, out: Tensor, gradient: Tensor, edges: Edges
) -> tuple[Tensor, ...]:
    """The gradients of the first four."""
    to_code, to_held = torch.empty_like(code), code.new_empty(len(code), len(weight))
    to_values, to_scores = (torch.zeros_like(table, dtype=torch.float32) for table in (values, scores))
    grid, constants = _plan(out, edges)
    results = to_values, to_scores, to_code, to_held
    launch(
        _attend_backward,
        grid,
        values,
        scores,
        code,
        code @ weight.T,
        edges.rows,
        gradient,
        *results,
        len(out),
        **constants,
    )
    return to_values.to(values.dtype), to_scores.to(scores.dtype), to_code.addmm(to_held, weight), to_held.T @ code


def _plan(out: Tensor, edges: Edges) -> tuple[tuple[int, int], dict[str, int]]:
    slots, columns = triton.next_power_of_2(edges.width), min(64, triton.next_power_of_2(out.shape[1]))
    centres = max(1, TILE // (slots * columns))
    grid = triton.cdiv(len(out), centres), triton.cdiv(out.shape[1], columns)
    return grid, {"WIDTH": out.shape[1], "K": edges.width, "CENTRES": centres, "SLOTS": slots, "COLUMNS": columns}


@triton.jit(do_not_specialize=["edges"])
def _relate(source, centres, index, relation, edges, k, unit, EDGES: tl.constexpr):
    edge = tl.program_id(0).to(tl.int64) * EDGES + tl.arange(0, EDGES)[:, None]
    column = tl.arange(0, 16)[None, :]
    row = tl.load(index + edge, edge < edges, other=-1).to(tl.int64)
    wanted, axis = (row >= 0) & (column < 10), (column + 2) % 3
    centre = tl.load(centres + edge // k * 3 + axis, wanted, other=0.0)
    neighbour = tl.load(source + row * 3 + axis, wanted, other=0.0)
    offset = (neighbour - centre) / unit
    distance = tl.sqrt(tl.sum(tl.where(column < 3, offset * offset, 0.0), 1, keep_dims=True))
    value = tl.where(column == 0, distance, tl.where(column < 4, offset, tl.where(column < 7, centre, neighbour)))
    tl.store(relation + edge * 10 + column, value, (edge < edges) & (column < 10))


@triton.jit
def _locate(rows, centres, width, K: tl.constexpr, CENTRES: tl.constexpr, SLOTS: tl.constexpr, COLUMNS: tl.constexpr):
    """A tile of [centre, edge, column]: its indices, the neighbours' rows, and which places lie in the tensors."""
    centre = tl.program_id(0).to(tl.int64) * CENTRES + tl.arange(0, CENTRES)[:, None, None]
    slot = tl.arange(0, SLOTS)[None, :, None]
    column = tl.program_id(1) * COLUMNS + tl.arange(0, COLUMNS)[None, None, :]
    edge, listed = centre * K + slot, (centre < centres) & (slot < K)
    row = tl.load(rows + edge, listed, other=-1).to(tl.int64)
    return centre, edge, column, row, listed & (column < width)


@triton.jit
def _softmax(values, scores, code, held, edge, column, row, real, width):
    """Each edge's share and its value; both are zero at padding."""
    half = width // 2
    score = tl.load(held + edge * width + column, real, other=0.0).to(tl.float32)
    score = tl.where(real, score + tl.load(scores + row * width + column, real, other=0.0).to(tl.float32), -1e30)
    share = tl.where(real, tl.exp(score - tl.max(score, 1, keep_dims=True)), 0.0)
    value = tl.load(code + edge * half + column, real & (column < half), other=0.0).to(tl.float32)
    value += tl.load(values + row * width + column, real & (column >= half), other=0.0).to(tl.float32)
    return share / tl.maximum(tl.sum(share, 1, keep_dims=True), 1.0), value


@triton.jit(do_not_specialize=["centres"])
def _attend(
    values, scores, code, held, rows, out, centres, WIDTH: tl.constexpr,
    K: tl.constexpr, CENTRES: tl.constexpr, SLOTS: tl.constexpr, COLUMNS: tl.constexpr,
):  # fmt: skip
    centre, edge, column, row, inside = _locate(rows, centres, WIDTH, K, CENTRES, SLOTS, COLUMNS)
    share, value = _softmax(values, scores, code, held, edge, column, row, inside & (row >= 0), WIDTH)
    pooled = tl.sum(share * value, 1, keep_dims=True)
    tl.store(out + centre * WIDTH + column, pooled, (centre < centres) & (column < WIDTH))


@triton.jit(do_not_specialize=["centres"])
def _attend_backward(
    values, scores, code, held, rows, gradient, to_values, to_scores, to_code, to_held, centres, WIDTH: tl.constexpr,
    K: tl.constexpr, CENTRES: tl.constexpr, SLOTS: tl.constexpr, COLUMNS: tl.constexpr,
):  # fmt: skip
    centre, edge, column, row, inside = _locate(rows, centres, WIDTH, K, CENTRES, SLOTS, COLUMNS)
    real, half = inside & (row >= 0), WIDTH // 2
    share, value = _softmax(values, scores, code, held, edge, column, row, real, WIDTH)
    passed = tl.load(gradient + centre * WIDTH + column, (centre < centres) & (column < WIDTH), other=0.0)
    to_value = share * passed.to(tl.float32)
    to_score = to_value * (value - tl.sum(share * value, 1, keep_dims=True))
    tl.store(to_held + edge * WIDTH + column, to_score, inside)
    tl.store(to_code + edge * half + column, to_value, inside & (column < half))
    tl.atomic_add(to_scores + row * WIDTH + column, to_score, real, sem="relaxed")
    tl.atomic_add(to_values + row * WIDTH + column, to_value, real & (column >= half), sem="relaxed")
