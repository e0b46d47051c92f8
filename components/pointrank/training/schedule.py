"""Learning rates, as pure functions of the step and the history, so that a resumed run needs no scheduler state."""

import math
from collections.abc import Sequence

from pointrank.training.presets import Protocol

WARM_UP = 0.05
EXPONENTIAL_DECAY = 0.9885
PLATEAU_EPOCHS, PLATEAU_GAIN, PLATEAU_FACTOR = 5, 1e-4, 0.1


def epoch_rates(protocol: Protocol, steps: int, val_losses: Sequence[float]) -> list[float]:
    """The rate of each step of the epoch that follows those with these validation losses."""
    done = len(val_losses)
    if protocol.schedule == "exponential":
        return [protocol.rate * EXPONENTIAL_DECAY**done] * steps
    if protocol.schedule == "plateau":
        return [protocol.rate * PLATEAU_FACTOR ** _plateaus(val_losses)] * steps
    shares = [(done * steps + step + 0.5) / (protocol.epochs * steps) for step in range(steps)]
    return [protocol.rate * min(share / WARM_UP, (1 + math.cos(math.pi * share)) / 2) for share in shares]


def _plateaus(losses: Sequence[float]) -> int:
    best, stalled, count = math.inf, 0, 0
    for loss in losses:
        best, stalled = (loss, 0) if loss <= best - PLATEAU_GAIN else (best, stalled + 1)
        if stalled == PLATEAU_EPOCHS:
            stalled, count = 0, count + 1
    return count
