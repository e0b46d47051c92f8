"""One pass over batches: a training epoch, or the scoring of a split's fixed samples."""

import math
import os
import statistics
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from pointrank.batch import Batch
from pointrank.data import Corpus
from pointrank.errors import DivergedError
from pointrank.inference.metrics import Metrics
from pointrank.sampling.draws import fixed_draws, random_draws, shape_draws
from pointrank.sampling.feed import Fed, feed
from pointrank.training.recipe import Recipe
from pointrank.training.resources import Row
from pointrank.training.trainer import Trainer

GPU_STEPS_AHEAD = 4
MAX_SAMPLING_THREADS = 8
MAX_KEPT_POINTS = 2**24
"""Fixed samples are kept in memory up to this many points; beyond it they are cut again each epoch."""

Mark = Any
"""A `torch.cuda.Event`, or `_Now`."""


class _Now:
    """What a CUDA event is to a GPU, for a CPU, whose work is done when its call returns."""

    def __init__(self) -> None:
        self._time = time.perf_counter()

    def synchronize(self) -> None:
        """There is nothing to wait for."""

    def elapsed_time(self, end: "_Now") -> float:
        return 1000 * (end._time - self._time)


class Epochs:
    """Feeds a trainer, and turns its predictions into scores."""

    def __init__(self, corpus: Corpus, recipe: Recipe, trainer: Trainer, device: torch.device) -> None:
        self._corpus, self._recipe, self._trainer, self._gpu = corpus, recipe, trainer, device.type == "cuda"
        threads = max(1, min(MAX_SAMPLING_THREADS, (os.cpu_count() or 1) - 1)) if self._gpu else 1
        self._feed = partial(feed, recipe.sample, batch_size=recipe.protocol.batch_size, threads=threads, pin=self._gpu)
        self._device = device
        self._kept: dict[str, list[Fed]] = {}

    def warm_up(self) -> None:
        """Compile every kernel on a real batch, and leave the network and the optimiser as they were."""
        before = self._trainer.state()
        for batch, _ in self.training_batches(epoch=0, steps=1):
            self._trainer.train(batch.to(self._device), 0.0)
            self._trainer.evaluate(batch.to(self._device))[0].item()
        self._trainer.restore(before)

    def train(self, epoch: int, rates: list[float], advance: Callable[[float], None]) -> tuple[Row, float]:
        """The scores of the augmented samples as they were trained on, and the median step in milliseconds."""
        torch.manual_seed(int(np.random.SeedSequence([self._recipe.seed, epoch]).generate_state(1)[0]))
        remaining, timers = iter(rates), []

        def step(batch: Batch) -> tuple[Tensor, Tensor]:
            start = self._mark()
            result = self._trainer.train(batch, next(remaining))
            timers.append((start, self._mark()))
            advance(1)
            return result

        with closing(self.training_batches(epoch, len(rates))) as batches:
            scores = self._score("train", batches, step)
        return scores, statistics.median(start.elapsed_time(end) for start, end in timers)

    def evaluate(self, split: str) -> Row:
        return self._score(split, self.fixed_batches(split), self._trainer.evaluate)

    def training_batches(self, epoch: int, steps: int) -> Generator[Fed]:
        recipe, protocol, split = self._recipe, self._recipe.protocol, self._corpus.split("train")
        rng, count = np.random.default_rng([recipe.seed, epoch]), steps * protocol.batch_size
        if recipe.sample.region == "whole":
            draws = shape_draws(split, count, rng)
        else:
            draws = random_draws(split, count, rng, protocol.balance)
        return self._feed(draws, seed=(recipe.seed, epoch, 1), augmentation=protocol.augmentation)

    def fixed_batches(self, split: str) -> Iterable[Fed]:
        if split not in self._kept:
            draws = fixed_draws(self._corpus.split(split), self._recipe.sample, self._recipe.protocol.scored_samples)
            if len(draws) * self._recipe.sample.points > MAX_KEPT_POINTS:
                return self._feed(draws, seed=(0,))
            self._kept[split] = list(self._feed(draws, seed=(0,)))
        return self._kept[split]

    def _score(self, split: str, batches: Iterable[Fed], step: Callable[[Batch], tuple[Tensor, Tensor]]) -> Row:
        tally, losses = Metrics(self._corpus, split), []
        for (batch, draws), loss, predicted in self._results(batches, step):
            if not math.isfinite(loss) and split != "test":  # test data never decides a run's fate
                raise DivergedError(f"The {split} loss became {loss}. Train again with a lower --rate.")
            losses.append(loss)
            for draw, count, truth, guess in zip(
                draws, batch.counts.tolist(), batch.labels.numpy(), predicted, strict=True
            ):
                tally.add(draw.dataset, draw.cloud, truth[:count], guess[:count])
        return tally.scores() | ({f"{split}/loss": statistics.fmean(losses)} if losses and split != "test" else {})

    def _results(
        self, batches: Iterable[Fed], step: Callable[[Batch], tuple[Tensor, Tensor]]
    ) -> Iterator[tuple[Fed, float, np.ndarray]]:
        """Each batch with its loss and prediction. On a GPU they are fetched some steps late, so it never idles."""
        pending: deque[tuple[Fed, Tensor, Tensor, Mark]] = deque()

        def oldest() -> tuple[Fed, float, np.ndarray]:
            fed, loss, predicted, copied = pending.popleft()
            copied.synchronize()
            return fed, loss.item(), predicted.numpy()

        for fed in batches:
            loss, predicted = (tensor.to("cpu", non_blocking=True) for tensor in step(fed[0].to(self._device)))
            pending.append((fed, loss, predicted, self._mark()))
            if len(pending) > GPU_STEPS_AHEAD * self._gpu:
                yield oldest()
        while pending:
            yield oldest()

    def _mark(self) -> Mark:
        """The moment at which the device has done all that it has been given so far."""
        if not self._gpu:
            return _Now()
        event = torch.cuda.Event(enable_timing=True)
        event.record(torch.cuda.current_stream(self._device))
        return event
