"""Fine-tune against training anew, on sites that the first model has not seen.

    python -m benchmarks.finetuning site.laz other.laz [--tiles 2 6] [--init builtin:aerial]

Each site is cut into 4 x 4 tiles. Those of one colour of a chessboard are the test data, and some of the others, spread
over the site, are the labelled tiles. Both runs take the steps that --init takes by default. With no labelled tile, the
first model is scored as it is.
"""

import argparse
import io
import json
import statistics
from contextlib import redirect_stdout
from pathlib import Path

import laspy
import numpy as np

import pointrank
from benchmarks.commands import workspace
from pointrank.training.presets import PRESETS

LABELLED = (5, 10, 2, 13, 0, 15, 7, 8)
"""The tiles of the other colour, counted row by row, in the order in which they are given labels."""


def cut(site: Path, folder: Path) -> list[str]:
    las = laspy.read(site)
    column, row = (np.searchsorted(np.quantile(axis, (0.25, 0.5, 0.75)), axis) for axis in las.xyz.T[:2])
    paths = [str(folder / f"{site.stem}_{tile}.laz") for tile in range(16)]
    for tile, path in enumerate(paths):
        las[4 * row + column == tile].write(path)
    return paths


def miou(tiles: list[str], labelled: int, init: str | None) -> float:
    site = {"labels": "asprs", "test": [tile for at, tile in enumerate(tiles) if at not in LABELLED]}
    site |= {"train": [tiles[at] for at in LABELLED[:labelled]]} if labelled else {}
    Path("site.json").write_text(json.dumps({"datasets": {"site": site}}))
    budget = PRESETS["quick", "aerial"].protocol.fine_tuning()
    training = {"preset": "quick", "epochs": budget.epochs, "steps": budget.steps, "init": init}
    command, options = ("train", training) if labelled else ("evaluate", {"checkpoint": init})
    with redirect_stdout(io.StringIO()):
        return pointrank.run(command, data="site.json", **options).metrics["test/miou"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sites", nargs="+", type=lambda text: Path(text).absolute())
    parser.add_argument("--tiles", type=int, nargs="+", default=[2, 6], choices=range(1, len(LABELLED) + 1))
    parser.add_argument("--init", default="builtin:aerial")
    given = parser.parse_args()
    with workspace() as folder:
        sites = {site.stem: cut(site, folder) for site in given.sites}
        for name, tiles in sites.items():
            print(f"{name}, no tiles: {miou(tiles, 0, given.init):.3f}", flush=True)
        for labelled in given.tiles:
            gains = []
            for name, tiles in sites.items():
                tuned, anew = miou(tiles, labelled, given.init), miou(tiles, labelled, None)
                gains.append(tuned - anew)
                print(f"{name}, {labelled} tiles: fine-tuned {tuned:.3f}, anew {anew:.3f}", flush=True)
            print(f"{labelled} tiles: mean gain {statistics.fmean(gains):+.3f}", flush=True)


if __name__ == "__main__":
    main()
