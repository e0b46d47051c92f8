"""Groups of rows that lie end to end, given by their int64 counts."""

import torch
from torch import Tensor


def starts(counts: Tensor) -> Tensor:
    return counts.cumsum(0) - counts


def owners(counts: Tensor, total: int | None = None) -> Tensor:
    """The group of each row. Given the `total` of the counts, a GPU is not waited for."""
    return torch.repeat_interleave(counts, output_size=total)


def count_rows(owner: Tensor, groups: int) -> Tensor:
    """The inverse of `owners`."""
    return torch.searchsorted(owner, torch.arange(groups + 1, device=owner.device)).diff()


def ranges(first: Tensor, counts: Tensor, total: int | None = None) -> tuple[Tensor, Tensor]:
    """The numbers from each `first` on, `counts` of them; and the group of each."""
    owner = owners(counts, total)
    return take(first - starts(counts), owner).add_(torch.arange(len(owner), device=owner.device)), owner


def reduce_groups(values: Tensor, counts: Tensor, how: str) -> Tensor:
    """The `min`, `max` or `mean` of each group of `values` [n]."""
    return torch.segment_reduce(values.contiguous(), how, lengths=counts, unsafe=True)


def take(values: Tensor, rows: Tensor) -> Tensor:
    """`values[rows]`, which on a CPU is several times slower."""
    return values.index_select(0, rows)
