"""The manual's page on delivering a survey, followed on synthetic tiles."""

import csv
import shlex
import shutil

import numpy as np
import pytest

from pointrank import cli
from pointrank.data.synthetic.surveys import Contents, make_survey
from tests.data.samples import write_las
from tests.test_docs import ROOT, blocks
from tests.workflows.predict.tiles import UTM, classes_in


def follow(command, *more):
    assert cli.main([*shlex.split(command)[1:], "--device", "cpu", *more]) == 0


def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.slow
def test_predict_review_correct_fine_tune_and_accept(store, tmp_path):
    predict, train, predict_again, evaluate = "".join(blocks(ROOT / "docs" / "delivery.md", "sh")).splitlines()
    survey = make_survey(Contents(side=120, density=2))
    tile = (survey.xyz[:, :2] // 60).clip(0, 1) @ (2, 1)
    for number in range(4):
        rows = tile == number
        write_las(tmp_path / "truth" / f"{number}.laz", survey.xyz[rows] + UTM, survey.codes[rows])
        write_las(tmp_path / "flight" / f"{number}.laz", survey.xyz[rows] + UTM, np.zeros(rows.sum(), int))

    follow(predict)
    *worst, _, held_out = (row["file"] for row in rows_of(tmp_path / "review" / "tiles.csv"))
    for folder, names in {"classified": worst, "corrected": worst, "reference": [held_out]}.items():
        (tmp_path / folder).mkdir(exist_ok=True)
        for name in names:
            shutil.copy(tmp_path / "truth" / name, tmp_path / folder)
    follow(train, "--epochs", "1", "--steps", "10")
    follow(predict_again)
    follow(evaluate)

    assert all(
        np.array_equal(*(classes_in(tmp_path / one / name) for one in ("truth", "classified"))) for name in worst
    )
    assert {2, 4, 5} <= set(classes_in(tmp_path / "classified" / held_out))
    scores = {row["class"]: row for row in rows_of(tmp_path / "acceptance" / "classes.csv")}
    assert float(scores["ground"]["iou"]) > 0.8
