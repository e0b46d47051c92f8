"""Turn a mesh into points, drawn evenly over its area."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from pointrank.data.io.chunk import CHUNK_POINTS, Chunk, Findings
from pointrank.errors import InputError
from pointrank.limits import MAX_MESH_SAMPLES

SAMPLES_PER_M2 = 30  # as in the point clouds that SUM's publishers drew from it
FEWEST_SAMPLES = 2048


class Mesh(NamedTuple):
    """Its colours are never read as features, since those of a labelled mesh often show the label."""

    xyz: np.ndarray
    triangles: np.ndarray
    """[t, 3] vertex numbers."""
    faces: np.ndarray
    """[t]: the file's face that each triangle is part of."""
    codes: np.ndarray | None
    """The label code of each of the file's faces."""

    @classmethod
    def from_polygons(cls, xyz: np.ndarray, corners: np.ndarray, sizes: np.ndarray, codes: np.ndarray | None) -> Self:
        """`corners` holds the vertex numbers of one face after another. Faces are cut into fans of triangles."""
        if corners.size and not 0 <= corners.min() <= corners.max() < len(xyz):
            raise ValueError("a face names a vertex that the file does not have")
        fans = np.maximum(sizes - 2, 0)
        faces = np.repeat(np.arange(len(sizes)), fans)
        first = (sizes.cumsum() - sizes)[faces]
        second = first + 1 + np.arange(len(faces)) - (fans.cumsum() - fans)[faces]
        return cls(xyz, corners[np.column_stack([first, second, second + 1])], faces, codes)

    def sample(self, path: Path, findings: Findings, every_face: bool) -> Iterator[Chunk]:
        """Each point stands for the same area. With `every_face`, a face that is too small for one gets its middle."""
        a, b, c = (self.xyz[corner] for corner in self.triangles.T)
        with np.errstate(invalid="ignore", over="ignore"):
            normals = np.cross(b - a, c - a)
            ends = np.nan_to_num(np.linalg.norm(normals, axis=1) / 2, posinf=0).cumsum()
        if not ends.size or not (area := ends[-1]):
            return
        if area * SAMPLES_PER_M2 > MAX_MESH_SAMPLES:
            raise InputError(
                f"{path} has {area / 1e6:,.0f} km² of surface, which would give more than {MAX_MESH_SAMPLES:,} points. "
                "Cut it into tiles or, if it is not in metres, set units."
            )
        count = max(round(area * SAMPLES_PER_M2), len(ends), FEWEST_SAMPLES)
        findings.details.append("a mesh, sampled by area")
        findings.is_mesh = True
        sampled = np.zeros(self.faces[-1] + 1, bool)

        def chunk(xyz: np.ndarray, hit: np.ndarray) -> Chunk:
            sampled[faces := self.faces[hit]] = True
            return Chunk(xyz, faces, None if self.codes is None else self.codes[faces], {"normals": normals[hit]})

        rng = np.random.default_rng(0)
        for start in range(0, count, CHUNK_POINTS):
            steps = np.arange(start, min(start + CHUNK_POINTS, count))
            hit = ends.searchsorted((steps + 0.5) * (area / count))
            along, turn = np.sqrt(rng.random((len(hit), 1))), rng.random((len(hit), 1))
            yield chunk(a[hit] + along * ((b[hit] - a[hit]) + turn * (c[hit] - b[hit])), hit)
        if every_face and len(hit := np.flatnonzero(~sampled[self.faces])):
            yield chunk((a[hit] + b[hit] + c[hit]) / 3, hit)


def codes_of_colours(colours: np.ndarray, palette: Sequence[Sequence[int]]) -> np.ndarray:
    """The number of the palette's colour that each colour is, give or take rounding; -1 for any other."""
    distinct, which = np.unique(colours, axis=0, return_inverse=True)
    distances = np.abs(distinct[:, None].astype(np.float32) - np.array(palette, np.float32)).max(axis=2)
    return np.where(distances.min(axis=1) <= 8, distances.argmin(axis=1), -1)[which.ravel()]
