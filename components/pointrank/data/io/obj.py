"""Wavefront OBJ: a mesh, or points where there are no faces. Face colours are read only as labels."""

from array import array
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from pointrank.data.io.chunk import Chunk, Findings, ReadSettings
from pointrank.data.io.mesh import Mesh, codes_of_colours
from pointrank.data.io.rows import line_batches
from pointrank.data.io.text import open_text
from pointrank.errors import InputError


def read(path: Path, settings: ReadSettings, findings: Findings) -> Iterator[Chunk | Mesh]:
    vertices, colours, corners, sizes = array("d"), array("d"), array("q"), array("q")
    materials, names, libraries = array("q"), {"": 0}, []
    material = 0
    for number, keyword, rest in _statements(path):
        try:
            if keyword == "v":
                x, y, z, *colour = map(float, rest.split())
                vertices.extend((x, y, z))
                colours.extend(colour[:3] if len(colour) >= 3 else ())
            elif keyword == "f":
                face = [int(corner.partition("/")[0]) for corner in rest.split()]
                corners.extend([corner - 1 if corner > 0 else len(vertices) // 3 + corner for corner in face])
                sizes.append(len(face))
                materials.append(material)
            elif keyword == "usemtl":
                material = names.setdefault(rest, len(names))
            elif keyword == "mtllib":
                libraries.append(path.parent / rest.replace("\\", "/").rpartition("/")[2])
        except ValueError:
            raise InputError(f"{path}, line {number} is damaged: '{keyword} {rest[:80]}'. Export it again.") from None

    xyz = np.array(vertices).reshape(-1, 3)
    rgb = np.array(colours).reshape(-1, 3) if len(colours) == len(vertices) else None
    if not sizes:
        yield Chunk(xyz, np.arange(len(xyz)), None, {} if rgb is None else {"rgb": rgb})
        return
    mesh = Mesh.from_polygons(xyz, np.array(corners), np.array(sizes), None)
    if settings.palette:
        diffuse = {name: colour for library in libraries for name, colour in _diffuse_colours(library)}
        painted = np.array([diffuse.get(name, (0, 0, 0)) for name in names])[np.array(materials)]
        codes = codes_of_colours(painted * 255, settings.palette)
        if rgb is not None and (codes < 0).all():  # the colour of each face's first vertex, then
            painted = rgb[np.array(corners)[np.cumsum(sizes) - sizes]]
            codes = codes_of_colours(painted * (255 if rgb.max() <= 1 else 1), settings.palette)
        mesh = mesh._replace(codes=codes)
    yield mesh


def _statements(path: Path) -> Iterator[tuple[int, str, str]]:
    """Each line's number, its keyword, and the rest of it."""
    with open_text(path) as file:
        lines = (line for batch in line_batches(path, file) for line in batch)
        for number, line in enumerate(lines, 1):
            if len(words := line.partition("#")[0].strip().split(None, 1)) == 2:
                yield number, words[0], words[1]


def _diffuse_colours(library: Path) -> Iterator[tuple[str, tuple[float, ...]]]:
    name = ""
    for _, keyword, rest in _statements(library):
        if keyword == "newmtl":
            name = rest
        elif keyword == "Kd":
            yield name, tuple(map(float, rest.split()[:3]))
