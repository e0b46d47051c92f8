"""The gradients of a batch that is divided among workers, which equal those of the whole batch in one process."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch
from torch import Tensor, distributed, nn
from torch.nn import functional
from torch.nn.parallel import DistributedDataParallel

from pointrank import ops
from pointrank.batch import PackedBatch
from pointrank.models.runtime import forward_with_penalty
from pointrank.models.spec import ModelSpec
from pointrank.ops.statistics import Reduce, summed
from pointrank.training.losses import Loss
from pointrank.workers import Workers

ONE_BUCKET_MB = 2**20
"""Gradients are summed after the backward pass, so that no worker sums them while another sums a norm's statistics."""


class Shares:
    """What each worker has of the present batch. One that has nothing runs a stand-in, and adds zero to every sum."""

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self.rows, self.total_rows, self.weight = slice(0), 0, 0.0

    def agree(self, batch: PackedBatch | None) -> bool:
        """Tell the others the size of this worker's share. Returns whether any has one."""
        rank, sizes = self._workers.rank, torch.zeros(2, self._workers.count, dtype=torch.int64)
        if batch:
            sizes[:, rank] = torch.tensor([len(batch.xyz), len(batch.counts)])
        distributed.all_reduce(sizes)  # on the host, so no GPU is waited for
        rows, clouds = sizes.tolist()
        self.rows, self.total_rows = slice(sum(rows[:rank]), sum(rows[: rank + 1])), sum(rows)
        self.weight = clouds[rank] / max(sum(clouds), 1)
        return self.total_rows > 0

    def sum(self, tensor: Tensor, async_op: bool = False) -> Any:
        """In place, over the workers."""
        return distributed.all_reduce(tensor if self.weight else tensor.zero_(), async_op=async_op)

    def whole(self, own: Tensor) -> Tensor:
        """The rows of all workers, end to end. Only this worker's have a gradient."""
        table = own.new_zeros(self.total_rows, *own.shape[1:])
        table[self.rows] = own.detach()
        self.sum(table)
        return torch.cat([table[: self.rows.start], own, table[self.rows.stop :]])


class _Objective(nn.Module):
    """This worker's term of a sum that is the batch's loss.

    Every worker takes the loss of all rows, since neither a weighted mean, nor Lovász's loss, nor a user's own is a
    sum over shares. It counts by the worker's share of the clouds, as do the network's penalty and any parameters of
    the loss. The worker's own logits have no other term, so their gradient counts in full.
    """

    def __init__(self, network: nn.Module, loss: Loss, spec: ModelSpec, shares: Shares) -> None:
        super().__init__()
        self.network, self.loss, self.spec, self.shares = network, loss, spec, shares
        # Told that parameters may go unused, DistributedDataParallel prints a warning unless one does.
        self.unused = nn.Parameter(next(network.parameters()).new_zeros(1))

    def forward(self, batch: PackedBatch) -> tuple[Tensor, Tensor]:
        logits, penalty = forward_with_penalty(self.network, batch, self.spec)
        shares, count = self.shares, self.shares.rows.stop - self.shares.rows.start
        own = logits[:count]
        own.register_hook(lambda gradient: gradient / shares.weight)
        loss = self.loss(shares.whole(own), shares.whole(batch.labels[:count]))
        return shares.weight * (loss if penalty is None else loss + penalty), logits.detach()


class ParallelBackward:
    """Call `shares.agree` before each step. Any parameter may go unused, on some workers or on all."""

    def __init__(self, network: nn.Module, loss: Loss, spec: ModelSpec, workers: Workers) -> None:
        self.shares = Shares(workers)
        objective = _Objective(network, loss, spec, self.shares)
        self._objective = DistributedDataParallel(objective, bucket_cap_mb=ONE_BUCKET_MB, find_unused_parameters=True)
        self._objective.register_comm_hook(self.shares, _sum_gradients)

    def __call__(self, batch: PackedBatch) -> tuple[Tensor, Tensor]:
        """Leave the whole batch's gradients in the parameters. Returns its loss, and the logits of this share."""
        with ops.shared_statistics(self.shares.sum), _torch_norms_shared(self.shares.sum):
            term, logits = self._objective(batch)
            term.backward()
        self.shares.sum(loss := term.detach().clone())
        return loss, logits


def _sum_gradients(shares: Shares, bucket: distributed.GradBucket) -> torch.futures.Future[Tensor]:
    return shares.sum(bucket.buffer(), async_op=True).get_future().then(lambda done: done.value()[0])


@contextmanager
def _torch_norms_shared(reduce: Reduce) -> Iterator[None]:
    """For users' networks. torch's SyncBatchNorm needs GPUs, and replaces neither a subclass nor a plain call."""
    usual = functional.batch_norm
    functional.batch_norm = partial(_batch_norm, usual, reduce)
    try:
        yield
    finally:
        functional.batch_norm = usual


def _batch_norm(
    usual: Callable[..., Tensor],
    reduce: Reduce,
    input: Tensor,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    if not training:
        return usual(input, running_mean, running_var, weight, bias, training, momentum, eps)
    x = input.movedim(1, -1)
    rows = x.flatten(0, -2).float()
    sums = summed(torch.cat([rows.sum(0), rows.new_full((1,), len(rows))]), reduce)
    count = sums[-1].detach()
    mean = sums[:-1] / count
    centred = rows - mean
    variance = summed(centred.square().sum(0), reduce) / count
    if running_mean is not None and running_var is not None:
        running_mean.lerp_(mean.detach(), momentum)
        running_var.lerp_(variance.detach() * count / (count - 1).clamp(min=1), momentum)
    y = centred * ((variance + eps).rsqrt() * (1 if weight is None else weight)) + (0 if bias is None else bias)
    return torch.empty_like(input).copy_(y.view(x.shape).movedim(-1, 1))  # in the layout that torch gives
