"""`benchmark --tune`: the same search for every variant, on validation data, before its seeds are trained."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

import pandas as pd

from pointrank import tracking
from pointrank.config import BenchmarkOptions, SweepOptions
from pointrank.console import say
from pointrank.files import fingerprint
from pointrank.reporting.sweep_record import ACCURACY, Setting, SweepRecord, describe
from pointrank.reporting.tables import write_csv
from pointrank.tracking import store
from pointrank.workflows import jobs
from pointrank.workflows.scheduler import Scheduler
from pointrank.workflows.sweep.builtin import RATES, written_out
from pointrank.workflows.sweep.plan import SweepPlan
from pointrank.workflows.sweep.space import Space
from pointrank.workflows.sweep.storage import open_storage, shown, storage_url
from pointrank.workflows.sweep.study import Study
from pointrank.workflows.sweep.trials import Trial, pending_trials

TUNING_SEED = 1_000_003
"""Trials have a seed of their own, so that the best one's luck does not pass into the runs that are ranked."""
UNTUNED: Setting = {}


class TuningPlan(SweepPlan):
    """Trial 0 is the variant as it was given, and every trial trains on as many points as that does."""

    UNPINNED = frozenset({"seed"})

    def __init__(self, options: SweepOptions, planner: jobs.Planner, untuned: jobs.Job) -> None:
        self.untuned = untuned
        super().__init__(options, planner)

    def _adapted(self, space: Space) -> Space:
        search = space.search | {"rate": RATES} if space.name == "default" and space.start else space.search
        return replace(space, search=search, start=None, reference=UNTUNED)

    def _values(self, setting: Setting) -> dict[str, Any]:
        if setting == UNTUNED:
            return self.untuned.options.model_dump(exclude_unset=True) | {"seed": self.seed}
        return super()._values(setting)

    def _steps(self, setting: Setting, job: jobs.Job) -> float:
        if "steps" in setting:
            return job.recipe.steps
        return self.untuned.recipe.steps * self.untuned.step_points / job.step_points


class Tuning:
    """Each variant has a study on each fold, since one fold's validation data is another's test data."""

    def __init__(self, options: BenchmarkOptions, planned: list[jobs.Job], studies: dict[Any, Study]) -> None:
        self._planned, self.studies = planned, studies
        self.space = written_out(options.space)
        self.checked = [job for study in studies.values() for job in study.plan.checked]

    def run(self, parent: tracking.Run, scheduler: Scheduler) -> list[jobs.Job]:
        """Finish every study, and return the planned jobs, each with its variant's best setting."""
        titles = {study: " fold ".join(filter(None, which)) for which, study in self.studies.items()}
        for study in titles:
            study.set_run(parent.id)
        left = sum(max(study.plan.trials - study.finished(), 0) for study in titles)
        say(f"Tuning: {len(titles)} studies, {left} trials to go.")
        scheduler.run("Tuning", _in_turns([self._trials(*pair) for pair in titles.items()]), left)

        results = {which: study.record(study.plan.trials) for which, study in self.studies.items()}
        tables = [sweep.frame().assign(variant=name, fold=fold) for (name, fold), sweep in results.items()]
        table = pd.concat(tables).set_index(["variant", "fold"]).reset_index().dropna(axis=1, how="all")
        write_csv(table, parent.artifacts / "trials.csv")
        for (name, fold), sweep in results.items():
            chosen = describe(_best(sweep)) or "its own setting"
            say(f"{name}{f' fold {fold}' if fold else ''}: {len(sweep.trials)} trials chose {chosen}.")
        return [self._tuned(job, results[_which(job)]) for job in self._planned]

    def _trials(self, study: Study, title: str) -> Iterator[Trial]:
        for trial in pending_trials(study):
            trial.name, trial.job = f"{title} {trial.name}", replace(trial.job, params={"tune.trial": trial.number})
            yield trial

    def _tuned(self, job: jobs.Job, sweep: SweepRecord) -> jobs.Job:
        found = {
            "train.budget": job.recipe.epochs * job.recipe.steps * job.step_points,
            "tune.trials": len(sweep.trials),
            "tune.epochs": sweep.epochs,
            "tune.setting": describe(_best(sweep)) or "untuned",
            "tune.best": sweep.ranked[0].metrics[ACCURACY] if sweep.ranked else None,
            "tune.default": sweep.trials[0].value,
        }
        tuned = self.studies[_which(job)].plan.job(_best(sweep), job.probes, seed=job.recipe.seed)
        return replace(tuned, params={**job.params, **{key: one for key, one in found.items() if one is not None}})


@contextmanager
def open_tuning(options: BenchmarkOptions, planner: jobs.Planner, planned: list[jobs.Job]) -> Iterator[Tuning]:
    """Check every variant's search, and hold their studies. A study outlasts a change of seeds or of names."""
    url, plans = storage_url(options.storage), {}
    for which, job in {_which(job): job for job in planned}.items():
        given = jobs.train_options(options, **(options.variants or {}).get(which[0], {"model": which[0]}))
        search = {"fold": job.options.fold, "space": options.space, "trials": options.tune, "seed": TUNING_SEED}
        with jobs.blaming(which[0]):
            plans[which] = TuningPlan(SweepOptions.parse(given.model_dump(exclude_unset=True) | search), planner, job)
    experiment, names = _experiment(options), {}
    for which, plan in plans.items():
        digest = fingerprint((plan.fingerprint(), experiment))
        names[which] = f"{plan.corpus.name}-{plan.untuned.recipe.model}-tune-{digest[:8]}"
    with ExitStack() as stack:
        first, *others = sorted(set(names.values()))
        storage = stack.enter_context(open_storage(url, first))
        for name in others:
            stack.enter_context(tracking.one_at_a_time("sweep", f"{shown(url)} {name}"))
        studies = {name: Study(storage, name, plans[which]) for which, name in names.items()}
        yield Tuning(options, planned, {which: studies[name] for which, name in names.items()})


def _experiment(options: BenchmarkOptions) -> object:
    """What tells the benchmark's experiment, which holds its trials' runs, from any other in any store."""
    launched = tracking.launchers_run()
    known = (
        launched.info.experiment_id
        if launched
        else store.first_contact(lambda: store.experiment_id(options.experiment))
    )
    return known, store.retry(lambda: store.client().get_experiment(known)).creation_time


def _which(job: jobs.Job) -> tuple[str, str | None]:
    return str(job.params["variant.name"]), job.options.fold


def _best(sweep: SweepRecord) -> Setting:
    setting = sweep.ranked[0].setting if sweep.ranked else UNTUNED
    return {name: value for name, value in setting.items() if name != "seed"}


def _in_turns(queues: list[Iterator[Trial]]) -> Iterator[Trial]:
    """One trial of each study in turn. Each is chosen only when it is asked for, so it sees the most results."""
    while queues:
        for queue in list(queues):
            if trial := next(queue, None):
                yield trial
            else:
                queues.remove(queue)
