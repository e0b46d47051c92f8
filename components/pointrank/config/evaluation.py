"""How a trained model, or a set of classified files, is scored."""

from pydantic import Field

from pointrank.config.base import Device, Factory, Probes, Text, UserPath
from pointrank.config.data import PrepareOptions


class EvaluateOptions(PrepareOptions):
    """Score a trained model, or classified files, on labelled data at full resolution."""

    checkpoint: Text | None = Field(
        None, description="The model: builtin:aerial, a run id, a runs:/ or models:/ URI, or a model/ folder."
    )
    predicted: UserPath | None = Field(
        None, description="In place of a model: a classified file or folder from any source, to score against the data."
    )
    model: Factory = None
    probes: Probes = ()
    device: Device = "auto"
