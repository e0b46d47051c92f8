"""Batches made by threads, ahead of the model."""

from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from pointrank import ops
from pointrank.batch import Batch
from pointrank.sampling.augment import Augmentation
from pointrank.sampling.crops import read_around
from pointrank.sampling.draws import Draw
from pointrank.sampling.samples import NO_AUGMENTATION, Sample, collate, make_sample
from pointrank.sampling.spec import SampleSpec

Fed = tuple[Batch, list[Draw]]


def feed(
    spec: SampleSpec,
    draws: Sequence[Draw],
    batch_size: int,
    seed: Sequence[int],
    augmentation: Augmentation = NO_AUGMENTATION,
    threads: int = 1,
    pin: bool = False,
) -> Generator[Fed]:
    """The batches of `draws` in order, each with the draws that it holds. Empty samples are left out.

    Each batch has a random stream of its own, so the result does not depend on the threads.
    """

    def cut(draw: Draw, rng: np.random.Generator) -> Sample:
        cloud = draw.cloud
        return make_sample(
            spec,
            read_around(spec, cloud, draw.centre),
            draw.centre,
            rng,
            bounds=(cloud.lower, cloud.upper),
            category=cloud.category,
            augmentation=augmentation,
        )

    def make(start: int) -> list[Fed]:
        rng = np.random.default_rng([*seed, start])
        cuts = [(sample, draw) for draw in draws[start : start + batch_size] if len((sample := cut(draw, rng)).rows)]
        if not cuts:
            return []
        batch = collate([sample for sample, _ in cuts], spec)
        return [(batch.pinned() if pin else batch, [draw for _, draw in cuts])]

    pool = ThreadPoolExecutor(threads, "sampling", initializer=ops.use_one_thread)
    pending: deque[Future[list[Fed]]] = deque()
    try:
        for start in range(0, len(draws), batch_size):
            pending.append(pool.submit(make, start))
            if len(pending) > threads + 1:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
