"""Which runs may be ranked together, and under which names."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from pointrank.analysis.records import RunRecord

SETTING_PREFIXES = ("model.", "train.", "sampling.")
MAIN_SETTINGS = ("train.preset", "sampling.sampler", "sampling.features", "sampling.radius", "sampling.points")
NOT_SETTINGS = ("train.seed", "train.epochs", "train.steps")  # seeds are averaged, and budgets divide contests

T = TypeVar("T")
Settings = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class ComparisonGroup:
    """Runs on the same data, splits and budget, by contestant. Every contestant has a run on every fold."""

    name: str
    entries: dict[str, list[RunRecord]]

    @property
    def runs(self) -> list[RunRecord]:
        return [run for runs in self.entries.values() for run in runs]


def form_groups(records: Iterable[RunRecord]) -> tuple[list[ComparisonGroup], list[RunRecord]]:
    """The contests, largest first, and the runs that are left out, each with its `problem`."""
    records = sorted(map(_checked, records), key=lambda run: run.started)
    left_out = [run for run in records if run.problem]
    groups: list[list[RunRecord]] = []
    for comparable in _comparable([run for run in records if not run.problem]):
        kept, repeats = _without_repeats(comparable)
        groups += _complete_groups(kept)
        left_out += repeats
    groups.sort(key=len, reverse=True)
    names = _distinct_names([runs[0].param("data.name") for runs in groups], list(map(_conditions, groups)))
    return [ComparisonGroup(name, _entries(runs)) for name, runs in zip(names, groups, strict=True)], left_out


def settings(run: RunRecord) -> Settings:
    """What makes a contestant. Runs that differ in any of these are never averaged."""
    others = sorted(key for key in run.params if key.startswith(SETTING_PREFIXES) and key not in NOT_SETTINGS)
    return tuple({key: run.params[key] for key in (*MAIN_SETTINGS, *others) if key in run.params}.items())


def distinct(runs: Iterable[RunRecord], key: str) -> list[str]:
    """The values that a parameter takes."""
    return list(dict.fromkeys(value for run in runs if (value := run.param(key))))


def _largest_complete(parts: Sequence[frozenset[str]]) -> frozenset[str]:
    """Given the folds that each contestant has: those that make the largest table without a gap."""
    candidates = dict.fromkeys([*parts, frozenset.intersection(*parts)])
    sharing = {folds: sum(folds <= own for own in parts) for folds in candidates if folds}
    return max(sharing, key=lambda folds: (sharing[folds] > 1, sharing[folds] * len(folds), sharing[folds]))


def _checked(run: RunRecord) -> RunRecord:
    if run.problem or any(key.startswith(("test/", "robustness/")) for key in run.summary):
        return run
    return replace(run, problem="It has no test scores.")


def _group(items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


def _comparable(runs: list[RunRecord]) -> Iterator[list[RunRecord]]:
    for same_data in _group(runs, lambda run: (run.param("data.digest"), run.param("train.epochs"), bool(run.fold))):
        # An epoch of one pass has its own number of steps in each fold, which is still one budget.
        varied = any(len(distinct(fold, "train.steps")) > 1 for fold in _group(same_data, lambda run: run.fold))
        for same_budget in _group(same_data, lambda run: run.param("train.steps")) if varied else [same_data]:
            # Each fold has its own split. Where a fold was split in several ways, the n-th ways go together.
            ways: dict[int, list[RunRecord]] = defaultdict(list)
            for fold in _group(same_budget, lambda run: run.fold):
                for way, same_split in enumerate(_group(fold, lambda run: run.param("data.split"))):
                    ways[way] += same_split
            yield from ways.values()


def _without_repeats(runs: list[RunRecord]) -> tuple[list[RunRecord], list[RunRecord]]:
    """Of runs that repeat one another, keep the newest on the hardware that ran the most cells."""
    cells = _group(runs, lambda run: (settings(run), run.fold, run.param("train.seed")))
    share = Counter(hardware for cell in cells for hardware in distinct(cell, "hardware.name"))
    kept, repeats = [], []
    for cell in cells:
        *others, chosen = sorted(cell, key=lambda run: (share[run.param("hardware.name")], run.started))
        problem = f"Run {chosen.id} has the same settings, fold and seed, and counts in its place."
        kept.append(chosen)
        repeats += [replace(run, problem=problem) for run in others]
    return kept, repeats


def _complete_groups(runs: list[RunRecord]) -> Iterator[list[RunRecord]]:
    while runs:
        contestants = _group(runs, settings)
        owned = [frozenset(run.fold for run in own) for own in contestants]
        folds = _largest_complete(owned)
        complete = [run for own, has in zip(contestants, owned, strict=True) if folds <= has for run in own]
        yield (taken := [run for run in complete if run.fold in folds])
        runs = [run for run in runs if run not in taken]


def _entries(runs: list[RunRecord]) -> dict[str, list[RunRecord]]:
    contestants = [sorted(own, key=lambda run: run.param("train.seed").zfill(10)) for own in _group(runs, settings)]
    names = _distinct_names(
        [own[0].param("model.name") for own in contestants],
        [{key: f"{key.partition('.')[2]} {value}" for key, value in settings(own[0])} for own in contestants],
    )
    return dict(zip(names, contestants, strict=True))


def _conditions(runs: list[RunRecord]) -> dict[str, str]:
    values = {
        "data {:.6}": distinct(runs, "data.digest"),
        "{} epochs": distinct(runs, "train.epochs"),
        "{} steps": distinct(runs, "train.steps"),
        "fold {}": sorted(distinct(runs, "data.fold")),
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
