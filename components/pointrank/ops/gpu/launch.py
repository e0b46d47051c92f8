"""The one place where a Triton kernel is started."""

from typing import Any

import torch
from torch import Tensor

traced: list[tuple[Any, tuple[Any, ...], dict[str, Any]]] | None = None
"""While this is a list, launches on the meta device are added to it, so that they can be compiled without a GPU."""


def launch(kernel: Any, grid: tuple[int, ...], first: Tensor, *arguments: Any, **constants: Any) -> None:
    """Run a kernel that writes into contiguous tensors made by the caller. On the meta device only shapes exist."""
    if not first.is_meta:
        with torch.cuda.device_of(first):
            kernel[grid](first, *arguments, **constants)
    elif traced is not None:
        traced.append((kernel, (first, *arguments), constants))
