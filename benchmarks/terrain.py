"""The terrain as a ground filter, and its time: python -m benchmarks.terrain [FOLDER_OR_FILE ...]

Each argument is a site with ASPRS codes, in which 2, 8 and 9 are ground. With none, the sites are synthetic.
"""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from pointrank.console import show_table
from pointrank.data.io import read_chunks
from pointrank.data.io.chunk import Findings, ReadSettings
from pointrank.data.synthetic.surveys import make_survey, random_contents
from pointrank.data.terrain import estimate

GROUND_CODES = (2, 8, 9)
HEADER = ("site", "points", "error %", "ground lost %", "objects taken %", "ground as noise", "core-s per million")


def sites(paths: list[Path], ignore: list[int]) -> Iterator[tuple[str, np.ndarray, np.ndarray, np.ndarray]]:
    """Each one's name, points, which are ground, and which are scored."""
    for path in paths:
        files = sorted(path.rglob("*.la[sz]")) if path.is_dir() else [path]
        chunks = [chunk for file in files for chunk in read_chunks(file, ReadSettings(), Findings())]
        codes = np.concatenate([np.asarray(chunk.codes) for chunk in chunks])
        yield path.stem, np.vstack([c.xyz for c in chunks]), np.isin(codes, GROUND_CODES), ~np.isin(codes, ignore)
    for seed in range(0 if paths else 10):
        contents = random_contents(np.random.default_rng(seed))
        xyz, codes = make_survey(contents, seed)[:2]
        yield f"synthetic, {contents.density:.1f} per m²", xyz, np.isin(codes, GROUND_CODES), ~np.isin(codes, ignore)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path)
    parser.add_argument(
        "--threshold", type=float, default=0.2, help="on level ground, in metres; 0.4 suits sparse data"
    )
    parser.add_argument("--ignore", nargs="*", type=int, default=[], help="codes that are not scored")
    options = parser.parse_args()
    estimate(np.random.default_rng(0).uniform(0, 30, (1000, 3)), np.zeros(3))  # compiles
    rows, errors = [], []
    for name, xyz, is_ground, scored in sites(options.paths, options.ignore):
        corner, start = xyz.min(axis=0), time.process_time()
        terrain = estimate(xyz, corner)
        seconds = (time.process_time() - start) * 1e6 / len(xyz)
        found = (terrain.heights[:, 0] < options.threshold + 0.3 * terrain.slope) & ~terrain.noise
        lost, taken = (100 * wrong[scored].mean() for wrong in (is_ground & ~found, found & ~is_ground))
        errors.append(lost + taken)
        shares = (f"{share:.2f}" for share in (lost + taken, lost, taken))
        rows.append((name, len(xyz), *shares, (terrain.noise & is_ground).sum(), f"{seconds:.2f}"))
    show_table(HEADER, rows)
    print(f"Mean error: {np.mean(errors):.2f}%")


if __name__ == "__main__":
    main()
