"""Take a missing split out of the training data: whole files where there are enough, and otherwise areas."""

from collections import defaultdict

import numpy as np

from pointrank.data.cache.cloud import Cloud
from pointrank.data.datasets.corpus import Scene

SHARE = 0.15
FEWEST_FILES = {"aerial": 5, "indoor": 3, "shapes": 0}
"""With fewer files than this, an area is cut from each."""
TRIED_ORDERS = 32


def carve(clouds: list[Cloud], scene: Scene, splits: list[str]) -> dict[str, list[Cloud]]:
    """`train` and each of `splits`. The choice depends on the points alone, not on a seed or on file names."""
    method = _by_category if scene == "shapes" else _by_file if len(clouds) >= FEWEST_FILES[scene] else _by_area
    carved = {}
    for split in splits:
        clouds, carved[split] = method(clouds)
    return {"train": clouds, **carved}


def _mismatch(taken: np.ndarray, total: np.ndarray) -> np.ndarray:
    """How far the class counts in each row of `taken` are from SHARE of every class. Lower is better."""
    shares = taken[..., total > 0] / total[total > 0]
    missed, exhausted = shares == 0, shares == 1
    return (np.abs(shares - SHARE) + SHARE * missed + 10 * exhausted).mean(axis=-1)


def _parted(clouds: list[Cloud], taken: set[Cloud]) -> tuple[list[Cloud], list[Cloud]]:
    return [cloud for cloud in clouds if cloud not in taken], [cloud for cloud in clouds if cloud in taken]


def _by_category(clouds: list[Cloud]) -> tuple[list[Cloud], list[Cloud]]:
    categories = defaultdict(list)
    for cloud in sorted(clouds, key=lambda cloud: cloud.fingerprint):
        categories[cloud.category].append(cloud)
    groups = [shapes for shapes in categories.values() if len(shapes) > 1]
    return _parted(clouds, {shape for shapes in groups for shape in shapes[: max(round(len(shapes) * SHARE), 1)]})


def _by_file(clouds: list[Cloud]) -> tuple[list[Cloud], list[Cloud]]:
    """Of the first few files in several shuffled orders, the set with the most even share of the classes."""
    ordered = sorted(clouds, key=lambda cloud: cloud.fingerprint)
    counts = np.array([cloud.class_counts for cloud in ordered])
    rng = np.random.default_rng(0)
    orders = [rng.permutation(len(ordered))[: len(ordered) // 2] for _ in range(TRIED_ORDERS)]
    mismatch = np.array([_mismatch(counts[order].cumsum(axis=0), counts.sum(axis=0)) for order in orders])
    best, last = np.unravel_index(mismatch.argmin(), mismatch.shape)
    return _parted(clouds, {ordered[number] for number in orders[best][: last + 1]})


def _by_area(clouds: list[Cloud]) -> tuple[list[Cloud], list[Cloud]]:
    """A strip from whichever end of each cloud has the more even share of the classes."""
    kept, taken = [], []
    for cloud in clouds:
        cuts, before = cloud.strips()
        total, labelled = before[-1], before.sum(axis=1)
        usable = np.flatnonzero((labelled > 0) & (labelled < total.sum()))
        if not len(usable):
            kept.append(cloud)
            continue
        low, high = (usable[np.abs(labelled[usable] / total.sum() - share).argmin()] for share in (SHARE, 1 - SHARE))
        if _mismatch(before[low], total) <= _mismatch(total - before[high], total):
            taken.append(cloud.area(cuts[0], cuts[low]))
            kept.append(cloud.area(cuts[low], cuts[-1]))
        else:
            kept.append(cloud.area(cuts[0], cuts[high]))
            taken.append(cloud.area(cuts[high], cuts[-1]))
    return kept, taken
