"""A synthetic scene whose right classes are known, as one cloud and as tiles."""

import laspy
import numpy as np

from tests.inference.examples import CODES, terraces

UTM = np.array([512_000.0, 5_419_000.0, 300.0])
XYZ, LEVEL = terraces(24)
RIGHT = np.take(CODES, LEVEL)
ONES = np.ones(len(XYZ), int)
ROOF = (XYZ[:, :2] // 4 == (2, 3)).all(axis=1)
TILES = {"east.laz": XYZ[:, 0] >= 12, "roof.las": ROOF, "old/west.laz": XYZ[:, 0] < 8}


def classes_in(path):
    return np.asarray(laspy.read(path).classification)


def files_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
