"""What a step on a GPU makes once instead of in every layer: zeros for kernels to add to, and narrower weights."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import torch
from torch import Tensor

CHUNK = 1 << 19
"""The values that are cleared at once."""
ALIGN = 32


class Scratch:
    def __init__(self, chunk: int = 0, parameters: Iterable[Tensor] = ()) -> None:
        self._chunk, self._left = chunk, torch.empty(0)
        self._parameters, self._copies = iter(parameters), dict[int, Tensor]()

    def zeros(self, like: Tensor, *shape: int) -> Tensor:
        """float32, on the device of `like`. Small tables are cut from a large one; no memory is given out twice."""
        size = math.prod(shape)
        if not 0 < size <= self._chunk // 4:
            return like.new_zeros(shape, dtype=torch.float32)
        if size > len(self._left):
            self._left = like.new_zeros(self._chunk, dtype=torch.float32)
        taken, self._left = self._left[:size], self._left[size + -size % ALIGN :]
        return taken.view(shape)

    def cast(self, table: Tensor, dtype: torch.dtype) -> Tensor:
        """A parameter, or a part of one, comes from copies that are made of all the matrices together."""
        if table.dtype == dtype:
            return table
        if matrices := [value for value in self._parameters if value.ndim == 2]:
            copies = [torch.empty_like(matrix, dtype=dtype) for matrix in matrices]
            torch._foreach_copy_(copies, [matrix.detach() for matrix in matrices])
            self._copies = dict(zip(map(id, matrices), copies, strict=True))
        whole = table if table._base is None else table._base
        copy, offset = self._copies.get(id(whole)), table.storage_offset() - whole.storage_offset()
        if (
            copy is None or copy.dtype != dtype or math.gcd(8, offset, table.stride(0)) < 8
        ):  # products need aligned rows
            return table.to(dtype)
        return copy.as_strided(table.shape, table.stride(), offset)


_current: ContextVar[Scratch | None] = ContextVar("scratch", default=None)


def current_scratch() -> Scratch:
    """A forward pass keeps this for its backward pass."""
    return _current.get() or Scratch()


@contextmanager
def step_scratch(parameters: Iterable[Tensor]) -> Iterator[None]:
    """For one forward pass. It must not outlive its step: weights change, and a CUDA graph clears what it adds to."""
    token = _current.set(Scratch(CHUNK, parameters))
    try:
        yield
    finally:
        _current.reset(token)
