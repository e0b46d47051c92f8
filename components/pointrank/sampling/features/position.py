"""Where a point lies in its room or shape."""

import torch
from torch import Tensor

from pointrank.ops.ragged import take
from pointrank.sampling.features.base import Feature, compress
from pointrank.sampling.samplers import Sampler
from pointrank.sampling.samples import Samples


class Coordinates(Feature):
    """For the networks that see only offsets."""

    name, width = "xyz", 3

    def __call__(self, samples: Samples, sampler: Sampler) -> Tensor:
        return samples.xyz


class Room(Feature):
    """The height, and the distances to the floor, the ceiling and the nearest side of the room's box."""

    name, width = "room", 4

    def __call__(self, samples: Samples, sampler: Sampler) -> Tensor:
        position, size = _in_box(samples)
        below, above = position.abs().float(), (size - position).abs().float()
        side = below.minimum(above)
        distances = torch.stack([below[:, 2], above[:, 2], side[:, 0].minimum(side[:, 1])], 1)
        return torch.cat([below[:, 2:].clamp(max=6) - 1.5, compress(5 * distances)], 1)


class RoomCoordinates(Feature):
    """From 0 to 1 across the room's box, as in the papers."""

    name, width = "room_xyz", 3

    def __call__(self, samples: Samples, sampler: Sampler) -> Tensor:
        position, size = _in_box(samples)
        return position / size.clamp(min=1e-6)


def _in_box(samples: Samples) -> tuple[Tensor, Tensor]:
    """Each point's offset from the lower corner of its cloud before any augmentation, and that cloud's size."""
    lower, upper = samples.store.bounds[samples.region].unbind(1)
    return take(samples.store.xyz, samples.rows).sub_(samples.spread(lower)), samples.spread(upper - lower)
