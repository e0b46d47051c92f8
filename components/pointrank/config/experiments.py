"""The commands that train many runs."""

from typing import Annotated

from pydantic import Field

from pointrank.config.base import MODELS, CommaList, Executor, Model, Probes, Seed, Text
from pointrank.config.ranking import RankingOptions
from pointrank.config.training import ProtocolOptions

Register = Annotated[Text | None, Field(description="Register the winner in the MLflow model registry by this name.")]


class BenchmarkOptions(RankingOptions, ProtocolOptions):
    """Train models x seeds x folds under one protocol, and rank them."""

    models: Annotated[tuple[Model, ...], *CommaList] = Field(MODELS, min_length=1, description="The models to compare.")
    seeds: Annotated[tuple[Seed, ...], *CommaList] = Field((0,), min_length=1, description="A run for each seed.")
    folds: Annotated[tuple[Text, ...], *CommaList] = Field((), description="A run for each of these folds, or all.")
    executor: Executor = "local"
    probes: Probes = ()
    register_as: Register = None


class SweepOptions(ProtocolOptions):
    """Search sampling settings, or any train option, with an Optuna study."""

    model: Model = Field("randlanet", description="The model to tune.")
    seed: Seed = Field(0, description="Fixes the search and each trial's training.")
    study: Text | None = Field(None, description="The study's name. Default: made from the data, model and space.")
    trials: int | None = Field(
        None, ge=1, le=100_000, description="The study's total of trials. Default: every cell of a grid, else 20."
    )
    space: Text = Field("default", description="A built-in search space or grid, or a YAML file.")
    storage: str | None = Field(None, description="An Optuna storage URL. Default: sqlite:///optuna.db.")
    executor: Executor = "local"
    register_as: Register = None
