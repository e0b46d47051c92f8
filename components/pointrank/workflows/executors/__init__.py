"""Where jobs run: each in processes of its own, one to a device."""

from collections.abc import Sequence

from pointrank.workflows.executors.interface import Event, Executor, Failed, Finished, Link, Released, Reported, Stopped

__all__ = [
    "TRAINING",
    "Event",
    "Executor",
    "Failed",
    "Finished",
    "Link",
    "Released",
    "Reported",
    "Stopped",
    "open_executor",
    "start_ahead",
]


TRAINING = ("pointrank.workflows.worker", "pointrank.reporting.run_figures", "torch._dynamo")
"""What a process should import ahead of a training job."""


def start_ahead(preload: Sequence[str]) -> None:
    """Let the local executor's workers begin their imports, before this process does its own."""
    from pointrank.workflows.executors import processes

    processes.start_server(preload)


def open_executor(name: str, device: str = "auto", preload: Sequence[str] = (), workers: int = 1) -> Executor:
    """The executor `local` or `ray`, for use in a `with` block. `preload` names modules that every job imports."""
    if name == "ray":
        from pointrank.workflows.executors.ray import RayExecutor

        return RayExecutor(device, preload, workers)
    from pointrank.workflows.executors import local

    return local.LocalExecutor(lambda: local.find_devices(device, workers), preload, workers)
