"""Cropping: a grid of square columns over each of several clouds, and the points in a region around each centre."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

import torch
from torch import Tensor

from pointrank.ops.backend import path_for
from pointrank.ops.ragged import count_rows, ranges, take

Shape = Literal["cylinder", "sphere", "square"]
BITS = 21
"""Of a cell's number along x or y. Points farther than a million cells from the origin share the outermost ones."""


class Spans(NamedTuple):
    """Runs of rows, in the order of the centres that they lie around."""

    centre: Tensor
    first: Tensor
    size: Tensor


@dataclass(frozen=True)
class Grid:
    """Only occupied cells are held, so strays and corridors cost nothing."""

    origin: Tensor
    """float64 [clouds, 2]."""
    side: Tensor
    """float64 [clouds]."""
    keys: Tensor
    """Of the cells, ascending: the cloud, the number along x, and the number along y."""
    edges: Tensor
    """[cells + 1]: each cell's first row."""
    strips: Tensor
    """The keys without their number along y, each once."""

    @classmethod
    def build(cls, xyz: Tensor, cloud: Tensor, origin: Tensor, side: Tensor) -> tuple[Self, Tensor]:
        """The grid, and the order in which it needs the points. Clouds keep their order, and so do a cell's points."""
        x, y = _cell(xyz[:, :2], take(origin, cloud), take(side, cloud))
        keys, order = ((cloud << BITS | x) << BITS | y).sort(stable=True)
        keys, counts = keys.unique_consecutive(return_counts=True)
        edges = torch.nn.functional.pad(counts.cumsum(0), (1, 0))
        return cls(origin, side, keys, edges, (keys >> BITS).unique_consecutive()), order

    def around(self, cloud: Tensor, centres: Tensor, radius: Tensor) -> Spans:
        """The cells that a square around each centre touches."""
        frame = self.origin[cloud], self.side[cloud]
        (west, south), (east, north) = (_cell(centres[:, :2] + sign * radius[:, None], *frame) for sign in (-1, 1))
        strip, centre = _between(self.strips, cloud << BITS | west, cloud << BITS | east)
        base = take(self.strips, strip) << BITS
        cell, strip = _between(self.keys, base | take(south, centre), base | take(north, centre))
        first = take(self.edges, cell)
        return Spans(take(centre, strip), first, take(self.edges, cell + 1) - first)


def crop(xyz: Tensor, spans: Spans, centres: Tensor, radius: Tensor, shape: Shape) -> tuple[Tensor, Tensor]:
    """The rows of `spans` that lie within `radius` of their centre, and how many each centre has. All is float64."""
    if path_for(xyz) == "numba":
        from pointrank.ops.cpu.sampling.crop import crop

        arrays = (tensor.contiguous().numpy() for tensor in (xyz, *spans, centres, radius))
        rows, counts = crop(*arrays, shape == "square", float(shape == "sphere"))
        return torch.from_numpy(rows), torch.from_numpy(counts)
    rows, span = ranges(spans.first, spans.size)
    centre = take(spans.centre, span)
    inside = squared_distance(take(xyz, rows).sub_(take(centres, centre)), shape) <= take(radius.square(), centre)
    kept = inside.nonzero()[:, 0]
    return take(rows, kept), count_rows(take(centre, kept), len(centres))


def squared_distance(offsets: Tensor, shape: Shape) -> Tensor:
    """By the measure under which `shape` is a ball."""
    x, y, z = offsets.square().unbind(1)
    return x.maximum(y) if shape == "square" else x + y if shape == "cylinder" else x + y + z


def _cell(xy: Tensor, origin: Tensor, side: Tensor) -> tuple[Tensor, ...]:
    return (xy - origin).div_(side[:, None]).add_(1 << BITS - 1).clamp_(0, (1 << BITS) - 1).long().unbind(1)


def _between(ascending: Tensor, least: Tensor, most: Tensor) -> tuple[Tensor, Tensor]:
    first = torch.searchsorted(ascending, least)
    return ranges(first, torch.searchsorted(ascending, most, right=True) - first)
