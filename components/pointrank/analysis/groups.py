"""Which runs may be ranked together, and under which names."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import TypeVar

from pointrank.analysis.records import RunRecord

SETTING_PREFIXES = ("model.", "train.", "sampling.", "augment.")
MAIN_SETTINGS = ("train.preset", "sampling.sampler", "sampling.features", "sampling.radius", "sampling.points")
NOT_SETTINGS = ("train.seed", "train.steps", "train.budget")  # an epoch of one pass has other steps in each fold
BUDGET_FACTORS = ("train.epochs", "train.steps", "train.batch_size", "sampling.points")
BUDGET_RATIO = 1.25  # closer budgets match, since equal work is rounded to whole samples and steps

T = TypeVar("T")
Runs = list[RunRecord]


@dataclass(frozen=True)
class ComparisonGroup:
    """Runs with the same test points and budget, by model, in the order given. Each model has a run on every fold."""

    name: str
    entries: dict[str, Runs]

    @property
    def runs(self) -> Runs:
        return [run for runs in self.entries.values() for run in runs]


def form_groups(records: Iterable[RunRecord]) -> tuple[list[ComparisonGroup], Runs]:
    """The groups, largest first, and the runs that are left out, each with its `problem`."""
    records = list(map(_checked, records))
    left_out, sound = [run for run in records if run.problem], [run for run in records if not run.problem]
    models = []
    for runs in _by_model(sound):
        kept, repeats = _without_repeats(runs, sound)
        models.append(kept)
        left_out += repeats
    groups = sorted(_complete_groups(models, _tasks(sound)), key=lambda group: -sum(map(len, group)))
    details = [_conditions([run for runs in group for run in runs]) for group in groups]
    names = _distinct_names([group[0][0].param("data.name") for group in groups], details)
    return [ComparisonGroup(name, _entries(group)) for name, group in zip(names, groups, strict=True)], left_out


def settings(run: RunRecord) -> dict[str, str]:
    """The network's arguments and its recipe, the most telling first."""
    others = sorted(key for key in run.params if key.startswith(SETTING_PREFIXES) and key not in NOT_SETTINGS)
    return {key: run.params[key] for key in (*MAIN_SETTINGS, *others) if key in run.params}


def budget(run: RunRecord) -> int:
    """The points that a run trained on, or for a tuned one those that it was allowed. 0 where that is unknown."""
    factors = [int(run.param(key) or 0) for key in BUDGET_FACTORS]
    return int(run.param("train.budget") or 0) or math.prod(factors)


def distinct(runs: Iterable[RunRecord], key: str) -> list[str]:
    """The values that a parameter takes."""
    return list(dict.fromkeys(value for run in runs if (value := run.param(key))))


def _checked(run: RunRecord) -> RunRecord:
    if run.problem or any(key.startswith(("test/", "robustness/")) for key in run.summary):
        return run
    return replace(run, problem="It has no test scores.")


