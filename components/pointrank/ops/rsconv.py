"""The core of RSConv, without the tensors of edges x channels that lie between its gates and its maximum."""

from typing import Any

import torch
from torch import Tensor

from pointrank.ops import plain
from pointrank.ops.backend import kernels, path_for
from pointrank.ops.clouds import Clouds


def rsconv_pool(gates: Tensor, values: Tensor, rows: Tensor, sign: Tensor, edges: Clouds) -> tuple[Tensor, Tensor]:
    """Reduce the products of `gates` [E, C] with the `rows` [E] of `values` [P, C]; padding has row -1.

    Returns their peak [Q, C] in each cloud of `edges`, the largest where `sign` [C] is 1 and the smallest where it is
    -1; and the sum of all products and of their squares [2, C]. That is all that a batch norm and a maximum need.
    """
    if path_for(gates) != "numba":
        return plain.rsconv_pool(gates, values, rows, sign, edges)
    return _RSConvPool.apply(gates.float().contiguous(), values.float().contiguous(), rows, sign, edges)


class _RSConvPool(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, gates: Tensor, values: Tensor, rows: Tensor, sign: Tensor, edges: Clouds) -> Any:
        ctx.kernels, ctx.edges = kernels(gates, "rsconv"), edges
        peaks, winners, sums = ctx.kernels.forward(gates, values, rows, sign, edges)
        ctx.save_for_backward(gates, values, rows, winners)
        return peaks, sums.sum(0)

    @staticmethod
    def backward(ctx: Any, of_peaks: Tensor, of_sums: Tensor) -> tuple[Tensor | None, ...]:
        gates, values, *saved = ctx.saved_tensors
        of_gates, of_values = torch.empty_like(gates), torch.zeros_like(values, dtype=torch.float32)
        gradients = of_peaks.contiguous(), of_sums.contiguous(), of_gates, of_values
        ctx.kernels.backward(ctx.edges, gates, values, *saved, *gradients)
        return of_gates, of_values.to(values.dtype), None, None, None
