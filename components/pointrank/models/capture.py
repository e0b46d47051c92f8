"""Replays a whole step as one CUDA graph, which takes Python and thousands of launches out of it."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from typing import NamedTuple

import torch
from torch import Tensor

from pointrank.batch import Batch

Step = Callable[[Batch], tuple[Tensor, ...]]

MAX_GRAPHS = 8
"""A run has a few shapes of batch. Any past this number run without a graph."""


class Graph(NamedTuple):
    graph: torch.cuda.CUDAGraph
    inputs: Batch
    outputs: tuple[Tensor, ...]


class Replayer:
    """Runs steps on a CUDA device. The first batch of each shape runs as usual, and the step is then captured."""

    def __init__(self, device: torch.device) -> None:
        self.graphs: dict[tuple[Step, torch.Size], Graph] = {}
        self._stream = torch.cuda.Stream(device)
        self._pool = torch.cuda.graph_pool_handle()  # safe to share, as outputs are copied before the next replay
        self._failed = False

    def __call__(self, step: Step, batch: Batch) -> tuple[Tensor, ...]:
        key = step, batch.xyz.shape
        if key in self.graphs:
            graph, inputs, outputs = self.graphs[key]
            for target, source in zip(_tensors(inputs), _tensors(batch), strict=True):
                target.copy_(source)
            graph.replay()
            return tuple(output.clone() for output in outputs)
        if self._failed or len(self.graphs) == MAX_GRAPHS:
            return step(batch)
        inputs = Batch(*(tensor.clone() for tensor in _tensors(batch)))
        torch.cuda.synchronize()
        with torch.cuda.stream(self._stream):  # kernels compile and workspaces are made on the stream that captures
            results = step(batch)
            try:
                self.graphs[key] = self._capture(step, inputs)
            except RuntimeError as error:
                self._failed = True
                warnings.warn(f"The step runs more slowly, as it cannot be a CUDA graph: {error}", stacklevel=2)
        torch.cuda.synchronize()
        return tuple(result.clone() for result in results)

    def _capture(self, step: Step, inputs: Batch) -> Graph:
        """Record the step without running it. Other threads stay free to pin batches and to read the memory in use."""
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, self._pool, self._stream, capture_error_mode="thread_local"), _syncs_refused():
            return Graph(graph, inputs, step(inputs))


def _tensors(batch: Batch) -> list[Tensor]:
    return [getattr(batch, field.name) for field in fields(batch)]


@contextmanager
def _syncs_refused() -> Iterator[None]:
    """Have torch raise before a host sync reaches CUDA, which would void the capture and leave the device unusable."""
    before = torch.cuda.get_sync_debug_mode()
    with warnings.catch_warnings(action="ignore"):  # that the mode is a prototype
        torch.cuda.set_sync_debug_mode("error")
    try:
        yield
    finally:
        torch.cuda.set_sync_debug_mode(before)
