"""Every option of every command, declared once. The command line, MLproject and docs/options.md derive from these."""

import difflib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from pointrank.errors import InputError
from pointrank.limits import MAX_POINTS_PER_SAMPLE

MODELS = ("pointnet", "pointnet2", "kpconv", "ppnet", "rsconv", "randlanet")


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _split(value: Any) -> Any:
    if isinstance(value, str):
        return [item.strip() for item in value.split(",") if item.strip()]
    return [value] if isinstance(value, int | float) else value


def _model(name: str) -> str:
    if name.lower() in MODELS:
        return name.lower()
    if re.fullmatch(r"[\w.]+:\w+", name):
        return name
    raise ValueError(f"unknown model; choose from {', '.join(MODELS)}, or give module:factory")


def _device(name: str) -> str:
    if not re.fullmatch(r"auto|cpu|cuda(:(0|[1-9]\d?))?", name):
        raise ValueError("choose auto, cpu, cuda or cuda:<index>")
    return name


def _weights(text: str) -> str:
    values = [float(part) for part in text.split(":")]
    if len(values) not in (1, 4) or not all(0 <= value <= 1 for value in values) or sum(values) > 1 + 1e-9:
        raise ValueError("give w between 0 and 1, or a:t:m:r with four non-negative weights that sum to at most 1")
    return text


AnyCase = BeforeValidator(_lower)
CommaList = (BeforeValidator(_split), AfterValidator(lambda items: tuple(dict.fromkeys(items))))
Text = Annotated[str, BeforeValidator(lambda value: str(value) if isinstance(value, Path | int | float) else value)]
UserPath = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]
Model = Annotated[str, AfterValidator(_model)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
Feature = Annotated[Literal["rgb", "normals", "intensity", "returns"], AnyCase]
Probe = Annotated[
    Literal["all", "permutation", "rotation_z", "rotation", "scale", "density", "noise", "outliers", "missing"], AnyCase
]

Data = Annotated[
    Text, Field(description="A point-cloud file, a folder, a collection file, or demo, demo-shapes or demo-rooms.")
]
Labels = Annotated[
    str | dict[str, Any] | None,
    Field(description="Label map of a plain file or folder: a built-in name, or '{ground: 2, tree: [4, 5]}'."
                      " Default: asprs, or a public dataset's own."),
]  # fmt: skip
Fold = Annotated[Text | None, Field(description="The fold to test on, where the data has folds: 5 for S3DIS Area 5.")]
Device = Annotated[str, AnyCase, AfterValidator(_device), Field(description="auto, cpu, cuda or cuda:<index>.")]
Executor = Annotated[
    Literal["local", "ray"], AnyCase, Field(description="Where jobs run: on this machine, or on a Ray cluster.")
]
Checkpoint = Annotated[Text, Field(description="A run id, a runs:/ or models:/ URI, or a model/ folder.")]
Factory = Annotated[
    Model | None, Field(description="module:factory, needed only to load a checkpoint of your own network.")
]
Probes = Annotated[tuple[Probe, ...], *CommaList, Field(description="Robustness probes to run.")]
Register = Annotated[Text | None, Field(description="Register the winner in the MLflow model registry by this name.")]


class Options(BaseModel):
    """What every command takes."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    experiment: Text | None = Field(None, description="The MLflow experiment. Default: pointrank.")
    out: UserPath | None = Field(None, description="A folder that gets a copy of the artifacts.")

    @model_validator(mode="before")
    @classmethod
    def _blank_is_unset(cls, values: dict[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in values.items() if value != "" or key not in cls.model_fields}

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Validate `values`, given as text or as Python values, and name each mistake."""
        try:
            return cls.model_validate(dict(values))
        except ValidationError as error:
            raise InputError("\n".join(cls._explain(problem) for problem in error.errors())) from None

    @classmethod
    def unknown(cls, option: str) -> str:
        """The message for an option that this command does not have."""
        close = difflib.get_close_matches(option.lstrip("-").lower(), cls.model_fields, 1)
        return f"Unknown option {option}. " + (f"Did you mean {flag(close[0])}?" if close else "See --help.")

    @classmethod
    def _explain(cls, problem: Mapping[str, Any]) -> str:
        name = str(problem["loc"][0])
        if problem["type"] == "extra_forbidden":
            return cls.unknown(flag(name))
        if problem["type"] == "missing":
            return f"{flag(name)} is required. {cls.model_fields[name].description}"
        shown = "" if name == "storage" else f" {problem['input']}"  # a storage URL may hold a password
        return f"{flag(name)}{shown}: {problem['msg'].removeprefix('Value error, ')}."


def flag(name: str) -> str:
    """The command-line spelling of an option."""
    return "--" + name.replace("_", "-")


class PrepareOptions(Options):
    """Read and cache the data, and print its files, points, density, units and class shares."""

    data: Data = "demo"
    labels: Labels = None
    fold: Fold = None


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


class RankingOptions(Options):
    """How models are ranked."""

    weights: Annotated[tuple[Annotated[Text, AfterValidator(_weights)], ...], *CommaList] = Field(
        ("0.2", "0.5", "0.9"),
        min_length=1,
        description="F^R weights: values of w, or a:t:m:r for accuracy, time, memory and robustness.",
    )
    alpha: float = Field(0.05, gt=0, lt=1, description="Significance level of the tests.")
    selection: Annotated[Literal["val", "test"], AnyCase] = Field(
        "val", description="The split that chooses each run's epoch; test gives the paper's optimistic tables."
    )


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


class EvaluateOptions(PrepareOptions):
    """Score a trained model on labelled data, at full resolution."""

    checkpoint: Checkpoint
    model: Factory = None
    probes: Probes = ()
    device: Device = "auto"


class ReportOptions(RankingOptions):
    """Rank the runs of an experiment, or the children of one run, and write the report."""

    run: str | None = Field(None, description="Report on the children of this benchmark or sweep run.")


class PredictOptions(Options):
    """Classify a point-cloud file, or a folder of them."""

    checkpoint: Checkpoint
    input: UserPath = Field(description="The file or folder to classify.")
    output: UserPath = Field(description="The file or folder to write.")
    model: Factory = None
    confidence: bool = Field(False, description="Add each label's probability as an extra dimension.")
    keep: Annotated[tuple[Annotated[int, Field(ge=0)], ...], *CommaList] = Field(
        (), description="Existing class codes to leave as they are, such as 7,9,17."
    )
    category: Text | None = Field(None, description="What the shapes are, for a model of parts: Chair, for example.")
    device: Device = "auto"
    executor: Executor = "local"


class ImportOptions(Options):
    """Turn results from elsewhere into runs that report can rank."""

    source: UserPath = Field(
        description="A folder with runs.csv and robustness.csv, a CSV of per-epoch scores, or Torch-Points3D files."
    )


COMMANDS: dict[str, type[Options]] = {
    "prepare": PrepareOptions,
    "train": TrainOptions,
    "benchmark": BenchmarkOptions,
    "evaluate": EvaluateOptions,
    "sweep": SweepOptions,
    "report": ReportOptions,
    "predict": PredictOptions,
    "import": ImportOptions,
}
