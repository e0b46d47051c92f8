"""Heights over the ground."""

import torch
from torch import Tensor
from torch.nn import functional

from pointrank.sampling.features.base import Feature, compress
from pointrank.sampling.samplers import Sampler
from pointrank.sampling.samples import Samples


class TerrainHeights(Feature):
    """Over the three surfaces of `pointrank.data.terrain`, which are estimated for the whole survey."""

    name, width = "terrain", 3

    def __call__(self, samples: Samples, sampler: Sampler) -> Tensor:
        heights = samples.attributes["heights"]
        return compress(heights.abs()).add_(1).copysign_(heights).sub_(1)


class LocalHeights(Feature):
    """The depth under the top of a point's column, and its height over five estimates of the ground.

    They are the column's lowest point, a morphological opening for each window, and the lowest point in the widest one.
    An opening follows slopes, and removes whatever is narrower than its window.
    """

    name, width = "local_heights", 6
    windows: tuple[int, ...] = (3, 9, 25)

    def __call__(self, samples: Samples, sampler: Sampler) -> Tensor:
        columns, z = samples.columns(), samples.xyz[:, 2].contiguous()
        low = columns.lowest(z)
        surfaces, empty, eroded, reached = [-columns.lowest(-z), low], low.isinf(), low, 1
        for window in self.windows:
            eroded, reached = erode(eroded, window - reached + 1), window
            surfaces.append(-erode((-eroded).masked_fill_(empty, torch.inf), window))
        return compress(torch.stack([(z - columns.at_points(one)).abs_() for one in (*surfaces, eroded)], 1))


class NarrowHeights(LocalHeights):
    """Without the widest window, in which a large roof looks like the ground."""

    name, version, width, windows = "local_heights", 2, 5, (3, 9)


def erode(rasters: Tensor, window: int) -> Tensor:
    """The minimum over an odd square window. Each pass doubles the span, which is far cheaper than pooling."""
    rasters = functional.pad(rasters, [window // 2] * 4, value=torch.inf)
    for axis in (1, 2):
        span = 1
        while span < window:
            shift = min(span, window - span)
            length, span = rasters.shape[axis] - shift, span + shift
            rasters = rasters.narrow(axis, 0, length).minimum(rasters.narrow(axis, shift, length))
    return rasters
