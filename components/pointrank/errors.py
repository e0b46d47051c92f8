"""The failures that are reported as a short message instead of a traceback."""


class PointrankError(Exception):
    """A job could not be finished. The message names the cause and what to do."""

    exit_code = 1


class InputError(PointrankError, ValueError):
    """A mistake in a file or an option."""

    exit_code = 2


class DivergedError(PointrankError):
    """The loss stopped being a finite number."""


class OutOfMemoryError(PointrankError):
    """The device has too little memory for these settings."""


class WorkerLostError(PointrankError):
    """Another of the processes that train a run together has stopped."""


def require_format(what: str, found: object, supported: int) -> None:
    """Refuse a stored format that this release cannot read."""
    if not isinstance(found, int) or found < 1:
        raise InputError(f"{what} has no valid format version, so it is damaged or was not written by pointrank.")
    if found > supported:
        raise InputError(f"{what} has format version {found}; this release reads up to {supported}. Upgrade pointrank.")
