"""What the literature says of each network, beside the places that it took here."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from pointrank.analysis.comparison import Comparison
from pointrank.analysis.ranks import DECIMALS
from pointrank.reporting.page import Part
from pointrank.reporting.ranking.shared import by_block, first_only, fr_name, labelled, memory_name, score_name
from pointrank.reporting.tables import ABSENT


class Design(NamedTuple):
    """A network's kind, and the invariances that are claimed for it."""

    level: str = ABSENT
    aggregation: str = ABSENT
    method: str = ABSENT
    rotation: str = "no claim"
    permutation: str = "no claim"
    size: str = "no claim"
    density: str = "no claim"


# From "Rethinking Design and Evaluation of 3D Point Cloud Segmentation Models" (2022), which covers the first five.
DESIGNS = {
    "pointnet": Design("global", "point-wise", "MLP", "weak", "strong", "none", "none"),
    "pointnet2": Design("local", "point-wise", "MLP", "weak", "strong", "strong", "weak"),
    "kpconv": Design("local", "pseudo grid", "convolution", "strong", "strong", "strong", "weak"),
    "ppnet": Design("local", "position pooling", "convolution", "weak", "strong", "strong", "weak"),
    "rsconv": Design("local", "adaptive weight", "convolution", "strong", "strong", "strong", "strong"),
    "randlanet": Design("local", "attentive pooling", "MLP"),
    "dgcnn": Design("local", "graph in feature space", "MLP"),
    "pointnext": Design("local", "point-wise", "MLP"),
    "spunet": Design("local", "sparse voxels", "convolution"),
    "litept": Design("local", "sparse voxels, serialised patches", "convolution, then attention"),
    "ptv3": Design("local", "serialised patches", "attention"),
}
INVARIANCES = Design._fields[3:]


def design_of(comparison: Comparison, model: str) -> Design | None:
    name = comparison.entries[model][0].param("model.name")
    return DESIGNS.get(re.sub(r"[\s_-]", "", name.lower()).replace("++", "2"))


def parts(comparison: Comparison) -> Iterator[Part]:
    designs, facts = [design_of(comparison, model) for model in comparison.order], {}
    for field in Design._fields if any(designs) else ():
        title = f"{field.capitalize()} invariance" if field in INVARIANCES else field.capitalize()
        facts[title] = [getattr(design or Design(), field) for design in designs]
    if comparison.means["parameters"].notna().any():
        facts["Parameters"] = comparison.means["parameters"][comparison.order].tolist()
    places = {f"Place: {title}": _places(costs.loc[comparison.order]) for title, costs in _costs(comparison)}
    if not (frame := pd.DataFrame(facts | places, comparison.order)).empty:
        shown = frame.loc[comparison.shown].T
        caption = "Design properties, taken from the literature, and the places measured here."
        if len(comparison.folds) > 1:
            caption += f" Counts are of the {len(comparison.folds)} folds."
        bold = np.char.startswith(shown.to_numpy(str), "1st")
        data = labelled(frame, "Model")
        yield by_block("summary", caption + first_only(comparison), shown, "Property", bold, number=",.0f", data=data)


def _costs(comparison: Comparison) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each measure as models by folds, signed so that the lowest is the best."""
    if len(comparison.order) < 2:
        return
    for score in comparison.scores:
        yield score_name(comparison, score), -comparison.by_fold[score].unstack("fold")
    for term, title, column in (("time", "time", "time_s"), ("memory", memory_name(comparison), "memory_pct")):
        if term not in (*comparison.lacking, *comparison.tied):
            yield title, comparison.costs[column].unstack("fold")
    if not comparison.ranks.empty:
        yield "robustness", comparison.mean_ranks.to_frame()
    if weights := comparison.main_weights:
        for score in comparison.merits:
            yield f"{fr_name(comparison, score)}, {weights.label}", -comparison.fr(score, weights)


def _places(costs: pd.DataFrame) -> list[str]:
    cells = []
    for places in costs.round(DECIMALS).rank(method="min").to_numpy():
        counts = {"1st": (places == 1).sum(), "2nd": (places == 2).sum()}
        words = [f"{place} in {count}" if len(places) > 1 else place for place, count in counts.items() if count]
        cells.append(", ".join(words) or ABSENT)
    return cells
