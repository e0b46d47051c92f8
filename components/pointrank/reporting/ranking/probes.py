"""Robustness probes: scores under each change of the input, and the measured invariance beside the claimed one."""

import math
from collections.abc import Iterator

import pandas as pd
from matplotlib.figure import Figure

from pointrank.analysis.comparison import Comparison
from pointrank.analysis.readings import Reading
from pointrank.reporting.page import Note, Part, Plot
from pointrank.reporting.ranking.design import Design, design_of
from pointrank.reporting.ranking.shared import add_legend, averaged, by_block, first_only, listing
from pointrank.reporting.style import new_figure, series, styled
from pointrank.reporting.tables import Table

# The probes that test each claim of the literature.
CLAIMS = {
    "rotation_z": "rotation",
    "rotation": "rotation",
    "permutation": "permutation",
    "scale": "size",
    "density": "density",
}
TITLES = {"rotation_z": "Rotation about z", "rotation": "Free rotation", "missing": "Missing regions"}


def parts(comparison: Comparison, plots: bool) -> Iterator[Part]:
    wide = comparison.average(Reading.probes)
    if (results := _results(wide)).empty:
        return
    if unprobed := list(wide.index[wide.isna().all(axis=1)]):
        yield Note(f"No probes were run for {listing(unprobed)}.")
    yield _invariance(comparison, results)
    if plots:
        for column, what in (
            ("change", "The change in test mIoU (points)"),
            ("agreement", "Labels that stay the same (%)"),
        ):
            caption = f"{what} under each probe, by its strength.{averaged(comparison)}{first_only(comparison)}"
            yield Plot(f"probes-{column}", caption, _curves(comparison, results, column))
    cases = pd.Index([f"{_title(row.probe)} {row.strength:g}" for row in results.itertuples()])
    changes = results.pivot_table("change", cases, "model", sort=False).filter(comparison.shown)
    caption = f"The change in test mIoU (points) at every strength.{first_only(comparison)}"
    yield by_block("probes", caption, changes, "Probe", number="+.2f", data=results, folded=True)


def _title(probe: str) -> str:
    return TITLES.get(probe, probe.capitalize())


def _results(wide: pd.DataFrame) -> pd.DataFrame:
    cases = [key.split("/")[:2] for key in wide if key.endswith("/agreement") and key.count("/") == 2]
    rows = [
        (model, probe, float(strength), miou, miou - row["clean/miou"], row[f"{probe}/{strength}/agreement"])
        for model, row in wide.to_dict("index").items()
        for probe, strength in cases
        if math.isfinite(miou := row[f"{probe}/{strength}/miou"])
    ]
    return pd.DataFrame(rows, columns=["model", "probe", "strength", "miou", "change", "agreement"])


def _invariance(comparison: Comparison, results: pd.DataFrame) -> Table:
    worst = results.groupby(["model", "probe"], sort=False)[["agreement", "change"]].min().reset_index()
    designs = {model: design_of(comparison, model) or Design() for model in comparison.order}
    worst["claimed"] = [
        getattr(designs[model], CLAIMS[probe]) if probe in CLAIMS else "no claim"
        for model, probe in zip(worst["model"], worst["probe"], strict=True)
    ]
    cells: dict[str, dict[str, str]] = {model: {} for model in comparison.shown}
    for model, probe, agreement, change, claimed in worst[worst["model"].isin(cells)].itertuples(index=False):
        if probe in CLAIMS:
            cells[model][f"{_title(probe)}: claimed"] = claimed
        cells[model][f"{_title(probe)}: measured"] = f"{agreement:.1f}% ({change:+.1f})"
    caption = (
        "The invariance that the literature claims, and the one measured: the share of labels that stay the same and,"
        f" in brackets, the change in mIoU, each at its worst strength.{first_only(comparison)}"
    )
    return by_block("invariance", caption, pd.DataFrame(cells).dropna(axis=1, how="all"), "Probe", data=worst)


@styled()
def _curves(comparison: Comparison, results: pd.DataFrame, column: str) -> Figure:
    probes = list(results["probe"].unique())
    down = math.ceil(len(probes) / 4)
    across = math.ceil(len(probes) / down)
    figure = new_figure(max(0.5 + 1.8 * down, 0.5 + 0.2 * len(comparison.shown)))
    panels = figure.subplots(down, across, sharey=True, squeeze=False).ravel()
    curves = dict(iter(results.sort_values("strength").groupby(["probe", "model"])))
    for axes, probe in zip(panels, probes, strict=False):
        strengths = sorted(set(results.loc[results["probe"] == probe, "strength"]))
        for index, model in enumerate(comparison.shown):
            if (curve := curves.get((probe, model))) is not None:
                places = [strengths.index(strength) for strength in curve["strength"]]
                axes.plot(places, curve[column].to_numpy(), gid=model, markersize=3.5, linewidth=1.2, **series(index))
        axes.set_xticks(range(len(strengths)), [f"{strength:g}" for strength in strengths], fontsize=8)
        axes.set_title(_title(probe), fontsize=9)
    for axes in panels[len(probes) :]:
        axes.remove()
    add_legend(figure, max(panels[: len(probes)], key=lambda axes: len(axes.lines)))
    return figure
