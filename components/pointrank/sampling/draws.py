"""Where samples are taken: at random for training, and at fixed places for scoring each epoch."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from pointrank.data import Cloud
from pointrank.sampling.spec import SampleSpec

Split = Mapping[str, Sequence[Cloud]]


class Draw(NamedTuple):
    dataset: str
    cloud: Cloud
    centre: np.ndarray


def random_draws(split: Split, count: int, rng: np.random.Generator, balance: float = 0.0) -> list[Draw]:
    """`count` samples, equally many from each dataset, each centred on a random labelled point.

    A share `balance` of them first picks a class, with the square root of its frequency, so rare classes are seen.
    """
    datasets = [(name, clouds, np.array([cloud.class_counts for cloud in clouds])) for name, clouds in split.items()]
    draws = []
    for turn in rng.permutation(count) + rng.integers(len(datasets)):
        name, clouds, counts = datasets[turn % len(datasets)]
        label = _weighted(np.sqrt(counts.sum(axis=0)), rng) if rng.random() < balance else None
        cloud = clouds[_weighted(counts.sum(axis=1) if label is None else counts[:, label], rng)]
        draws.append(Draw(name, cloud, cloud.pick(rng, label)))
    return draws


def shape_draws(split: Split, count: int, rng: np.random.Generator) -> list[Draw]:
    """`count` whole shapes, equally many from each dataset; none comes again before all of its dataset have."""
    streams = [_shuffled_forever(name, clouds, rng) for name, clouds in split.items()]
    return [next(streams[turn % len(streams)]) for turn in range(count)]


def covering_draws(split: Split, spec: SampleSpec) -> list[Draw]:
    """Samples that cover the split once: every shape, or a lattice over every scene."""
    side = spec.radius * (2 if spec.region == "block" else 1)
    draws = []
    for name, clouds in split.items():
        for cloud in clouds:
            middle = (cloud.lower + cloud.upper) / 2
            if spec.region == "whole":
                draws.append(Draw(name, cloud, middle))
            else:
                draws += [Draw(name, cloud, np.append((low + high) / 2, middle[2])) for low, high in cloud.tiles(side)]
    return draws


def fixed_draws(split: Split, spec: SampleSpec, each: int | None) -> list[Draw]:
    """The same samples for every model and seed: `each` a dataset or shape category, or with None the whole split."""
    if each is None:
        return covering_draws(split, spec)
    if spec.region != "whole":
        return [draw for name in split for draw in random_draws({name: split[name]}, each, np.random.default_rng(0))]
    groups: dict[tuple[str, int], list[Draw]] = {}
    for draw in covering_draws(split, spec):
        groups.setdefault((draw.dataset, draw.cloud.category), []).append(draw)
    return [draw for group in groups.values() for draw in group[:each]]


def class_weights(split: Split, power: float) -> np.ndarray:
    """Inverse class frequency to this power, summing to 1. Datasets count equally, as they are drawn equally."""
    counts = np.array([sum(cloud.class_counts for cloud in clouds) for clouds in split.values()], float)
    frequency = (counts / counts.sum(axis=1, keepdims=True)).mean(axis=0)
    weights = np.where(frequency > 0, frequency, frequency.max()) ** -power
    return weights / weights.sum()


def _weighted(weights: np.ndarray, rng: np.random.Generator) -> int:
    return int(rng.choice(len(weights), p=weights / weights.sum()))


def _shuffled_forever(name: str, clouds: Sequence[Cloud], rng: np.random.Generator) -> Iterator[Draw]:
    while True:
        for index in rng.permutation(len(clouds)):
            yield Draw(name, clouds[index], clouds[index].lower)
