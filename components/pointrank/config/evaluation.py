"""How a trained model is scored."""

from pointrank.config.base import Checkpoint, Device, Factory, Probes
from pointrank.config.data import PrepareOptions


class EvaluateOptions(PrepareOptions):
    """Score a trained model on labelled data, at full resolution."""

    checkpoint: Checkpoint
    model: Factory = None
    probes: Probes = ()
    device: Device = "auto"
