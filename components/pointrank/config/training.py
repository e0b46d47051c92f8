"""How a model is trained."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue

from pointrank.config.base import MODELS, AnyCase, CommaList, Device, Model, Seed, Text
from pointrank.config.data import PrepareOptions
from pointrank.limits import MAX_POINTS_PER_SAMPLE
from pointrank.networks import DEFAULT_NETWORK

FACTORY = r"[A-Za-z_][\w.]*:[A-Za-z_]\w*"
Feature = Annotated[Literal["rgb", "normals", "intensity", "returns"], AnyCase]
Workers = Annotated[int, Field(ge=1, description="The processes that train one run together, one to a GPU.")]

SCHEDULES = ("cosine", "anneal", "onecycle", "exponential", "plateau", "step", "poly", "constant")


def _named(*names: str) -> AfterValidator:
    """One of these names, in any case, or a user's `module:factory`."""

    def check(value: str) -> str:
        if (plain := value.replace(" ", "").lower()) in names:
            return plain
        if re.fullmatch(FACTORY, value.strip()):
            return value.strip()
        raise ValueError(f"choose from {', '.join(names)}, or give module:factory")

    return AfterValidator(check)


def _keywords(value: Any) -> Any:
    """A mapping, or YAML text that holds one."""
    if isinstance(value, str):
        from pointrank.textfiles import parse_yaml

        value = parse_yaml(value, "It")
    if not isinstance(value, dict | None) or not all(
        isinstance(key, str) and key.isidentifier() for key in value or ()
    ):
        raise ValueError("write it as '{name: value, other: value}', with a space after each colon")
    return value


def _augment(value: Any) -> Any:
    text = value.strip() if isinstance(value, str) else ""
    if text.lower() == "none":
        return "none"
    return text if re.fullmatch(FACTORY, text) else _keywords(value)


class ProtocolOptions(PrepareOptions):
    """How models are trained. What is left unset follows the preset and the kind of scene."""

    preset: Annotated[Literal["quick", "standard", "paper"] | None, AnyCase] = Field(
        None, description="Network size and recipe. Default: standard on a GPU, quick without one."
    )
    epochs: int | None = Field(None, ge=1, le=100_000, description="Epochs to train.")
    steps: int | None = Field(None, ge=1, le=1_000_000, description="Training steps in an epoch.")
    batch_size: int | None = Field(None, ge=1, le=4096, description="Samples in a step.")
    rate: float | None = Field(None, gt=0, description="The highest learning rate.")
    model_args: Annotated[dict[str, JsonValue] | None, BeforeValidator(_keywords)] = Field(
        None, description="Keywords for the network, as '{width: 32}'. Built-in ones take their width, depth and so on."
    )
    init: Text | None = Field(
        None, description="A checkpoint to fine-tune. Its network, sampler and features are inherited."
    )
    loss: Annotated[str, _named("ce", "ce+lovasz", "focal", "poly1")] | None = Field(
        None, description="ce, ce+lovasz, focal, poly1 or module:factory."
    )
    optimiser: Annotated[str, _named("adamw", "adam", "sgd", "momentum")] | None = Field(
        None, description="adamw, adam, sgd, momentum or module:factory."
    )
    schedule: Annotated[str, _named(*SCHEDULES)] | None = Field(
        None, description=f"Of the learning rate: {', '.join(SCHEDULES)} or module:factory."
    )
    weight_decay: float | None = Field(None, ge=0, description="Weight decay of the matrices.")
    smoothing: float | None = Field(None, ge=0, lt=1, description="Label smoothing.")
    clip: float | None = Field(None, ge=0, description="The largest norm of the gradient; 0 is no limit.")
    augment: Annotated[dict[str, JsonValue] | str | None, BeforeValidator(_augment)] = Field(
        None, description="Changes to the preset's augmentation, as '{noise: 0}'; or none; or module:factory."
    )
    sampler: Annotated[str | None, AnyCase] = Field(
        None, description="How samples are cut: knn, radius or density for aerial data; block or sphere indoors."
    )
    radius: float | None = Field(None, gt=0, le=10_000, description="Radius of a sample, or half a block, in metres.")
    density: float | None = Field(None, gt=0, description="Points per square metre, for the density sampler.")
    points: int | None = Field(None, ge=1, le=MAX_POINTS_PER_SAMPLE, description="Points in a sample.")
    fill: Annotated[Literal["mask", "duplicate"] | None, AnyCase] = Field(
        None, description="What makes up a sample with too few points. Default: mask; duplicate in the paper preset."
    )
    features: Annotated[tuple[Feature, ...], *CommaList] = Field((), description="Inputs besides the coordinates.")
    train_on: Annotated[tuple[Text, ...], *CommaList] = Field(
        (), description="Train on only these datasets of a collection."
    )
    holdout: Text | None = Field(None, description="A training dataset to hold out whole, as the only validation data.")
    device: Device = "auto"


class TrainOptions(ProtocolOptions):
    """Train one model as a tracked run."""

    model: Model = Field(DEFAULT_NETWORK, description=f"{', '.join(MODELS)}, or module:factory for your own network.")
    seed: Seed = Field(0, description="Fixes the weights, the samples and their order.")
    workers: Workers = 1
    resume: str | None = Field(None, description="The id of an interrupted run to go on with, under its own options.")
