import csv
from itertools import cycle

import numpy as np
import pytest
import torch

from pointrank.config import MODELS
from pointrank.workers import ALONE, Workers
from tests.models.examples import SCENE, SHAPE, relative_error
from tests.training import divided

OWN, SHARPENED = (f"{divided.__name__}:{name}" for name in ("Own", "Sharpened"))
UNEVEN = (96, 40, 7, 60, 81)


def flat(values):
    return [torch.tensor(values[name]) for name in sorted(values)]


def assert_as_alone(count, cases, tolerance=1e-3):
    alone = [divided.step(ALONE, *case) for case in cases]  # first, so that only one process compiles the kernels
    together = divided.among(count, divided.step, cases)
    for case, (loss, gradients, state), results in zip(cases, alone, together, strict=True):
        assert results[0][0] == pytest.approx(loss, rel=tolerance), case
        assert results[0][1].keys() == gradients.keys(), case
        assert relative_error(flat(results[0][1]), flat(gradients)) < tolerance, case
        assert relative_error(flat(results[0][2]), flat(state)) < tolerance, case
        for result in results[1:]:
            np.testing.assert_equal(result[1:], results[0][1:], f"the workers have drifted apart: {case}")


@pytest.mark.parametrize("count", [1, 2, 3, 5])
def test_shares_hold_each_item_once_and_differ_by_at_most_one(count):
    for size in range(12):
        shares = [Workers(rank, count).own(range(size)) for rank in range(count)]
        assert sorted(item for share in shares for item in share) == list(range(size))
        assert max(map(len, shares)) - min(map(len, shares)) <= 1


def test_two_workers_have_the_gradients_and_norm_statistics_of_one():
    cases = [
        ("pointnet", "ce+lovasz", UNEVEN),
        ("kpconv", "focal", (96,)),  # the second worker has no share
        (OWN, SHARPENED, (96, 7, 40, 50)),
        (OWN, "ce", (96, 40, 50)),  # the first has one cloud, which torch's own norm refuses
    ]
    assert_as_alone(2, cases)


@pytest.mark.slow
def test_so_they_have_with_every_network():
    assert_as_alone(2, [(model, "ce", UNEVEN, spec) for model, spec in zip(MODELS, cycle((SCENE, SHAPE)))], 5e-3)


@pytest.mark.slow
def test_a_worker_without_a_share_changes_no_bit():
    cases = [("randlanet", "ce+lovasz", (96, 40)), (OWN, SHARPENED, (96, 7))]
    for two, three in zip(*(divided.among(count, divided.step, cases) for count in (2, 3)), strict=True):
        np.testing.assert_equal(three[0], two[0])
        np.testing.assert_equal(three[2][1:], two[0][1:])


@pytest.mark.parametrize("scene", ["aerial", pytest.param("shapes", marks=pytest.mark.slow)])
def test_two_workers_train_on_the_samples_of_one_and_score_its_points(scene, tmp_path):
    options = {
        "preset": "quick",
        "model": OWN,
        "optimiser": "sgd",
        "epochs": 2,
        "steps": 3,
        "batch_size": 3,
        "points": 256,
    }
    alone = divided.run(ALONE, tmp_path / "1", scene, options)
    ((first, second),) = divided.among(2, divided.run, [(tmp_path / "2", scene, options)])

    def scores(row):
        return {key: float(value) for key, value in row.items() if key.startswith(("train/", "val/", "test/"))}

    def table(folder, name):
        with (tmp_path / folder / "artifacts" / name).open() as file:
            return list(csv.DictReader(file))

    assert scores(first) == scores(second) == pytest.approx(scores(alone), rel=2e-3, abs=2e-3)
    for ours, theirs in zip(table("2", "history.csv"), table("1", "history.csv"), strict=True):
        assert scores(ours) == pytest.approx(scores(theirs), rel=2e-3, abs=2e-3)
    with np.load(tmp_path / "2/evidence.npz") as ours, np.load(tmp_path / "1/evidence.npz") as theirs:
        assert ours["confusion"].sum() == 3 * 1600 and np.array_equal(ours["xyz"], theirs["xyz"])
    assert {row["worker"] for row in table("2", "resources.csv")} == {"0", "1"}
