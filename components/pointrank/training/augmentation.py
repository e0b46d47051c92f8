"""What `--augment` makes of a preset's augmentation."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

from torch import Tensor

from pointrank.errors import InputError
from pointrank.factories import call_factory
from pointrank.sampling.augment import Augmentation
from pointrank.sampling.randomness import Randomness
from pointrank.sampling.samples import Samples

DEVIATIONS = ("noise", "tilt", "elastic")
"""The other numbers are shares or chances, and cannot pass 1."""


@dataclass(frozen=True, kw_only=True)
class OwnAugmentation(Augmentation):
    """A user's function in the place of all the built-in changes."""

    factory: str

    def __call__(self, samples: Samples, random: Randomness) -> Samples:
        points = self.apply({"xyz": samples.xyz, **samples.attributes}, samples.owner)
        return replace(samples, xyz=points.pop("xyz"), attributes=points)

    def apply(self, points: dict[str, Tensor], sample: Tensor) -> dict[str, Tensor]:
        """The function need return only the tables that it changes."""
        changed = self._function(dict(points), sample)
        if not isinstance(changed, dict) or any(
            name not in points or getattr(rows, "shape", None) != points[name].shape for name, rows in changed.items()
        ):
            raise InputError(
                f"--augment {self.factory} must return a dict of tensors, named and shaped as it got them."
            )
        return points | {name: rows.float().contiguous() for name, rows in changed.items()}

    @cached_property
    def _function(self) -> Callable[..., object]:
        return call_factory("--augment", self.factory, Callable)


def changed_augmentation(usual: Augmentation, option: Mapping[str, Any] | str | None) -> Augmentation:
    if isinstance(option, str):
        return Augmentation() if option == "none" else OwnAugmentation(factory=option)
    known, changes = asdict(Augmentation()), option or {}
    for name, value in changes.items():
        most = 1000 if name in DEVIATIONS else 1
        if name not in known:
            raise InputError(f"--augment has the unknown key '{name}'. Choose from {', '.join(known)}.")
        if isinstance(known[name], bool):
            if not isinstance(value, bool):
                raise InputError(f"--augment {name}: {value!r}. Give true or false.")
        elif type(value) not in (int, float) or not 0 <= value <= most:
            raise InputError(f"--augment {name}: {value!r}. Give a number from 0 to {most}.")
    return replace(usual, **{name: type(known[name])(value) for name, value in changes.items()})
