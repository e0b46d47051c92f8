"""Trading a second forward pass for memory. `torch.utils.checkpoint` would spend seconds importing the compiler."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

import torch
from torch import Tensor


def recomputed(function: Callable[..., Any], *inputs: Tensor) -> Any:
    """`function(*inputs)`; on a GPU only the inputs are kept for the backward pass, which calls it again.

    Every tensor that needs a gradient must be among the inputs, and the function must change no state.
    """
    if inputs[0].is_cpu or not torch.is_grad_enabled():
        return function(*inputs)
    return Recomputed.apply(function, *inputs)


class Recomputed(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, function: Callable[..., Any], *inputs: Tensor) -> Any:
        ctx.function, ctx.precision = function, nullcontext()
        if torch.is_autocast_enabled("cuda"):
            ctx.precision = torch.autocast("cuda", torch.get_autocast_dtype("cuda"), cache_enabled=False)
        ctx.save_for_backward(*inputs)
        return function(*inputs)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        pairs = zip(ctx.saved_tensors, ctx.needs_input_grad[1:], strict=True)
        inputs = [tensor.detach().requires_grad_(needed) for tensor, needed in pairs]
        with torch.enable_grad(), ctx.precision:
            outputs = ctx.function(*inputs)
        torch.autograd.backward(outputs, gradients)
        return None, *(tensor.grad for tensor in inputs)
