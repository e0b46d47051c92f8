"""sampling_paper.csv holds the printed results of the sampling paper's 17 settings."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pointrank.analysis.generalisation import WHOLE, generalisation

PAPER = pd.read_csv(Path(__file__).with_name("sampling_paper.csv"), index_col="setting")
ROWS = {
    "ISPRS": ("ISPRS", WHOLE, "lidar"),
    "Dublin": ("Dublin", WHOLE, "lidar"),
    "Sensat": ("Sensat", WHOLE, "photogrammetry"),
    "H3D all": ("H3D", WHOLE, None),
    "H3D LIDAR": ("H3D", "LIDAR", "lidar"),
    "H3D Mesh": ("H3D", "Mesh", "photogrammetry"),
    "Swiss3DCities All": ("Swiss3DCities", WHOLE, "photogrammetry"),
}
NAIVE_OVERALL = 0.569  # printed without all of its dataset rows, so each of them gets this value here


def frame(rows):
    return pd.DataFrame(rows, columns=["setting", "dataset", "subset", "sensor", "miou"])


@pytest.fixture(scope="module")
def paper():
    rows = [(setting, *key, PAPER.loc[setting, row]) for setting in PAPER.index for row, key in ROWS.items()]
    return generalisation(frame(rows + [("naive", *key, NAIVE_OVERALL) for key in ROWS.values()]), naive="naive")


@pytest.mark.parametrize(
    ("row", "printed", "tolerance"),
    [
        ("Overall", "Overall", 0.001),
        ("Overall LiDAR", "Overall LIDAR", 0.001),
        ("Overall photogrammetry", "Overall Photogrammetry", 0.001),
        ("Overall (STD)", "Overall (STD)", 0.001),
        ("Percent of naive", "Percent of naive", 0.15),
    ],
)
def test_dataset_rows_give_the_papers_aggregates(paper, row, printed, tolerance):
    assert len(PAPER) == 17
    np.testing.assert_allclose(paper.aggregates.loc[row, PAPER.index], PAPER[printed], atol=tolerance, rtol=0)


def test_a_dataset_without_a_row_is_the_mean_of_its_subsets():
    subsets = PAPER.filter(like="H3D 20").stack()
    tables = generalisation(frame([(setting, "H3D", name, None, value) for (setting, name), value in subsets.items()]))
    np.testing.assert_allclose(tables.datasets.loc["H3D"], PAPER["H3D all"], atol=0.001, rtol=0)


@pytest.mark.parametrize(
    ("row", "printed"),
    [
        ("ISPRS", (0.726, 0.067, 0.782, 0.496)),
        ("Sensat", (0.811, 0.019, 0.840, 0.781)),
        ("Overall", (0.692, 0.022, 0.717, 0.634)),
    ],
)
def test_the_meta_table_is_the_papers(paper, row, printed):
    np.testing.assert_allclose(paper.meta.loc[row], printed, atol=0.001, rtol=0)


def test_training_datasets_are_listed_but_left_out():
    tables = generalisation(frame([("a", "home", WHOLE, None, 0.9), ("a", "away", WHOLE, None, 0.5)]), seen={"home"})
    assert tables.datasets["a"].to_dict() == {"home": 0.9, "away": 0.5}
    assert tables.aggregates["a"].to_dict() == {"Overall": 0.5}
    assert tables.left_out == ("home",)


def test_training_datasets_count_where_there_are_no_others():
    tables = generalisation(frame([("a", "home", WHOLE, None, 0.9)]), seen={"home"})
    assert (tables.aggregates.loc["Overall", "a"], tables.left_out) == (0.9, ())


def test_a_datasets_own_score_comes_before_its_subsets():
    tables = generalisation(frame([("a", "town", WHOLE, "lidar", 0.7), ("a", "town", "north", "lidar", 0.1)]))
    assert tables.datasets["a"].to_dict() == {"town": 0.7, "town / north": 0.1}
    assert tables.aggregates["a"].to_dict() == {"Overall": 0.7, "Overall LiDAR": 0.7}


def test_a_setting_that_lacks_a_dataset_has_no_overall():
    rows = [("a", "easy", WHOLE, None, 0.9), ("a", "hard", WHOLE, None, 0.1), ("b", "easy", WHOLE, None, 0.8)]
    overall = generalisation(frame(rows)).aggregates.loc["Overall"]
    assert overall["a"] == 0.5
    assert np.isnan(overall["b"])