def _group(items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


def _origin(run: RunRecord) -> dict[str, str]:
    """What besides its settings makes a model, as words for its name."""
    words = {
        "code": f"code {run.param('code.digest')[:8] or run.param('code.version')}",
        "data": f"data {run.param('data.digest')[:8]}",
    }
    if "code.digest" not in run.params and "parameters" in run.summary:  # the only sign of an edited network
        words["parameters"] = f"{run.summary['parameters']:,.0f} parameters"
    return words


def _by_model(runs: Runs) -> Iterator[Runs]:
    """The runs that may be averaged: they differ in nothing but seed and fold."""

    def identity(run: RunRecord) -> Hashable:
        chosen = run.param("tune.trials") or tuple(settings(run).items())  # each fold is tuned by itself
        return run.param("variant.name"), chosen, run.param("code.digest"), *_origin(run).values(), bool(run.fold)

    for alike in _group(runs, identity):
        varied = any(len(set(map(budget, fold))) > 1 for fold in _group(alike, lambda run: run.fold))
        for same_budget in _group(alike, budget) if varied else [alike]:
            # Where a fold was split or tuned in several ways, the n-th ways go together.
            ways: dict[int, Runs] = defaultdict(list)
            for fold in _group(same_budget, lambda run: run.fold):
                for way, same in enumerate(_group(fold, lambda run: (*_tested_on(run), *_trained_as(run)))):
                    ways[way] += same
            yield from ways.values()


def _trained_as(run: RunRecord) -> tuple[Hashable, ...]:
    return run.param("data.split"), run.param("train.steps"), *settings(run).items()


def _tested_on(run: RunRecord) -> tuple[str, ...]:
    points = run.param("data.test") or run.param("data.digest") + run.param("data.split")
    return run.fold, points, _mean_rule(run), "" if budget(run) else run.param("train.epochs")


def _mean_rule(run: RunRecord) -> str:
    """The classes that mIoU is the mean of. Runs that do not say so used the published rule."""
    return "true" if run.param("score.mean") == "truth" else "true and predicted"


def _tasks(runs: Runs) -> dict[RunRecord, Hashable]:
    """For each run, a key that it shares with those that have its test points, its score and about its budget."""
    tasks: dict[RunRecord, Hashable] = {}
    for same_test in _group(runs, _tested_on):
        least = 0
        for run in sorted(same_test, key=budget):
            least = least if budget(run) < BUDGET_RATIO * least else budget(run)
            tasks[run] = _tested_on(run), least
    return tasks


def _without_repeats(runs: Runs, everything: Runs) -> tuple[Runs, Runs]:
    """Of a model's runs with one fold and seed, keep the newest on the hardware that ran the most models there."""
    kept, repeats = [], []
    for same in _group(runs, lambda run: (run.fold, run.param("train.seed"))):
        if len(same) > 1:
            peers = (run for run in everything if _tested_on(run) == _tested_on(same[0]))
            jobs = {(run.hardware, run.param("train.seed"), *settings(run).items()) for run in peers}
            share = Counter(job[0] for job in jobs)
            same.sort(key=lambda run: (share[run.hardware], run.started))
        problem = f"Run {same[-1].id} has the same settings, fold and seed, and counts in its place."
        kept.append(same[-1])
        repeats += [replace(run, problem=problem) for run in same[:-1]]
    return kept, repeats


def _complete_groups(models: list[Runs], tasks: dict[RunRecord, Hashable]) -> Iterator[list[Runs]]:
    """Tables of models by tasks that have no gap, each as large as can be."""
    while models:
        owned = [frozenset(map(tasks.get, runs)) for runs in models]
        shared = _largest_complete(owned)
        taken = [shared if shared <= own else frozenset() for own in owned]
        parts = list(zip(models, taken, strict=True))
        yield [[run for run in runs if tasks[run] in own] for runs, own in parts if own]
        models = [rest for runs, own in parts if (rest := [run for run in runs if tasks[run] not in own])]


def _largest_complete(owned: Sequence[frozenset[T]]) -> frozenset[T]:
    counts = Counter(owned)
    overlaps = (a & b for a, b in combinations([own for own in counts if len(own) > 1], 2))
    candidates = dict.fromkeys([*counts, *overlaps, frozenset.intersection(*counts)])
    sharing = {tasks: sum(n for own, n in counts.items() if tasks <= own) for tasks in candidates if tasks}
    return max(sharing, key=lambda tasks: (sharing[tasks] > 1, sharing[tasks] * len(tasks), sharing[tasks]))


def _entries(models: list[Runs]) -> dict[str, Runs]:
    firsts = [runs[0] for runs in models]
    details = [
        {key: f"{key.partition('.')[2]} {value}" for key, value in settings(run).items()}
        | {"steps": f"steps {run.param('train.steps')}"}
        | _origin(run)
        | {"split": f"split {run.param('data.split')[:8]}"}
        for run in firsts
    ]
    names = _distinct_names([run.param("variant.name") or run.param("model.name") for run in firsts], details)
    by_seed = (sorted(runs, key=lambda run: run.param("train.seed").zfill(10)) for runs in models)
    return dict(zip(names, by_seed, strict=True))


def _conditions(runs: Runs) -> dict[str, str]:
    values = {
        "{}": ["imported"] * runs[0].imported,
        "mean over {} classes": [_mean_rule(runs[0])] * (not runs[0].imported),
        "data {:.6}": distinct(runs, "data.digest"),
        "{} epochs": distinct(runs, "train.epochs"),
        "fold {}": sorted(distinct(runs, "data.fold")),
        "trained on {} points": [f"{min(map(budget, runs)):,}"] * (not runs[0].imported),
        "split {:.6}": sorted(distinct(runs, "data.split")),
    }
    return {form: form.format(" + ".join(found)) for form, found in values.items() if found}


def _distinct_names(names: list[str], details: list[dict[str, str]]) -> list[str]:
    """Add to equal names those details that, taken in order, tell more of them apart; and a number if none does."""
    result = list(names)
    for namesakes in _group(range(len(names)), names.__getitem__):
        labels: list[tuple[str, ...]] = [()] * len(namesakes)
        for key in dict.fromkeys(key for index in namesakes for key in details[index]):
            longer = [(*label, details[index].get(key, "")) for label, index in zip(labels, namesakes, strict=True)]
            labels = longer if len(set(longer)) > len(set(labels)) else labels
        for number, (index, label) in enumerate(zip(namesakes, labels, strict=True), 1):
            words = [*filter(None, label), *([f"no. {number}"] if labels.count(label) > 1 else [])]
            result[index] += f" ({', '.join(words)})" if words else ""
    return result
