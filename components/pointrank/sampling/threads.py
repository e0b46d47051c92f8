"""Host work that runs ahead of the device."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

THREADS = min(max((os.cpu_count() or 1) // 2, 1), 6)


def ahead(function: Callable[[T], R], items: Iterable[T], depth: int = THREADS) -> Generator[R]:
    """`map`, on threads that stay `depth` items ahead. Taking the next item is theirs to wait for too."""
    waiting, taker, workers = iter(items), ThreadPoolExecutor(1), ThreadPoolExecutor(depth)

    def begin() -> Future[R] | None:
        return next((workers.submit(function, item) for item in waiting), None)

    pending = deque(taker.submit(begin) for _ in range(depth))
    try:
        while work := pending.popleft().result():
            pending.append(taker.submit(begin))
            yield work.result()
    finally:
        taker.shutdown(cancel_futures=True)
        workers.shutdown(cancel_futures=True)
