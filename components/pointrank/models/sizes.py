"""How `model_args` change a built-in network: the first level's width, the levels, and the neighbours."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")

LIMITS: dict[str, Sequence[object]] = {
    "width": range(4, 257),
    "depth": range(2, 9),
    "neighbours": range(1, 129),
    "variant": ("s", "xl"),
}


@dataclass(frozen=True)
class Scale:
    """Keeps numbers in proportion to one that was `usual` and is now `chosen`; None changes nothing."""

    usual: int
    chosen: int | None
    multiple: int = 1

    def __call__(self, number: int) -> int:
        if self.chosen is None:
            return number
        return max(1, round(number * self.chosen / self.usual / self.multiple)) * self.multiple

    def each(self, numbers: Sequence[int]) -> tuple[int, ...]:
        return tuple(map(self, numbers))


def first_levels(levels: Sequence[T], depth: int) -> tuple[T, ...]:
    """The first `depth` of them. The last is repeated where there are too few."""
    return tuple(levels[min(level, len(levels) - 1)] for level in range(depth))
