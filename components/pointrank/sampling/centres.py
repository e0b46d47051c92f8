"""Where samples are taken, and how often each class is met there."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import torch
from torch import Tensor

from pointrank.data import Cloud
from pointrank.ops.ragged import count_rows, take
from pointrank.sampling.store import PointStore


class LabelledRows:
    """The labelled rows of a store's cores, by dataset and class. Every dataset gives equally many samples."""

    def __init__(self, store: PointStore, in_core: Tensor, datasets: Sequence[int]) -> None:
        """`datasets` numbers that of each region."""
        assert store.labels is not None
        self._store, self._datasets, classes = store, np.array(datasets), len(store.classes)
        rows = (in_core & (store.labels >= 0)).nonzero()[:, 0]
        kind = take(store.each(datasets), take(store.owner, rows)) * classes + take(store.labels, rows)
        kind, order = kind.sort(stable=True)
        self._rows = take(rows, order)
        counts = count_rows(kind, (max(datasets) + 1) * classes).cpu().numpy().reshape(-1, classes)
        self._first, self._counts = (table[counts.any(axis=1)] for table in (_starts(counts), counts))

    def __len__(self) -> int:
        return len(self._rows)

    def draw(self, count: int, rng: np.random.Generator, balance: float) -> Tensor:
        """Random ones. A share `balance` first picks a class by the square root of its frequency, to see rare ones."""
        dataset = (rng.permutation(count) + rng.integers(len(self._counts))) % len(self._counts)
        ends = (self._counts[dataset] ** np.where(rng.random((count, 1)) < balance, 0.5, 1)).cumsum(axis=1)
        label = (ends <= rng.random((count, 1)) * ends[:, -1:]).sum(axis=1)
        places = self._first[dataset, label] + rng.integers(self._counts[dataset, label])
        return take(self._rows, torch.from_numpy(places).to(self._rows.device))

    def passes(self, count: int, rng: np.random.Generator) -> Iterator[Tensor]:
        """Endless draws of the first rows of regions. None comes again before all of its dataset have."""
        members = [np.flatnonzero(self._datasets == dataset) for dataset in np.unique(self._datasets)]
        waiting, done = [regions[:0] for regions in members], 0
        while True:
            turns, chosen = (done + np.arange(count)) % len(members), np.empty(count, np.int64)
            for dataset, regions in enumerate(members):
                wanted = int(np.count_nonzero(turns == dataset))
                rounds = np.tile(regions, (-((len(waiting[dataset]) - wanted) // len(regions)) + 1, 1))[1:]
                queue = np.concatenate([waiting[dataset], rng.permuted(rounds, axis=1).ravel()])
                chosen[turns == dataset], waiting[dataset] = queue[:wanted], queue[wanted:]
            done += count
            yield take(self._store.first, torch.from_numpy(chosen).to(self._rows.device))


def pick_centres(clouds: Sequence[Cloud], count: int, rng: np.random.Generator) -> list[tuple[Cloud, np.ndarray]]:
    """Random labelled points."""
    labelled = np.array([cloud.class_counts.sum() for cloud in clouds])
    return [(clouds[at], clouds[at].pick(rng)) for at in rng.choice(len(clouds), count, p=labelled / labelled.sum())]


def class_weights(split: Mapping[str, Sequence[Cloud]], power: float) -> np.ndarray:
    """Inverse class frequency to this power, summing to 1. Datasets count equally, as they are drawn equally."""
    frequency = class_shares(split)
    weights = np.where(frequency > 0, frequency, frequency.max()) ** -power
    return weights / weights.sum()


def class_shares(split: Mapping[str, Sequence[Cloud]]) -> np.ndarray:
    counts = np.array([sum(cloud.class_counts for cloud in clouds) for clouds in split.values()], float)
    return (counts / counts.sum(axis=1, keepdims=True)).mean(axis=0)


def _starts(counts: np.ndarray) -> np.ndarray:
    return counts.cumsum().reshape(counts.shape) - counts
