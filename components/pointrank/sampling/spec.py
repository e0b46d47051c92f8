"""How a cloud is cut into the samples that a network sees."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from pointrank.data.points import ATTRIBUTE_WIDTHS

_CONTEXTS_OF_FORMAT_1 = {"terrain": "local_heights@1", "room": "room@1", "room_xyz": "room_xyz@1", "xyz": "xyz@1"}


@dataclass(frozen=True)
class SampleSpec:
    """Stored in the checkpoint, so that prediction cuts samples as training did."""

    scene: Literal["aerial", "indoor", "shapes"]
    sampler: str
    """A name in `pointrank.sampling.samplers`."""
    radius: float
    """Metres; half the side of a block. For `knn` it is only the unit of length, and for shapes it is 1."""
    points: int
    inputs: tuple[str, ...] = ()
    """The network's input channels, as `name@version` in `pointrank.sampling.features`."""
    fill: Literal["mask", "duplicate"] = "mask"
    published: bool = False
    """Cut as the papers do, with spheres for aerial data and random subsampling, instead of cylinders and voxels."""
    overlap: float = 2.0
    """The number of samples that see a point in prediction, on average."""
    inner: float = 0.85
    """In prediction, every point lies within this share of some sample's radius."""

    @property
    def features(self) -> tuple[str, ...]:
        """The inputs that are read from a file, and not derived from its coordinates."""
        return tuple(name for key in self.inputs if (name := key.partition("@")[0]) in ATTRIBUTE_WIDTHS)

    @property
    def needs_terrain(self) -> bool:
        """With a terrain, low noise is hidden from the network, and a per-point stage follows it."""
        return any(key.startswith("terrain@") for key in self.inputs)


def _from_format_1(stored: Any) -> Any:
    """Checkpoints and runs of format 1 name their inputs in three fields."""
    if not isinstance(stored, dict) or "context" not in stored:
        return stored
    spec = dict(stored)
    context, features, surface = str(spec.pop("context")), spec.pop("features", ()), spec.pop("surface", False)
    derived = [] if context == "none" else [_CONTEXTS_OF_FORMAT_1.get(context, context)]
    return spec | {"inputs": [*(f"{name}@1" for name in features), *derived, *["surface@1"] * bool(surface)]}


StoredSampleSpec = Annotated[SampleSpec, BeforeValidator(_from_format_1)]
