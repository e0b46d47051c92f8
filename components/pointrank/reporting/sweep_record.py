"""What a sweep found, as plain data. It is stored as sweep.json, and is all that the sweep's report needs."""

import json
from typing import Literal, Self, get_args

import pandas as pd
from pydantic import BaseModel

from pointrank.errors import require_format

FORMAT = 1
FILE_NAME = "sweep.json"
ACCURACY = "val/miou"
OBJECTIVES = {"accuracy": ACCURACY, "time": "time/total_s", "memory": "memory/peak_mb"}
"""The metric behind each objective. Accuracy is maximised, and the others are minimised."""

State = Literal["COMPLETE", "PRUNED", "FAIL"]
Value = int | float | str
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
        """The complete trials, from the best validation score down; ties go to the earlier one."""
        return sorted((trial for trial in self.trials if trial.metrics), key=lambda trial: -trial.metrics[ACCURACY])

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


def describe(setting: Setting) -> str:
    return " ".join(f"{name}={spell(value) or 'none'}" for name, value in setting.items())


def spell(value: Value) -> str:
    """A value as it is typed on the command line."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
