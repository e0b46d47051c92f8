"""Synthetic shapes with parts, in the layout of ShapeNet-part's release with normals. As there, y is up."""

import json
from itertools import product
from pathlib import Path

import numpy as np

from pointrank.data.datasets.layouts.shapenet import CATEGORIES, FIRST_PART
from pointrank.data.synthetic.solids import Box, Tube, sample_solids
from pointrank.data.synthetic.writing import write_collection

SHAPES_PER_CATEGORY = {"train": 20, "val": 4, "test": 6}
POINTS = 1024
Solids = list[Box | Tube]


def _legs(code: int, width: float, depth: float, height: float, thickness: float) -> Solids:
    corners = product((-width / 2, width / 2), (-depth / 2, depth / 2))
    return [Tube(code, (0.9 * x, height / 2, 0.9 * z), height, (thickness, thickness)) for x, z in corners]


def _airplane(rng: np.random.Generator) -> Solids:
    length, girth, span, chord, shift = rng.uniform((1.6, 0.08, 1.2, 0.2, -0.1), (2.2, 0.16, 2.2, 0.4, 0.25))
    return [
        Tube(0, (0, 0, 0), length, (girth / 2, girth), axis=0),
        Box(1, (shift, 0, 0), (chord, 0.02, span)),
        Box(2, (-length / 2, 0.15, 0), (0.2, 0.3, 0.02)),
        Box(2, (-length / 2, 0, 0), (0.15, 0.02, span / 3)),
        *(Tube(3, (shift + 0.1, -0.08, z), 0.3, (0.06, 0.06), axis=0) for z in (-span / 5, span / 5)),
    ]


def _chair(rng: np.random.Generator) -> Solids:
    width, depth, height, back, leg = rng.uniform((0.4, 0.4, 0.3, 0.3, 0.015), (0.7, 0.6, 0.6, 0.7, 0.04))
    arms = [Box(3, (x, height + 0.2, 0), (0.05, 0.04, depth)) for x in (-width / 2, width / 2)]
    return [
        Box(0, (0, height + back / 2, -depth / 2), (width, back, 0.04)),
        Box(1, (0, height, 0), (width, 0.05, depth)),
        *_legs(2, width, depth, height, leg),
        *(arms if rng.random() < 0.6 else []),
    ]


def _lamp(rng: np.random.Generator) -> Solids:
    height, foot, shade, rim, top = rng.uniform((0.5, 0.1, 0.15, 0.15, 0.03), (1.4, 0.25, 0.4, 0.3, 0.15))
    hangs = rng.random() < 0.3
    return [
        Tube(2, (0, height, 0), 0.06, (0.02, foot)) if hangs else Tube(0, (0, 0, 0), 0.06, (foot, 0.02)),
        Tube(1, (0, 0 if hangs else height, 0), shade, (rim, top)),
        Tube(3, (0, height / 2, 0), height, (0.02, 0.02)),
    ]


def _mug(rng: np.random.Generator) -> Solids:
    height, radius, reach, grip = rng.uniform((0.6, 0.25, 0.15, 0.3), (1.1, 0.45, 0.3, 0.5))
    return [
        Box(0, (radius + reach, 0, 0), (0.05, grip, 0.1)),
        *(Box(0, (radius + reach / 2, y, 0), (reach, 0.05, 0.1)) for y in (-grip / 2, grip / 2)),
        Tube(1, (0, 0, 0), height, (radius, radius)),
        Tube(1, (0, -height / 2, 0), 0.01, (0, radius)),
    ]


def _table(rng: np.random.Generator) -> Solids:
    width, depth, height, leg, shelf = rng.uniform((0.8, 0.5, 0.4, 0.02, 0.2), (1.8, 1.0, 0.9, 0.06, 0.7))
    shelves = [Box(2, (0, height * shelf, 0), (0.9 * width, 0.02, depth / 2))] if rng.random() < 0.5 else []
    return [Box(0, (0, height, 0), (width, 0.04, depth)), *_legs(1, width, depth, height, leg), *shelves]


MAKERS = {"Airplane": _airplane, "Chair": _chair, "Lamp": _lamp, "Mug": _mug, "Table": _table}


def _write_shape(path: Path, solids: Solids, first_part: int, count: int, rng: np.random.Generator) -> None:
    xyz, normals, owner = sample_solids(solids, count, rng)
    xyz = (xyz - (xyz.min(axis=0) + xyz.max(axis=0)) / 2) / np.linalg.norm(np.ptp(xyz, axis=0))
    parts = first_part + np.array([solid.code for solid in solids])[owner]
    table = np.column_stack([xyz + rng.normal(0, 0.002, xyz.shape), normals, parts])
    path.parent.mkdir(exist_ok=True)
    path.write_text(("%.4f %.4f %.4f %.3f %.3f %.3f %d\n" * len(table)) % tuple(table.ravel().tolist()), "ascii")


def write(folder: Path, size: float) -> None:
    rng = np.random.default_rng(0)
    (folder / "train_test_split").mkdir(exist_ok=True)
    synsets = {name: synset for synset, (name, _) in CATEGORIES.items()}
    for split, shapes in SHAPES_PER_CATEGORY.items():
        entries = []
        for name, number in product(MAKERS, range(max(round(shapes * size**0.5), 1))):
            entry = f"{synsets[name]}/synthetic_{split}_{number}"
            count = max(round(POINTS * size**0.5), 64)
            _write_shape(folder / f"{entry}.txt", MAKERS[name](rng), FIRST_PART[synsets[name]], count, rng)
            entries.append(f"shape_data/{entry}")
        (folder / f"train_test_split/shuffled_{split}_file_list.json").write_text(json.dumps(entries), "ascii")
    write_collection(folder, datasets={"shapes": "."})
