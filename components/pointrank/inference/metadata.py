"""The plain data that goes with a network's weights, and is enough to predict with them."""

import json
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError, model_validator

from pointrank.errors import InputError, require_format
from pointrank.limits import MAX_CLASSES, MAX_POINTS_PER_SAMPLE
from pointrank.models.spec import ModelSpec
from pointrank.sampling.spec import StoredSampleSpec

FORMAT = 2
METADATA_FILE = "pointrank.json"
WEIGHTS_FILE = "weights.safetensors"
LOW_NOISE = 7
MAX_METADATA_BYTES = 2**25


class Metadata(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    format: int = FORMAT
    model: str
    """A built-in model's name, or a user's `module:factory`, which is never imported on the metadata's word alone."""
    model_args: dict[str, JsonValue] = {}
    spec: ModelSpec
    sample: StoredSampleSpec
    classes: Annotated[tuple[str, ...], Field(min_length=1, max_length=MAX_CLASSES)]
    codes: tuple[Annotated[int, Field(ge=0, lt=2**31)], ...]
    """The code that is written for each class."""
    categories: dict[str, tuple[int, ...]] = {}
    """For shapes, the classes of each category."""
    trained_on: tuple[str, ...] = ()
    """What `data.trained_on` recognises the training points by."""
    labels: str | dict[str, list[int | str]] | None = None
    """The label map that it was trained with."""
    lineage: tuple[str, ...] = ()
    """The digests of the checkpoints that it was fine-tuned from, the earliest first."""
    refiner: Literal[0, 1] = 0
    """The version of the per-point stage whose weights follow the network's; 0 for none."""
    temperature: Annotated[float, Field(gt=0)] = 1.0
    """Divides the logarithms of the probabilities, so that confidence is calibrated."""
    densities: tuple[float, ...] = ()
    """Points per square metre in each training dataset."""
    shares: tuple[tuple[float, ...], ...] = ()
    """Each training dataset's share of each class."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        sample, spec = self.sample, self.spec
        if not len(self.classes) == len(self.codes) == spec.classes:
            raise ValueError("the classes, their codes and the network's outputs differ in number")
        if tuple(self.categories.values()) != spec.parts:
            raise ValueError("the categories are not the network's")
        if min(sample.radius, spec.spacing) <= 0:
            raise ValueError("the radius and the spacing must be positive")
        if not all(1 <= points <= MAX_POINTS_PER_SAMPLE for points in (sample.points, spec.points)):
            raise ValueError(f"a sample must hold 1 to {MAX_POINTS_PER_SAMPLE:,} points")
        return self

    @property
    def is_own_network(self) -> bool:
        return ":" in self.model

    @property
    def needs_terrain(self) -> bool:
        return self.sample.needs_terrain

    @property
    def noise_code(self) -> int | None:
        """What is written for low noise: ASPRS's code, unless that stands for a class."""
        return None if LOW_NOISE in self.codes else LOW_NOISE

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / METADATA_FILE
        if not path.is_file():
            raise InputError(
                f"{folder} is not a checkpoint: it has no {METADATA_FILE}. Name the model/ folder of a run."
            )
        if path.stat().st_size > MAX_METADATA_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_METADATA_BYTES // 2**20} MB, so it is damaged.")
        try:
            stored = json.loads(path.read_bytes())
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path} is not valid JSON ({error}). Copy the checkpoint again.") from None
        require_format(str(path), stored.get("format") if isinstance(stored, dict) else None, FORMAT)
        try:
            return cls.model_validate(stored)
        except ValidationError as error:
            problem = error.errors()[0]
            cause = " ".join([*map(str, problem["loc"]), problem["msg"].removeprefix("Value error, ")])
            raise InputError(f"{path} is damaged: {cause}. Copy the checkpoint again.") from None

    def write(self, folder: Path) -> None:
        text = self.model_copy(update={"format": FORMAT}).model_dump_json(indent=1)
        (folder / METADATA_FILE).write_text(text + "\n", encoding="utf-8")

    def category(self, name: str | None) -> int:
        """The index of a shape's category. Scenes have none, and a model of one category needs no name."""
        names = list(self.categories)
        if name is None and len(names) <= 1:
            return 0
        if not names:
            raise InputError(f"--category {name}: this model is for scenes, which have no category. Leave it out.")
        for index, known in enumerate(names):
            if known.casefold() == (name or "").strip().casefold():
                return index
        raise InputError(f"This model labels the parts of a shape. Set --category to one of {', '.join(names)}.")
