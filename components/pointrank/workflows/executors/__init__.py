"""Where jobs run: each in a process of its own, one to a device."""

from collections.abc import Sequence

from pointrank.workflows.executors.interface import Event, Executor, Failed, Finished, Link, Released, Reported, Stopped

Progress = Reported

__all__ = ["Event", "Executor", "Failed", "Finished", "Link", "Released", "Reported", "Stopped", "open_executor"]


def open_executor(name: str, device: str = "auto", preload: Sequence[str] = ()) -> Executor:
    """The executor `local` or `ray`, for use in a `with` block. `preload` names modules that every job imports."""
    if name == "ray":
        from pointrank.workflows.executors.ray import RayExecutor

        return RayExecutor(device, preload)
    from pointrank.workflows.executors import local

    return local.LocalExecutor(lambda: local.find_devices(device), preload)
