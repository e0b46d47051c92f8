"""What a sweep found, as plain data. It is stored as sweep.json, and is all that the sweep's report needs."""

import json
from collections import defaultdict
from statistics import fmean
from typing import Literal, Self, get_args

import pandas as pd
from pydantic import BaseModel, Field

from pointrank.errors import require_format

FORMAT = 1
FILE_NAME = "sweep.json"
ACCURACY = "val/miou"
SCORE_TITLES = {ACCURACY: "Validation mIoU (%)", "test/miou": "Test mIoU (%)"}
OBJECTIVES = {"accuracy": ACCURACY, "time": "time/total_s", "memory": "memory/peak_mb"}
"""The metric behind each objective. Accuracy is maximised, and the others are minimised."""

State = Literal["COMPLETE", "PRUNED", "FAIL"]
Value = bool | int | float | str
Setting = dict[str, Value]
"""Values of train options, by name."""


class TrialRecord(BaseModel):
    number: int
    state: State
    setting: Setting
    run_id: str | None = None
    reference: bool = False
    """The naive run that percentages refer to."""
    radius: float | None = None
    density: float | None = None
    """Points per square metre in a full sample. Both are absent where samples have no fixed extent."""
    epochs_run: int = 0
    curve: dict[int, float] = {}
    """Validation mIoU on the fixed samples, by epoch."""
    metrics: dict[str, float] = {}
    """Final scores at full resolution, with time and memory. Only a complete trial has them."""
    error: str | None = None
    seeds: int = Field(1, exclude=True)
    """How many trials its metrics are the mean of."""

    @property
    def value(self) -> float | None:
        return self.metrics.get(ACCURACY)


class TestSet(BaseModel):
    sensor: str | None
    subsets: dict[str, str | None]
    """The sensor of each."""
    seen: bool
    """Whether the dataset also gives training or validation data."""


class SweepRecord(BaseModel):
    format: int = FORMAT
    study: str
    space: str
    data: str
    objectives: list[str]
    validation: list[str]
    """The datasets that the objective is averaged over."""
    holdout: str | None
    tests: dict[str, TestSet]
    trials: list[TrialRecord]
    front: list[int]
    """The numbers of the trials that no other beats in every objective."""
    importances: dict[str, float]
    command: str = ""
    """The command that trains the best trial again."""

    @classmethod
    def parse(cls, text: str) -> Self:
        stored = json.loads(text)
        require_format(f"The run's {FILE_NAME}", stored.get("format"), FORMAT)
        return cls.model_validate(stored)

    @property
    def ranked(self) -> list[TrialRecord]:
        """A record for each setting with complete trials, from the best validation score down.

        Trials that differ only in their seed are averaged, so that no lucky seed wins. For the same reason, a setting
        that lacks some of the seeds comes after those that have them. Ties go to the earlier setting.
        """
        settings = defaultdict(list)
        for trial in self.trials:
            if trial.metrics:
                settings[frozenset(item for item in trial.setting.items() if item[0] != "seed")].append(trial)
        means = list(map(_over_seeds, settings.values()))
        most = max((trial.seeds for trial in means), default=1)
        return sorted(means, key=lambda trial: (trial.seeds < most, -trial.metrics[ACCURACY]))

    @property
    def epochs(self) -> int:
        return sum(trial.epochs_run for trial in self.trials)

    def counts(self) -> dict[str, int]:
        """How many trials ended in each state."""
        return {state: sum(trial.state == state for trial in self.trials) for state in get_args(State)}

    def frame(self) -> pd.DataFrame:
        """The rows of trials.csv. `epochs_total` counts the epochs of all trials up to and including this one."""
        names = dict.fromkeys(name for trial in self.trials for name in trial.setting)
        shown = ("test/miou", OBJECTIVES["time"], OBJECTIVES["memory"])
        rows, total = [], 0
        for trial in self.trials:
            total += trial.epochs_run
            rows.append(
                {"number": trial.number, "state": trial.state, "value": trial.value, "run_id": trial.run_id}
                | {name: trial.setting.get(name) for name in names}
                | {"epochs_run": trial.epochs_run, "epochs_total": total}
                | {key: trial.metrics.get(key) for key in shown}
                | {"error": trial.error}
            )
        return pd.DataFrame(rows, dtype=object)


def _over_seeds(trials: list[TrialRecord]) -> TrialRecord:
    """The trial with the best validation score, bearing the mean metrics of all."""
    best = max(trials, key=lambda trial: trial.metrics[ACCURACY])
    if len(trials) == 1:
        return best
    metrics = {key: fmean(one.metrics[key] for one in trials if key in one.metrics) for key in best.metrics}
    setting = {name: value for name, value in best.setting.items() if name != "seed"}
    reference = any(trial.reference for trial in trials)
    return best.model_copy(
        update={"metrics": metrics, "setting": setting, "seeds": len(trials), "reference": reference}
    )


def describe(setting: Setting) -> str:
    return " ".join(f"{name}={spell(value) or 'none'}" for name, value in setting.items())


def spell(value: Value) -> str:
    """A value as it is typed on the command line."""
    return value if isinstance(value, str) else json.dumps(value).removesuffix(".0")
