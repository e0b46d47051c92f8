"""A space, the command's own options and the data, joined into the train options of each trial."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from typing import Any

from pointrank.config import SweepOptions, TrainOptions, flag
from pointrank.console import say
from pointrank.data import Corpus
from pointrank.errors import InputError
from pointrank.files import fingerprint
from pointrank.limits import MAX_POINTS_PER_SAMPLE
from pointrank.reporting.sweep_record import Setting, Value, describe, spell
from pointrank.tracking import links
from pointrank.training.presets import PRESETS
from pointrank.training.recipe import UNUSED_OPTIONS
from pointrank.workflows import jobs
from pointrank.workflows.sweep.builtin import find_space
from pointrank.workflows.sweep.space import FIXED_OPTIONS, Range, Space, plain

SEARCH_TRIALS = 20
SAMPLING = ("sampler", "radius", "density")


class Plan:
    """Checks on creation that every cell, and every choice and end of a range, can be trained.

    An option that is given on the command line replaces that option in the space. `points` is the exception: where
    the space sets the size of a sample, it is the limit on that size.
    """

    def __init__(self, options: SweepOptions, gpu: bool) -> None:
        self.seed, self._gpu = options.seed, gpu
        self._corpora: dict[tuple[str, ...], Corpus] = {}
        given = jobs.train_options(options, model=options.model).model_dump(exclude_unset=True, exclude_none=True)
        self.corpus = self._data(TrainOptions.parse(given))
        preset = jobs.plan(TrainOptions(preset=options.preset), self.corpus, gpu).recipe.preset
        self._given: dict[str, Any] = given | {"data": options.data, "preset": preset}

        settled = TrainOptions.parse(self._given).model_dump(mode="json", exclude={"data", "device"})
        self._options_hash = fingerprint(settled)[:6]

        space = find_space(options, self.corpus, PRESETS[preset, self.corpus.scene])
        if options.points and {"points", "density"} & {*space.options, *(space.reference or ())}:
            space = replace(space, max_points=self._given.pop("points"))
        named = options.model_fields_set & given.keys() & self._given.keys()
        if space.name == "training_set":  # there it chose the datasets that are compared
            named.discard("train_on")
        self.space = _pinned(space, {name: plain(given[name]) for name in space.options if name in named})
        self._cap()
        self.checked = self._check()
        """The cells that were tried out: together they use all the data and models that any trial does."""
        listed = len(self._listed())
        self.trials = options.trials or SEARCH_TRIALS if self.space.search else min(options.trials or listed, listed)

    def cell(self, setting: Setting) -> jobs.Cell:
        """What a trial trains. Unless steps or batch size are set, large samples get fewer steps, for equal work."""
        values = self._values(setting)
        cell = self._resolve(values)
        usual, recipe = PRESETS[cell.recipe.preset, self.corpus.scene], cell.recipe
        share = usual.points * usual.protocol.batch_size / (recipe.sample.points * recipe.protocol.batch_size)
        if share >= 1 or {"steps", "batch_size"} & values.keys() or recipe.preset == "paper":
            return cell
        return self._resolve(values | {"steps": max(1, round(recipe.steps * share))})

    def command(self, setting: Setting) -> str:
        """The `train` command that repeats a trial."""
        values = self.cell(setting).options.model_dump(exclude_unset=True, exclude_none=True)
        words = ["pointrank", "train"]
        for name in sorted(values, key=lambda name: (name not in ("data", "labels", "model"), name in setting)):
            value = values[name]
            if text := json.dumps(value, ensure_ascii=False) if isinstance(value, dict) else spell(plain(value)):
                words += [f"{flag(name)}={text}"] if text.startswith("-") else [flag(name), text]
        return links.shell(*words)

    def allows(self, setting: Setting) -> bool:
        """Whether its samples are within the limits on points."""
        if not self.space.search or setting == self.space.reference:
            return True
        return self.space.min_points <= self._points(setting) <= self.space.max_points

    def fingerprint(self) -> dict[str, Any]:
        """What must stay the same for trials to be comparable, and so for a study to go on."""
        options = TrainOptions.parse(self._given).model_dump(mode="json", exclude=set(FIXED_OPTIONS))
        return {
            "data": [self.corpus.digest, self.corpus.split_digest],
            "space": {key: value for key, value in asdict(self.space).items() if key != "name"},
            "options": options,
        }

    def study_name(self) -> str:
        """Other options make another study. Data or a space file that has changed keeps the name, and is refused."""
        return f"{self.corpus.name}-{self._given['model']}-{self.space.name}-{self._options_hash}"

    def _values(self, setting: Setting) -> dict[str, Any]:
        values = self._given | setting
        if setting == self.space.reference:
            return {name: value for name, value in values.items() if name in setting or name not in SAMPLING}
        if "sampler" in setting:  # a space may range over samplers, which differ in the options that they take
            unused = UNUSED_OPTIONS.get(str(setting["sampler"]), ("density",))
            return {name: value for name, value in values.items() if name not in unused or name not in setting}
        return values

    def _data(self, options: TrainOptions) -> Corpus:
        if options.train_on not in self._corpora:
            self._corpora[options.train_on] = jobs.load(options)
        return self._corpora[options.train_on]

    def _resolve(self, values: dict[str, Any]) -> jobs.Cell:
        options = TrainOptions.parse(values)
        return jobs.plan(options, self._data(options), self._gpu)

    def _points(self, setting: Setting) -> int:
        values = self._values(setting)
        if "radius" in values and "density" in values and "points" not in values:  # a recipe refuses the extremes
            return round(values["density"] * math.pi * values["radius"] ** 2)
        return self._resolve(values).recipe.sample.points

    def _cap(self) -> None:
        """Bring listed settings down to the limit on points. One that has a density keeps it, on a smaller radius."""
        space = self.space

        def cap(setting: Setting) -> Setting:
            with self._blamed(setting):
                if self._points(setting) <= space.max_points or space.max_points == MAX_POINTS_PER_SAMPLE:
                    return setting
            kept = {name: value for name, value in setting.items() if name != "radius" or "density" not in setting}
            return kept | {"points": space.max_points}

        self.space = replace(
            space, cells=tuple(map(cap, space.cells)), reference=space.reference and cap(space.reference)
        )
        if self.space != space:
            say(f"Larger samples are cut down to {space.max_points:,} points. A density is kept, on a smaller radius.")

    def _listed(self) -> list[Setting]:
        listed = [*filter(None, [self.space.reference]), *self.space.cells]
        return list({frozenset(setting.items()): setting for setting in listed}.values())

    def _check(self) -> list[jobs.Cell]:
        ends = {name: _extremes(dimension) for name, dimension in self.space.search.items()}
        lowest = {name: values[0] for name, values in ends.items()}
        checked = []
        for setting in self._listed() + [lowest | {name: value} for name in ends for value in ends[name]]:
            with self._blamed(setting):
                if self.space.search and not 1 <= self._points(setting) <= MAX_POINTS_PER_SAMPLE:
                    setting = {name: value for name, value in setting.items() if name != "density"}  # never tried
                checked.append(self.cell(setting))
        return checked

    @contextmanager
    def _blamed(self, setting: Setting) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(f"--space {self.space.name}, with {describe(setting)}: {error}") from None


def _pinned(space: Space, pins: Setting) -> Space:
    def pin(setting: Setting) -> Setting:
        return {name: pins.get(name, value) for name, value in setting.items()}

    for name, value in pins.items():
        say(f"{flag(name)} {spell(value)} is given, so every trial uses that value.")
    return replace(
        space,
        search={name: (pins[name],) if name in pins else dimension for name, dimension in space.search.items()},
        cells=tuple(map(pin, space.cells)),
        start=space.start and pin(space.start),
    )


def _extremes(dimension: Range | tuple[Value, ...]) -> tuple[Value, ...]:
    return (dimension.low, dimension.high) if isinstance(dimension, Range) else dimension
