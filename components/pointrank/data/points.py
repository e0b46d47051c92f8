"""Points held in memory."""

from dataclasses import dataclass, field

import numpy as np

ATTRIBUTE_WIDTHS = {"rgb": 3, "normals": 3, "intensity": 1, "returns": 2}


@dataclass(frozen=True)
class Points:
    xyz: np.ndarray
    """float64 [n, 3], finite, in metres."""
    labels: np.ndarray
    """int16 [n]: the class index, or -1 for none."""
    index: np.ndarray
    """int64 [n]: each point's row in its source."""
    attributes: dict[str, np.ndarray] = field(default_factory=dict)
    """float32 [n, width], where the source has them: `rgb` and `intensity` in 0..1, unit `normals`, and `returns`
    as the return's number and the pulse's count of returns."""

    def __len__(self) -> int:
        return len(self.xyz)

    def take(self, rows: np.ndarray) -> "Points":
        """The points at these row numbers."""
        attributes = {name: values.take(rows, axis=0) for name, values in self.attributes.items()}
        return Points(self.xyz.take(rows, axis=0), self.labels.take(rows), self.index.take(rows), attributes)


def position_hashes(xyz: np.ndarray) -> np.ndarray:
    """uint64 [n]: the same for one position in any file. Checkpoints and runs store these, so they may not change."""
    hashes = np.zeros(len(xyz), np.uint64)
    for values in xyz.T:  # to 0.1 mm, with the rounding's edge where no file's coordinates lie
        hashes = (hashes + np.floor(values * 1e4 + 0.4321).astype(np.int64).view(np.uint64) + 1) * 0x9E3779B97F4A7C15
        hashes ^= hashes >> 32
    hashes *= 0xBF58476D1CE4E5B9
    return hashes ^ hashes >> 29
