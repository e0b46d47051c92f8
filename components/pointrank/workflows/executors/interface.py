"""What a coordinator and its jobs may expect of any executor."""

import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

from pointrank.errors import PointrankError


class Stopped(Exception):
    """Raised in a job by `Link.report` when the coordinator wants no more of it."""


@dataclass(frozen=True)
class Link:
    """A job's first argument."""

    device: str
    """The device that the job has to itself, as an option: cpu, cuda or cuda:<index>."""
    remote: bool = False
    """Whether the job may be on another machine than its coordinator."""
    ask: Callable[[Any], bool] = lambda value: True
    """Takes a value to the coordinator, and returns whether the job may go on."""
    release: Callable[[], None] = lambda: None
    """Gives the device back, so that the next job may start while this one writes its files."""
    rank: int = 0
    workers: int = 1
    """How many processes run the job together. Only that of rank 0 reports, releases and gives the result."""
    rendezvous: str | None = None
    """A file at which they can meet, if they are all on this machine."""

    def report(self, value: Any) -> None:
        """Send `value` as a `Reported` event, and wait until the coordinator has seen it."""
        if not self.ask(value):
            raise Stopped


@dataclass(frozen=True)
class Reported:
    key: Any
    value: Any


@dataclass(frozen=True)
class Released:
    """The job has given its device back, and is still running."""

    key: Any


@dataclass(frozen=True)
class Finished:
    key: Any
    value: Any


@dataclass(frozen=True)
class Failed:
    key: Any
    reason: str
    error: str | None = None
    """The name of the exception's class, such as DivergedError; None if the job's process died."""


Event = Reported | Released | Finished | Failed
Job = Callable[..., Any]


class Executor(ABC):
    slots: int
    """How many jobs run at once."""
    workers: int
    """How many processes each job has, each with a device of its own."""
    gpu: bool
    remote = False
    """Whether jobs may run on other machines."""

    def check(self, job: Job, *arguments: Any) -> None:  # noqa: B027
        """Run `job(link, *arguments)` once on each machine of a cluster, and raise InputError if it fails there."""

    @property
    @abstractmethod
    def idle(self) -> int:
        """How many more jobs would start at once."""

    @abstractmethod
    def submit(self, key: Hashable, job: Job, *arguments: Any) -> None:
        """Queue `job(link, *arguments)`, a module-level function with picklable arguments. Its events carry `key`."""

    @abstractmethod
    def events(self) -> Iterator[Event]:
        """Run the jobs, also those submitted meanwhile, until each has given one `Finished` or `Failed`.

        A job that reported `Reported` waits until the next event is asked for, so `stop` always comes in time.
        """

    @abstractmethod
    def stop(self, key: Hashable) -> None:
        """Make the job's pending or next `Link.report` raise `Stopped`."""

    @abstractmethod
    def close(self) -> None:
        """Drop the queue, interrupt the running jobs, and return when they are gone."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def attempt(key: Hashable, job: Job, link: Link, arguments: Sequence[Any]) -> Finished | Failed:
    """Run a job in its worker, and turn what happens into its last event."""
    try:
        return Finished(key, job(link, *arguments))
    except (PointrankError, OSError, Stopped) as error:
        return Failed(key, str(error), type(error).__name__)
    except Exception as error:
        traceback.print_exc()
        return Failed(key, f"{type(error).__name__}: {error}", type(error).__name__)
