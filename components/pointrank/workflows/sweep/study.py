"""The Optuna study of a sweep. One process asks and tells, so no trial is ever handed out twice."""

import json
import uuid
from collections.abc import Iterator
from typing import Any

import optuna
from optuna.storages import BaseStorage
from optuna.trial import FrozenTrial, TrialState

from pointrank.config import flag
from pointrank.data import Corpus
from pointrank.errors import InputError, require_format
from pointrank.reporting.sweep_record import OBJECTIVES, Setting, SweepRecord, TestSet, TrialRecord
from pointrank.workflows.sweep import proposals
from pointrank.workflows.sweep.plan import SweepPlan

FORMAT = 2
CURVE = "val/common_miou"  # the one score of an epoch that does not depend on how a trial samples
UNPRUNED_TRIALS = 3
UNPRUNED_SHARE = 0.25  # of a trial's epochs
SUBSET_SENSORS = {"lidar": "lidar", "mesh": "photogrammetry", "photogrammetry": "photogrammetry"}
"""In a dataset of no one sensor, the last word of a subset's name tells its own."""


class Study:
    """Trials are known by number. All that is needed to go on is in the storage, so a kill loses nothing."""

    def __init__(self, storage: BaseStorage, name: str, plan: SweepPlan) -> None:
        self._storage, self.plan, self._space = storage, plan, plan.space
        self._study = optuna.create_study(
            storage=storage,
            study_name=name,
            directions=proposals.directions(plan.space),
            pruner=optuna.pruners.MedianPruner(n_startup_trials=UNPRUNED_TRIALS),
            load_if_exists=True,
        )
        self._distributions = proposals.distributions(plan.space)
        self._prunes = plan.prunes
        self.name = name
        self.id = self._claim()

    def _claim(self) -> str:
        """Refuse a study that was begun under other conditions. Return what tells it from others of its name."""
        wanted = json.loads(json.dumps(self.plan.fingerprint()))
        stored = self._study.user_attrs.get("pointrank")
        aims = [direction.name.lower() for direction in self._study.directions]
        if stored is None and not self._trials() and aims == proposals.directions(self._space):
            stored = {"format": FORMAT, "id": uuid.uuid4().hex, **wanted}
            self._study.set_user_attr("pointrank", stored)
        advice = "Give the same as then to go on with it, or name a new study with --study."
        if not isinstance(stored, dict):
            raise InputError(f"The study {self.name} was not made by pointrank. Name a new one with --study.")
        require_format(f"The study {self.name}", stored.get("format"), FORMAT)
        if not self.plan.corpus.matches(*stored["data"]):
            raise InputError(f"The study {self.name} was begun with other data, labels or splits. {advice}")
        for name, value in stored["options"].items():
            if wanted["options"].get(name) != value:
                then = f"without {flag(name)}" if value in (None, []) else f"with {flag(name)} {value}"
                raise InputError(f"The study {self.name} was begun {then}. {advice}")
        if stored["space"] != wanted["space"]:
            raise InputError(f"The study {self.name} was begun with another space or limit on points. {advice}")
        if stored["format"] < FORMAT:  # its curves are of other validation points, and its code is not known
            self._prunes = False
        elif stored["code"] != wanted["code"]:
            raise InputError(f"The study {self.name} was begun with other code, or from other weights. {advice}")
        return stored["id"]

    def set_run(self, run_id: str) -> None:
        self._study.set_user_attr("run_id", run_id)

    def pending(self) -> Iterator[tuple[int, Setting]]:
        """The interrupted trials, then new ones up to the total. Each is chosen only when it is asked for."""
        for trial in self._trials():
            if trial.state == TrialState.RUNNING:
                yield trial.number, self._setting(trial)
        while len(earlier := self._trials()) < self.plan.trials and (setting := self._propose(earlier)) is not None:
            distributions = {name: self._distributions[name] for name in setting}
            new = optuna.trial.create_trial(state=TrialState.RUNNING, params=setting, distributions=distributions)
            self._study.add_trial(new)  # in one piece, unlike ask()
            yield self._study.get_trials(deepcopy=False)[-1].number, setting

    def _propose(self, earlier: list[FrozenTrial]) -> Setting | None:
        tried = {frozenset(trial.params.items()) for trial in earlier}
        for setting in proposals.candidates(self._space, earlier, self.plan.seed):
            if frozenset(setting.items()) not in tried and self.plan.allows(setting):
                return setting
        return None

    def link(self, number: int, run_id: str) -> None:
        self._trial(number).set_user_attr("run_id", run_id)

    def report(self, number: int, row: dict[str, float], epochs: int) -> bool:
        """Note an epoch's row of history.csv. Returns True if that ends the trial as pruned."""
        trial, epoch = self._trial(number), int(row["epoch"])
        if epoch < trial.user_attrs.get("epochs_run", 0):  # a resumed run repeats what was judged before
            return False
        trial.set_user_attr("epochs_run", epoch)
        if CURVE not in row:
            return False
        # Not `Trial.report`, which keeps no curve in a study with several objectives.
        self._storage.set_trial_intermediate_value(self._id(number), epoch, row[CURVE])
        at_risk = self._prunes and trial.params != self._space.reference
        if at_risk and UNPRUNED_SHARE * epochs <= epoch < epochs and self._trial(number).should_prune():
            self._tell(number, TrialState.PRUNED)
            return True
        return False

    def complete(self, number: int, summary: dict[str, float]) -> None:
        wanted = [OBJECTIVES[name] for name in self._space.objectives]
        if missing := [key for key in wanted if key not in summary]:
            self.fail(number, f"The run has no {missing[0]}.")
            return
        kept = {key: value for key, value in summary.items() if key.endswith("/miou") or key in OBJECTIVES.values()}
        trial = self._trial(number)
        trial.set_user_attr("epochs_run", int(summary["epochs"]))
        trial.set_user_attr("metrics", kept)
        self._tell(number, TrialState.COMPLETE, [summary[key] for key in wanted])

    def fail(self, number: int, reason: str) -> None:
        self._trial(number).set_user_attr("error", reason)
        self._tell(number, TrialState.FAIL)

    def finished(self) -> int:
        return sum(trial.state.is_finished() for trial in self._trials())

    def records(self) -> list[TrialRecord]:
        return [self._record(trial) for trial in self._trials() if trial.state.is_finished()]

    def record(self, trials: int | None = None) -> SweepRecord:
        """What the study has found, in its first `trials` or in all."""
        plan = self.plan
        return SweepRecord(
            study=self.name,
            space=plan.space.name,
            data=plan.corpus.name,
            objectives=list(plan.space.objectives),
            validation=list(plan.corpus.split("val")),
            holdout=plan.holdout,
            tests=_test_sets(plan.corpus),
            trials=self.records()[:trials],
            front=self.front(),
            importances={},
        )

    def front(self) -> list[int]:
        return [trial.number for trial in self._study.best_trials]

    def importances(self) -> dict[str, float]:
        return proposals.importances(self._space, self._trials())

    def _tell(self, number: int, state: TrialState, values: list[float] | None = None) -> None:
        others = [trial for trial in self._trials() if trial.state.is_finished() or trial.number == number]
        total = sum(trial.user_attrs.get("epochs_run", 0) for trial in others)
        self._trial(number).set_user_attr("epochs_total", total)
        self._study.tell(number, values, state)

    def _record(self, trial: FrozenTrial) -> TrialRecord:
        setting = self._setting(trial)
        params = self.plan.job(setting).recipe.params()
        fields: dict[str, Any] = {"radius": params.get("sampling.radius"), "density": params.get("sampling.density")}
        fields |= {key: value for key, value in trial.user_attrs.items() if key in TrialRecord.model_fields}
        if trial.state != TrialState.COMPLETE:
            fields.pop("metrics", None)
        return TrialRecord.model_validate(
            fields
            | {"number": trial.number, "state": trial.state.name, "setting": setting}
            | {"reference": setting == self._space.reference, "curve": dict(sorted(trial.intermediate_values.items()))}
        )

    def _setting(self, trial: FrozenTrial) -> Setting:
        return {name: trial.params[name] for name in self._distributions if name in trial.params}

    def _trials(self) -> list[FrozenTrial]:
        """All but those that someone queued from outside, which a sweep does not run."""
        return [trial for trial in self._study.get_trials(deepcopy=False) if trial.state != TrialState.WAITING]

    def _id(self, number: int) -> int:
        study_id = self._storage.get_study_id_from_name(self.name)
        return self._storage.get_trial_id_from_study_id_trial_number(study_id, number)

    def _trial(self, number: int) -> optuna.Trial:
        return optuna.Trial(self._study, self._id(number))


def _test_sets(corpus: Corpus) -> dict[str, TestSet]:
    tests = {}
    for dataset in corpus.datasets:
        if clouds := dataset.splits.get("test"):
            names = sorted({name for cloud in clouds for name in cloud.subsets})
            subsets = {name: dataset.sensor or SUBSET_SENSORS.get(name.rpartition(" ")[2].lower()) for name in names}
            seen = any(dataset.splits.get(split) for split in ("train", "val"))
            tests[dataset.name] = TestSet(sensor=dataset.sensor, subsets=subsets, seen=seen)
    return tests
