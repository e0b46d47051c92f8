"""How a model is trained."""

from typing import Annotated, Literal

from pydantic import Field

from pointrank.config.base import MODELS, AnyCase, CommaList, Device, Model, Seed, Text
from pointrank.config.data import PrepareOptions
from pointrank.limits import MAX_POINTS_PER_SAMPLE

Feature = Annotated[Literal["rgb", "normals", "intensity", "returns"], AnyCase]


class ProtocolOptions(PrepareOptions):
    """How models are trained. What is left unset follows the preset and the kind of scene."""

    preset: Annotated[Literal["quick", "standard", "paper"] | None, AnyCase] = Field(
        None, description="Network size and recipe. Default: standard on a GPU, quick without one."
    )
    epochs: int | None = Field(None, ge=1, le=100_000, description="Epochs to train.")
    steps: int | None = Field(None, ge=1, le=1_000_000, description="Training steps in an epoch.")
    batch_size: int | None = Field(None, ge=1, le=4096, description="Samples in a step.")
    rate: float | None = Field(None, gt=0, description="The highest learning rate.")
    sampler: Annotated[Literal["knn", "radius", "density", "block", "sphere"] | None, AnyCase] = Field(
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

    model: Model = Field("randlanet", description=f"{', '.join(MODELS)}, or module:factory for your own network.")
    seed: Seed = Field(0, description="Fixes the weights, the samples and their order.")
    resume: str | None = Field(None, description="The id of an interrupted run to go on with, under its own options.")
