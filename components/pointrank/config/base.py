"""What all options share: their types, their parsing and their messages."""

import difflib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from pointrank.config.files import Origin, parse_origin, read_config
from pointrank.errors import InputError
from pointrank.networks import NETWORKS

MODELS = tuple(NETWORKS)
ALTERNATIVES = ({"models", "variants"}, {"fold", "folds"})
"""Either of a pair, on the command line, replaces both in a config file."""
NOT_ECHOED = ("storage", "variants")  # one may hold a password, and the other is long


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


AnyCase = BeforeValidator(_lower)
CommaList = (BeforeValidator(_split), AfterValidator(lambda items: tuple(dict.fromkeys(items))))
Text = Annotated[str, BeforeValidator(lambda value: str(value) if isinstance(value, Path | int | float) else value)]
UserPath = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]
Model = Annotated[str, AfterValidator(_model)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
Probe = Annotated[
    Literal["all", "permutation", "rotation_z", "rotation", "scale", "density", "noise", "outliers", "missing"], AnyCase
]

Device = Annotated[str, AnyCase, AfterValidator(_device), Field(description="auto, cpu, cuda or cuda:<index>.")]
Executor = Annotated[
    Literal["local", "ray"], AnyCase, Field(description="Where jobs run: on this machine, or on a Ray cluster.")
]
Checkpoint = Annotated[Text, Field(description="builtin:aerial, a run id, a runs:/ or models:/ URI, or a folder.")]
Factory = Annotated[
    Model | None, Field(description="module:factory, needed only to load a checkpoint of your own network.")
]
Probes = Annotated[tuple[Probe, ...], *CommaList, Field(description="Robustness probes to run.")]


class Options(BaseModel):
    """What every command takes."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    config: UserPath | None = Field(
        None, description="A YAML file of options. Its paths are relative to it, and the command line wins."
    )
    experiment: Text | None = Field(None, description="The MLflow experiment. Default: pointrank.")
    out: UserPath | None = Field(None, description="A folder that gets a copy of the artifacts.")
    _origin: Origin | None = None

    @property
    def origin(self) -> Origin | None:
        """The run that these options repeat, if they are those of its config.yaml."""
        return self._origin

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Validate `values`, given as text or as Python values, on top of any config file, and name each mistake."""
        given = {name: value for name, value in values.items() if value != "" or name not in cls.model_fields}
        path, filed = Path(str(given.get("config"))).expanduser().absolute(), {}
        if given.get("config"):
            replaced = given.keys() | {name for pair in ALTERNATIVES if pair & given.keys() for name in pair}
            filed = read_config(path, cls.model_fields)
            filed = {name: value for name, value in filed.items() if name not in replaced and value != ""}
        merged = filed | given
        origin = merged.pop("origin", None)
        try:
            options = cls.model_validate(merged)
        except ValidationError as error:
            lines = (f"{path}: " * (problem["loc"][0] in filed) + cls._explain(problem) for problem in error.errors())
            raise InputError("\n".join(lines)) from None
        options._origin = None if origin is None else parse_origin(origin)
        return options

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
        shown = "" if name in NOT_ECHOED else f" {problem['input']}"
        return f"{flag(name)}{shown}: {problem['msg'].removeprefix('Value error, ').removesuffix('.')}."


def flag(name: str) -> str:
    """The command-line spelling of an option."""
    return "--" + name.replace("_", "-")
