"""Learning rates, as pure functions of the step and the history, so that a resumed run needs no scheduler state."""

import math
from collections.abc import Callable, Sequence

from pointrank.errors import InputError
from pointrank.factories import call_factory
from pointrank.training.presets import TrainingProtocol

WARM_UP = 0.05
EXPONENTIAL_DECAY = 0.9885
STEP_SHARES, STEP_FACTOR = (0.7, 0.9), 0.1
POLY_POWER = 0.9
CYCLE_START, CYCLE_END = 0.1, 1e-4
PLATEAU_EPOCHS, PLATEAU_GAIN, PLATEAU_FACTOR = 5, 1e-4, 0.1


def epoch_rates(protocol: TrainingProtocol, steps: int, val_losses: Sequence[float]) -> list[float]:
    """The rate of each step of the epoch that follows those with these validation losses."""
    done, total = len(val_losses), protocol.epochs * steps
    schedules: dict[str, Callable[[int], float]] = {
        "constant": lambda _: 1,
        "exponential": lambda _: EXPONENTIAL_DECAY**done,
        "plateau": lambda _: PLATEAU_FACTOR ** _plateaus(val_losses),
        "step": lambda step: STEP_FACTOR ** sum(step >= share * total for share in STEP_SHARES),
        "poly": lambda step: (1 - step / total) ** POLY_POWER,
        "cosine": lambda step: min((share := (step + 0.5) / total) / WARM_UP, _half_wave(1, 0, share)),
        "anneal": lambda step: _half_wave(1, protocol.floor, step / total),
        "onecycle": lambda step: _one_cycle(step / total),
    }
    name = protocol.schedule
    schedule = schedules.get(name) or call_factory("--schedule", name, Callable, total)
    rates = [protocol.rate * float(schedule(step)) for step in range(done * steps, (done + 1) * steps)]
    if not all(0 <= rate < math.inf for rate in rates):
        raise InputError(f"--schedule {name} gives a negative or infinite share of the rate in epoch {done + 1}.")
    return rates


def _half_wave(start: float, end: float, progress: float) -> float:
    return end + (start - end) * (1 + math.cos(math.pi * progress)) / 2


def _one_cycle(progress: float) -> float:
    if progress < WARM_UP:
        return _half_wave(CYCLE_START, 1, progress / WARM_UP)
    return _half_wave(1, CYCLE_END, (progress - WARM_UP) / (1 - WARM_UP))


def _plateaus(losses: Sequence[float]) -> int:
    best, stalled, count = math.inf, 0, 0
    for loss in losses:
        best, stalled = (loss, 0) if loss <= best - PLATEAU_GAIN else (best, stalled + 1)
        if stalled == PLATEAU_EPOCHS:
            stalled, count = 0, count + 1
    return count
