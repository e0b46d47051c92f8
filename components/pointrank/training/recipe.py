"""Options, a preset and the data, resolved into everything that fixes a run."""

import math
import statistics
from dataclasses import replace
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from pointrank.config import TrainOptions, flag
from pointrank.data import Corpus
from pointrank.errors import InputError
from pointrank.limits import MAX_POINTS_PER_SAMPLE
from pointrank.models.runtime import pick_device
from pointrank.models.spec import ModelSpec
from pointrank.sampling.draws import covering_draws
from pointrank.sampling.inputs import input_width
from pointrank.sampling.spec import Sampler, SampleSpec
from pointrank.training import presets
from pointrank.training.presets import PRESETS, Preset, Protocol

MIN_BATCH, MAX_BATCH = 2, 32
SAMPLERS = {"aerial": ("knn", "radius", "density"), "indoor": ("block", "sphere"), "shapes": ()}
UNUSED_OPTIONS = {"knn": ("radius", "density"), "shape": ("radius", "density"), "density": ()}


class Recipe(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    model: str
    preset: Literal["quick", "standard", "paper"]
    seed: int
    spec: ModelSpec
    sample: SampleSpec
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
        if sample.sampler not in ("knn", "shape"):
            params |= {"sampling.radius": sample.radius, "sampling.density": float(f"{sample.density:.3g}")}
        return params


def resolve(options: TrainOptions, corpus: Corpus) -> Recipe:
    name = options.preset or ("standard" if pick_device(options.device).type == "cuda" else "quick")
    preset = PRESETS[name, corpus.scene]
    sample = _sample_spec(options, corpus, preset, published=name == "paper")
    given: dict[str, Any] = options.model_dump(include={"epochs", "steps", "batch_size", "rate"}, exclude_none=True)
    if name != "paper":  # a step keeps about its number of points, whatever a sample holds
        samples = round(preset.protocol.batch_size * preset.points / sample.points)
        given.setdefault("batch_size", min(max(samples, MIN_BATCH), MAX_BATCH))
    protocol = replace(preset.protocol, **given)
    if protocol.steps is None:
        one_pass = len(covering_draws(corpus.split("train"), sample))
        protocol = replace(protocol, steps=math.ceil(one_pass / protocol.batch_size))
    spec = ModelSpec(
        features=input_width(sample),
        classes=len(corpus.classes),
        size="quick" if name == "quick" else "full",
        scene=corpus.scene,
        points=sample.points,
        spacing=sample.spacing / sample.radius,
        parts=tuple(corpus.categories.values()),
    )
    return Recipe(model=options.model, preset=name, seed=options.seed, spec=spec, sample=sample, protocol=protocol)


def _sample_spec(options: TrainOptions, corpus: Corpus, preset: Preset, published: bool) -> SampleSpec:
    sampler = _sampler(options, corpus, preset)
    clouds = [cloud for clouds in corpus.split("train").values() for cloud in clouds]
    for feature in options.features:
        if not any(feature in cloud.attributes for cloud in clouds):
            raise InputError(f"--features {feature}: no training file of {corpus.name} has it. Leave it out.")

    radius, points = options.radius or preset.radius, options.points or preset.points
    if sampler == "knn":
        radius = float(f"{math.sqrt(points / (math.pi * statistics.median(cloud.density for cloud in clouds))):.2g}")
    elif sampler == "sphere":
        radius = options.radius or presets.SPHERE_RADIUS
    elif sampler == "density":
        radius, points = _constant_density(options, preset, published)
    features = tuple(sorted(options.features))
    fill = options.fill or ("duplicate" if published else "mask")
    return SampleSpec(corpus.scene, sampler, radius, points, features, fill, preset.context, not published, published)


def _sampler(options: TrainOptions, corpus: Corpus, preset: Preset) -> Sampler:
    allowed = SAMPLERS[corpus.scene]
    if options.sampler and options.sampler not in allowed:
        advice = f"Choose from {', '.join(allowed)}." if allowed else "Shapes are used whole, so leave it out."
        raise InputError(f"--sampler {options.sampler} does not suit {corpus.name} ({corpus.scene}). {advice}")
    sampler: Sampler = options.sampler or ("density" if options.density and "density" in allowed else preset.sampler)
    for name in UNUSED_OPTIONS.get(sampler, ("density",)):
        if getattr(options, name) is not None:
            raise InputError(f"{flag(name)} has no meaning for the {sampler} sampler. Leave it out, or use --points.")
    return sampler


def _constant_density(options: TrainOptions, preset: Preset, published: bool) -> tuple[float, int]:
    """The radius and the points for which points = density x pi x radius^2."""
    if options.radius and options.density and options.points:
        raise InputError("The density sampler takes two of --radius, --density and --points; the third follows.")
    radius = options.radius or (presets.PAPER_DENSITY_RADIUS if published else preset.radius)
    if options.points:
        return (math.sqrt(options.points / (math.pi * options.density)) if options.density else radius), options.points
    density = options.density or (presets.PAPER_DENSITY if published else preset.points / (math.pi * preset.radius**2))
    points = density * math.pi * radius**2
    if not 1 <= points <= MAX_POINTS_PER_SAMPLE:
        raise InputError(
            f"--density {density:g} within --radius {radius:g} gives {points:,.1f} points a sample;"
            f" a sample holds 1 to {MAX_POINTS_PER_SAMPLE:,}. Change either."
        )
    return radius, round(points)
