"""What is kept of a split: splits.csv, and the marks by which a checkpoint knows its training data."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from pointrank.data.cache.cloud import Cloud
from pointrank.data.datasets.corpus import Corpus
from pointrank.data.io import read_chunks
from pointrank.data.io.chunk import Findings
from pointrank.data.points import position_hashes
from pointrank.textfiles import write_table

MARKED_PLACES = 4096
POINTS_IN_MARK = 4
"""One position may be in two surveys by chance, but not four neighbours."""
MARK = "p"


def write_splits(corpus: Corpus, path: Path) -> None:
    """A row for each file in each split or, where it was cut into squares, for each of those."""
    rows = [
        (dataset.name, split, cloud.name, points, *cloud.box_in_file(box))
        for dataset in corpus.datasets
        for split, clouds in dataset.splits.items()
        for cloud in clouds
        for points, *box in cloud.squares or [(cloud.size, *cloud.lower[:2], *cloud.upper[:2])]
    ]
    write_table(path, ("dataset", "split", "file", "points", "xmin", "ymin", "xmax", "ymax"), rows)


def training_marks(corpus: Corpus) -> tuple[str, ...]:
    """Short strings that stand for the training points: each cloud's fingerprint, and hashes of some of its points."""
    clouds = [cloud for clouds in corpus.split("train").values() for cloud in clouds]
    marks = {cloud.fingerprint for cloud in clouds}
    for cloud in clouds if corpus.scene != "shapes" else ():
        spots = cloud.read(limit=max(min(MARKED_PLACES // len(clouds), cloud.size // 64), 2), attributes=()).xyz
        hashes = _short_hashes(cloud.neighbours(spots, POINTS_IN_MARK).reshape(-1, 3))
        marks.update(MARK + group.tobytes().hex() for group in hashes.reshape(-1, POINTS_IN_MARK))
    return tuple(sorted(marks))


def trained_on(marks: Iterable[str], clouds: Sequence[Cloud]) -> list[Cloud]:
    """The clouds that hold training points of a checkpoint with these marks, also reordered, cropped or retiled."""
    known = set(marks)
    groups = np.frombuffer(bytes.fromhex("".join(mark[1:] for mark in known if mark.startswith(MARK))), "<u4")
    has_checksums = any(len(mark) == 32 for mark in known)  # as checkpoints of format 1 do

    def seen(cloud: Cloud) -> bool:
        if cloud.fingerprint in known or (has_checksums and _format_1_checksum(cloud) in known):
            return True
        found = np.zeros(len(groups), bool)
        for _, points in cloud.chunks() if len(groups) else ():
            hashes = np.sort(_short_hashes(points.xyz))
            found |= hashes.take(hashes.searchsorted(groups), mode="clip") == groups
        return bool(found.reshape(-1, POINTS_IN_MARK).all(axis=1).any())

    return list(filter(seen, clouds))


def _short_hashes(xyz: np.ndarray) -> np.ndarray:
    return position_hashes(xyz).astype("<u4")


def _format_1_checksum(cloud: Cloud) -> str:
    """It counts the points that are marked as noise too."""
    if not (cloud.origin and cloud.block.findings["noise"]):
        return cloud.block.checksum
    checksum = hashlib.sha256()
    for file in cloud.origin.files:
        for chunk in read_chunks(Path(file.path), cloud.origin.settings._replace(noise=()), Findings()):
            checksum.update(chunk.xyz.tobytes())
    return checksum.hexdigest()[:32]
