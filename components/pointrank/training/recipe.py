"""Options, a preset and the data, resolved into everything that fixes a run."""

import math
import statistics
from dataclasses import replace
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from pointrank.config import TrainOptions, flag
from pointrank.data import Corpus
from pointrank.errors import InputError
from pointrank.models.runtime import pick_device
from pointrank.models.spec import ModelSpec
from pointrank.sampling.features import input_width, newest
from pointrank.sampling.samplers import SAMPLERS, Sampler, Size, sampler_for
from pointrank.sampling.spec import SampleSpec, StoredSampleSpec
from pointrank.training.presets import PRESETS, Preset, Protocol

MIN_BATCH, MAX_BATCH = 2, 32
UNUSED_OPTIONS = {name: sampler.unused for name, sampler in SAMPLERS.items()}


class Recipe(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    model: str
    preset: Literal["quick", "standard", "paper"]
    seed: int
    spec: ModelSpec
    sample: StoredSampleSpec
    protocol: Protocol

    @property
    def epochs(self) -> int:
        return self.protocol.epochs

    @property
    def steps(self) -> int:
        assert self.protocol.steps, "resolve() counts the steps of a pass"
        return self.protocol.steps

    def params(self) -> dict[str, str | int | float]:
        """The resolved settings, under the keys that runs log."""
        sample, protocol = self.sample, self.protocol
        params: dict[str, str | int | float] = {
            "model.name": self.model,
            "model.size": self.spec.size,
            "train.preset": self.preset,
            "train.epochs": self.epochs,
            "train.steps": self.steps,
            "train.batch_size": protocol.batch_size,
            "train.rate": protocol.rate,
            "train.seed": self.seed,
            "train.schedule": protocol.schedule,
            "train.weight_decay": protocol.weight_decay,
            "train.smoothing": protocol.smoothing,
            "sampling.sampler": sample.sampler,
            "sampling.points": sample.points,
            "sampling.fill": sample.fill,
            "sampling.features": ",".join(sample.features) or "none",
        }
        params |= {"sampling.inputs": ",".join(sample.inputs) or "none"}
        params |= {"score.mean": "union" if sample.published else "truth"}
        if "radius" not in (sampler := sampler_for(sample)).unused:
            params |= {"sampling.radius": sample.radius, "sampling.density": float(f"{sampler.density:.3g}")}
        return params


def resolve(options: TrainOptions, corpus: Corpus) -> Recipe:
    name = options.preset or ("standard" if pick_device(options.device).type == "cuda" else "quick")
    preset = PRESETS[name, corpus.scene]
    sample = _sample_spec(options, corpus, preset, published=name == "paper")
    sampler = sampler_for(sample)
    given: dict[str, Any] = options.model_dump(include={"epochs", "steps", "batch_size", "rate"}, exclude_none=True)
    if name != "paper":  # a step keeps about its number of points, whatever a sample holds
        samples = round(preset.protocol.batch_size * preset.points / sample.points)
        given.setdefault("batch_size", min(max(samples, MIN_BATCH), MAX_BATCH))
    protocol = replace(preset.protocol, **given)
    if protocol.steps is None:
        one_pass = sum(len(sampler.fixed_centres(clouds, None)) for clouds in corpus.split("train").values())
        protocol = replace(protocol, steps=math.ceil(one_pass / protocol.batch_size))
    spec = ModelSpec(
        features=input_width(sample),
        classes=len(corpus.classes),
        size="quick" if name == "quick" else "full",
        scene=corpus.scene,
        points=sample.points,
        spacing=sampler.spacing / sample.radius,
        parts=tuple(corpus.categories.values()),
    )
    return Recipe(model=options.model, preset=name, seed=options.seed, spec=spec, sample=sample, protocol=protocol)


def _sample_spec(options: TrainOptions, corpus: Corpus, preset: Preset, published: bool) -> SampleSpec:
    sampler = _sampler(options, corpus, preset)
    clouds = [cloud for clouds in corpus.split("train").values() for cloud in clouds]
    for feature in options.features:
        if not any(feature in cloud.attributes for cloud in clouds):
            raise InputError(f"--features {feature}: no training file of {corpus.name} has it. Leave it out.")

    given, density = Size(options.radius, options.points, options.density), statistics.median(c.density for c in clouds)
    radius, points = sampler.size(given, (preset.radius, preset.points), published, density)
    inputs = tuple(map(newest, (*sorted(options.features), *preset.inputs)))
    fill = options.fill or ("duplicate" if published else "mask")
    return SampleSpec(corpus.scene, sampler.name, radius, points, inputs, fill, published)


def _sampler(options: TrainOptions, corpus: Corpus, preset: Preset) -> type[Sampler]:
    allowed = sorted(name for name, sampler in SAMPLERS.items() if sampler.scene == corpus.scene)
    if options.sampler and options.sampler not in allowed:
        advice = f"Choose from {', '.join(allowed)}." if len(allowed) > 1 else "Shapes are used whole, so leave it out."
        raise InputError(f"--sampler {options.sampler} does not suit {corpus.name} ({corpus.scene}). {advice}")
    sampler = SAMPLERS[options.sampler or ("density" if options.density and "density" in allowed else preset.sampler)]
    for name in sampler.unused:
        if getattr(options, name) is not None:
            raise InputError(
                f"{flag(name)} has no meaning for the {sampler.name} sampler. Leave it out, or use --points."
            )
    return sampler
