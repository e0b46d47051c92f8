import re

import numpy as np
import pytest
from scipy import stats

from pointrank.reporting.ranking import paper, tuning
from tests.reporting.synthetic import compare, record, scored

SCORES = {"Ours": [0.70, 0.72, 0.71], "Ours, no attention": [0.60, 0.63, 0.60], "Wider": [0.73, 0.71, 0.72]}


@pytest.fixture(scope="module")
def parts():
    runs = [
        scored("net", score, seed, variant_name=name, model_args=name)
        for name, scores in SCORES.items()
        for seed, score in enumerate(scores)
    ]
    cited = [
        scored("Theirs", 0.99, import_source="x", data_digest="x"),
        scored("Other", 0.9, import_source="x", data_name="y", data_digest="y"),
    ]
    return {part.name.strip(): part for part in paper.parts(compare(runs + cited)[0], plots=True)}


def test_the_results_have_means_deviations_and_an_imported_row_that_is_never_bold(parts):
    method, miou, *others = parts["results"].columns
    assert [cell.text for cell in method.cells] == [*SCORES, "Theirs†"]
    assert miou.cells == [("71.00 ± 1.00", False), ("61.00 ± 1.73", False), ("72.00 ± 1.00", True), ("99.00", False)]
    assert [column.title for column in others] == ["OA", "mAcc", "ground", "building", "vegetation"]
    assert re.match("On site 1 and site 2: .* Each is a mean over the datasets", parts["results"].caption)


def test_the_ablation_is_against_the_first_variant_in_both_directions(parts):
    table = parts["ablation"].data.set_index("Variant")
    expected = stats.tukey_hsd(*100 * np.array(list(SCORES.values()))).confidence_interval()
    assert list(table.index) == list(SCORES)
    assert table["difference"].iloc[1:].tolist() == pytest.approx([-10, 1])
    assert pytest.approx(np.array(expected)[:, 1:, 0]) == table[["low", "high"]].iloc[1:].to_numpy().T


def test_the_cost_table_is_in_the_units_that_it_names(parts):
    expected = {"Method": "Ours", "Parameters (M)": 0.1, "FLOPs (G)": 1, "Latency (ms)": 10, "Training (s)": 80}
    assert parts["cost"].frame.iloc[0].to_dict() == pytest.approx(expected)


def test_the_cloud_has_its_name_a_scale_a_legend_and_each_model(parts):
    figure = parts["test-cloud"].figure
    assert [axes.get_title("left") for axes in figure.axes] == ["Truth", *SCORES]
    assert (figure.get_suptitle(), figure.axes[0].texts[0].get_text()) == ("site 1", "20 m")
    assert [text.get_text() for text in figure.legends[0].texts] == ["ground", "building", "vegetation"]


def test_tuning_shows_budget_choice_and_gain():
    tuned = {"tune_trials": 8, "tune_epochs": 21, "tune_setting": "radius=30", "tune_default": 0.6, "tune_best": 0.65}
    table, note = tuning.parts(compare([record("a", variant_name="Ours", **tuned), record("b")])[0])
    assert [column.cells[0].text for column in table.columns] == [
        "Ours",
        "8",
        "21",
        "radius=30",
        "60.00",
        "65.00",
        "+5.00",
    ]
    assert note.text.endswith(": b.")
