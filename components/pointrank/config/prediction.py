"""How files are classified."""

from typing import Annotated

from pydantic import Field

from pointrank.config.base import Checkpoint, CommaList, Device, Executor, Factory, Text, UserPath
from pointrank.config.data import ReadingOptions


class PredictOptions(ReadingOptions):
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
