"""A space in Optuna's terms: the next setting to try, and which options mattered."""

import copy
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.importance import FanovaImportanceEvaluator, get_param_importances
from optuna.samplers import BaseSampler, RandomSampler, TPESampler
from optuna.trial import FrozenTrial, TrialState

from pointrank.reporting.sweep_record import Setting, Value
from pointrank.workflows.sweep.space import Dimension, Range, Space

RANDOM_TRIALS = 5
GUIDED_TRIES = 30
RANDOM_TRIES = 2000
DIGITS = 3


def directions(space: Space) -> list[Literal["maximize", "minimize"]]:
    return ["maximize" if name == "accuracy" else "minimize" for name in space.objectives]


def distributions(space: Space) -> dict[str, BaseDistribution]:
    """Optuna's description of each option, wide enough for every cell and for the reference."""
    dimensions = dict(space.search)
    listed = [*space.cells, space.reference or {}]
    for name in dict.fromkeys(name for setting in listed for name in setting):
        values = [setting[name] for setting in listed if name in setting]
        known = dimensions.get(name, ())
        if isinstance(known, Range):
            numbers = [known.low, known.high, *(value for value in values if not isinstance(value, str))]
            dimensions[name] = Range(min(numbers), max(numbers), known.log and min(numbers) > 0)
        else:
            dimensions[name] = tuple(dict.fromkeys([*known, *values]))
    return {name: _distribution(dimension) for name, dimension in dimensions.items()}


def candidates(space: Space, earlier: Sequence[FrozenTrial], seed: int) -> Iterator[Setting]:
    """Settings in the order in which they deserve a trial. The caller takes the first that is new and within limits.

    They are drawn in a copy of the study, so rejected ones never count as trials. The seed depends on the number of
    earlier trials, so a resumed study draws what an unbroken one would.
    """
    yield from space.listed
    yield from filter(None, [space.start])
    if not space.search:
        return
    if earlier and earlier[-1].params != space.reference:  # a setting gets every seed before the next is drawn
        yield from (earlier[-1].params | {"seed": other} for other in space.seeds)
    first = {"seed": space.seeds[0]} if space.seeds else {}
    seed = int(np.random.SeedSequence([seed, len(earlier)]).generate_state(1)[0])
    guided = TPESampler(seed=seed, n_startup_trials=RANDOM_TRIALS)
    for sampler, tries in ((guided, GUIDED_TRIES), (RandomSampler(seed), RANDOM_TRIES)):
        study, wanted = _copy(space, earlier, sampler)
        for _ in range(tries):
            # A rejected trial is left running, which steers TPE away from it.
            drawn = study.ask(wanted).params
            yield {name: _rounded(value, space.search[name]) for name, value in drawn.items()} | first


def importances(space: Space, trials: Sequence[FrozenTrial]) -> dict[str, float]:
    """The share of each option that all complete trials have and differ in, largest first.

    fANOVA, since Optuna's default looks at the best tenth of the trials, which in a study of 20 is noise.
    """
    study, _ = _copy(space, [trial for trial in trials if trial.state == TrialState.COMPLETE])
    done = study.trials
    values = {name: {trial.params.get(name) for trial in done} for name in space.options}
    varied = [name for name in values if len(values[name]) > 1 and None not in values[name]]
    if not varied or len({trial.values[0] for trial in done}) < 2:
        return {}
    shares = get_param_importances(
        study, evaluator=FanovaImportanceEvaluator(seed=0), params=varied, target=lambda trial: trial.values[0]
    )
    return {name: float(share) for name, share in shares.items()}


def _copy(
    space: Space, trials: Sequence[FrozenTrial], sampler: BaseSampler | None = None
) -> tuple[optuna.Study, dict[str, BaseDistribution]]:
    """A study in memory that holds the trials inside the space, and the distributions of its options."""
    inside = distributions(replace(space, reference=None))
    study = optuna.create_study(sampler=sampler, directions=directions(space))
    for trial in map(copy.copy, trials):
        if trial.params != space.reference or trial.params in space.cells:
            trial.distributions = {name: inside[name] for name in trial.params}
            study.add_trial(trial)
    return study, inside


def _distribution(dimension: Dimension) -> BaseDistribution:
    if not isinstance(dimension, Range):
        return CategoricalDistribution(dimension)
    if isinstance(dimension.low, int) and isinstance(dimension.high, int):
        return IntDistribution(dimension.low, dimension.high, log=dimension.log)
    return FloatDistribution(dimension.low, dimension.high, log=dimension.log)


def _rounded(value: Value, dimension: Dimension) -> Value:
    """Few digits, so that the printed command is short and still exact."""
    if not isinstance(dimension, Range) or not isinstance(value, float):
        return value
    digits = DIGITS - 1 - math.floor(math.log10(min(abs(value) or math.inf, dimension.high - dimension.low)))
    return min(max(round(value, digits), dimension.low), dimension.high)
