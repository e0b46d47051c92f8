"""Augmentations that give aerial samples what real surveys have, and a few training sites lack.

Each takes samples that have `heights` over the terrain.
"""

import math
from dataclasses import replace

import torch
from torch import Tensor

from pointrank.batch import UNLABELLED
from pointrank.ops.ragged import reduce_groups
from pointrank.sampling.features.heights import erode
from pointrank.sampling.randomness import Randomness
from pointrank.sampling.samples import Samples

BUILDING, VEGETATION = ("building", "buildings", "roof"), ("vegetation", "high vegetation", "tree", "trees")


def add_roofs(samples: Samples, random: Randomness) -> Samples:
    """A flat or gently ridged roof covers a side, a corner or all of the sample."""
    if (building := _label(samples, BUILDING)) is None:
        return samples
    count, across = len(samples.counts), _across(samples, random, -1.5, 0.6)
    covered = (across > 0) & (_across(samples, random, -2.0, 0.3) > 0)
    z = samples.xyz[:, 2]
    terrain = z - samples.attributes["heights"][:, 0]
    eaves = reduce_groups(terrain, samples.counts, "mean") + 3 * 6 ** random.uniform(count)
    pitch, roughness = random.uniform(count, low=-0.3, high=0.2).clamp(min=0), random.uniform(count, high=0.06)
    roof = (samples.spread(eaves) + samples.spread(pitch) * (across % 24 - 12).abs()).maximum(terrain + 2.5)
    lifted = raise_points(samples, (roof + samples.spread(roughness) * random.normal(len(z)) - z) * covered)
    # The loose surface may lie on a large roof. A roof returns a pulse once, and has no colour that is known.
    lifted.attributes["heights"][:, 2] *= ~(covered & samples.spread(random.chance(0.3, count)))
    if "returns" in lifted.attributes:
        lifted.attributes["returns"] = lifted.attributes["returns"].masked_fill(covered[:, None], 1)
    recorded = {name: has & (name == "returns") for name, has in samples.recorded.items()}
    lifted = replace(lifted, labels=samples.labels.masked_fill(covered, building), recorded=recorded)
    return lifted.keep(~covered | (_depth(samples) < 0.3))


def grow_forest(samples: Samples, random: Randomness) -> Samples:
    """Trees grow taller, and let fewer pulses through to what is under them."""
    if (vegetation := _label(samples, VEGETATION)) is None:
        return samples
    count, heights = len(samples.counts), samples.attributes["heights"][:, 0]
    growth = samples.spread(random.uniform(count, high=1.2)) * (samples.labels == vegetation)
    reached = samples.spread(random.uniform(count) ** 3)
    hidden = (_depth(samples) > 2) & (random.uniform(len(heights)) > reached.where(samples.labels != vegetation, 0.6))
    samples = raise_points(samples, growth * heights.clamp(min=0)).keep(~hidden)

    # Without ground to go by, the terrain's estimate climbs into the canopy.
    columns, heights = samples.columns(), samples.attributes["heights"]
    floor = columns.at_points(erode(columns.lowest(heights[:, 0]), 3)) * (samples.labels == vegetation)
    climbed = samples.spread(random.chance(0.5, count, 1) * random.uniform(count, 3, high=3).clamp(max=1))
    return replace(samples, attributes=samples.attributes | {"heights": heights - climbed * floor[:, None]})


def close_surfaces(samples: Samples, random: Randomness) -> Samples:
    """Photogrammetry sees nothing under a crown, and sees the crown as one smooth surface."""
    columns, z = samples.columns(), samples.xyz[:, 2]
    top = -columns.lowest(-z)
    seen = top.isfinite()
    smooth = _blurred(top.where(seen, 0)) / _blurred(seen.float())
    depth = columns.at_points(top) - z
    crown, wall = (_is(samples, names) for names in (VEGETATION, BUILDING))
    rise = (columns.at_points(smooth) - z).clamp(min=-0.5 * samples.attributes["heights"][:, 0].clamp(min=0))
    return raise_points(samples, rise.where(crown, 0)).keep(wall | (depth < 0.5))


def flood(samples: Samples, random: Randomness) -> Samples:
    """Water gives no returns, and nor does what lies past the survey's edge."""
    return samples.keep(_across(samples, random, 0.0, 0.7) < 0)


def shift_strips(samples: Samples, random: Randomness) -> Samples:
    """The points of a second flight strip lie up to 0.3 m higher."""
    shift = samples.spread(random.uniform(len(samples.counts), high=0.3))
    return raise_points(samples, shift * random.chance(0.5, len(shift)))


def add_outliers(samples: Samples, random: Randomness) -> Samples:
    """A few points become noise, over or under the rest, that was not found."""
    moved = random.chance(0.003, len(samples.xyz))
    raised = raise_points(samples, 8 * random.laplace(len(moved)) * moved)
    return replace(raised, labels=samples.labels.masked_fill(moved, UNLABELLED))


def misjudge_terrain(samples: Samples, random: Randomness) -> Samples:
    """The terrain is wrong by waves of a few decimetres, so that a network does not rely on it alone."""
    count = len(samples.counts)
    phase = _across(samples, random, -9, 9) * samples.spread(random.uniform(count, low=0.1, high=0.6))
    error = samples.spread(0.4 * random.laplace(count)) * phase.sin()
    return replace(samples, attributes=samples.attributes | {"heights": samples.attributes["heights"] + error[:, None]})


def raise_hills(samples: Samples, random: Randomness) -> Samples:
    """The land climbs to a plateau. The stiff surface stays under it, as the terrain does at times."""
    count = len(samples.counts)
    climb = _across(samples, random, -1.5, 0.5).clamp(min=0) * samples.spread(random.uniform(count, high=1.2) ** 3)
    rise = climb.minimum(samples.spread(random.uniform(count, low=1, high=30)))
    missed = random.uniform(count, 1) < samples.xyz.new_tensor([0.15, 1.0, 0.0])
    heights = samples.attributes["heights"] + rise[:, None] * samples.spread(missed)
    return replace(raise_points(samples, rise), attributes=samples.attributes | {"heights": heights})


def raise_points(samples: Samples, rise: Tensor) -> Samples:
    """Over a terrain that stays where it is."""
    xyz = samples.xyz.clone()
    xyz[:, 2] += rise
    return replace(
        samples, xyz=xyz, attributes=samples.attributes | {"heights": samples.attributes["heights"] + rise[:, None]}
    )


def _label(samples: Samples, names: tuple[str, ...]) -> int | None:
    return next((label for label, name in enumerate(samples.store.classes) if name.casefold() in names), None)


def _is(samples: Samples, names: tuple[str, ...]) -> Tensor:
    label = _label(samples, names)
    return torch.zeros_like(samples.labels, dtype=torch.bool) if label is None else samples.labels == label


def _across(samples: Samples, random: Randomness, nearest: float, farthest: float) -> Tensor:
    """Metres past a random line, which lies between so many of its sample's half-widths from the centre."""
    count, (x, y, _) = len(samples.counts), samples.xyz.unbind(1)
    angle = random.uniform(count, high=2 * math.pi)
    offset = reduce_groups(x.abs(), samples.counts, "max") * random.uniform(count, low=nearest, high=farthest)
    return x * samples.spread(angle.cos()) + y * samples.spread(angle.sin()) - samples.spread(offset)


def _depth(samples: Samples) -> Tensor:
    columns, z = samples.columns(), samples.xyz[:, 2]
    return -columns.at_points(columns.lowest(-z)) - z


def _blurred(rasters: Tensor) -> Tensor:
    return torch.nn.functional.avg_pool2d(rasters, 3, 1, 1)
