"""The Python examples of release 0.1.0's manual, as they stood. They are in manual/."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import pointrank

FOLDER = Path(__file__).parent


def run_example(name, **given):
    exec((FOLDER / "manual" / f"{name}.txt").read_text(encoding="utf-8"), given)
    return given


def test_the_statistics_example_gives_its_numbers():
    found = run_example("analysis")
    analysis, mu, ranks, test = (found[name] for name in ("analysis", "mu", "ranks", "test"))
    assert test.mean_ranks.to_dict() == pytest.approx({"small": 2.8, "medium": 2.0, "large": 1.2})
    assert (test.chi2, test.f, test.cd) == pytest.approx((6.4, 64 / 9, 2.3437 * 0.4**0.5), abs=1e-3)
    assert test.significant and test.deciding_p == test.permutation_p == pytest.approx(51 / 1296, abs=0.005)
    assert [list(group) for group in test.groups()] == [["large", "medium"], ["medium", "small"]]
    assert "medium" in test.alike("large") and test.p == pytest.approx(0.0168, abs=1e-4)
    assert analysis.nemenyi(ranks).loc["small", "large"] == pytest.approx(0.0307, abs=1e-3)
    assert analysis.wilcoxon_holm(mu).loc["small", "large"] == pytest.approx(3 / 16)

    costs = found["costs"]
    terms = costs.assign(accuracy=mu.mean(), rank=test.mean_ranks)
    assert analysis.fr_scores(terms, analysis.Weights(1, 0, 0, 0)).tolist() == pytest.approx([0, 2.6 / 4.6, 1])
    assert analysis.pareto_front(costs["time"], mu.mean()).all()
    scores = mu.rename_axis(index="block", columns="model").stack().rename("miou").reset_index()
    assert analysis.stability(scores.assign(epoch=1))[0].loc["north", "large"] == 76
    seeds = (
        scores.rename(columns={"miou": "mu"})
        .assign(epsilon=0.0)
        .merge(mu.iloc[:2, :1].rename(columns={"small": "seed"}), "cross")
    )
    assert analysis.rank_intervals(seeds, 0.05).loc["medium", ["low", "high"]].tolist() == pytest.approx([2, 2])


def test_the_prediction_example_gives_codes_and_probabilities(tmp_path, monkeypatch):
    shutil.copytree(FOLDER / "checkpoints" / "pointnet", tmp_path / "first" / "model")
    monkeypatch.chdir(tmp_path)
    xyz = np.load(FOLDER / "checkpoints" / "town.npz")["xyz"]
    xyz[0] = np.nan
    found = run_example("load", xyz=xyz)
    assert tuple(found["model"].classes) == ("ground", "building", "vegetation") and found["labels"][0] == -1
    assert np.array_equal(found["labels"][1:], np.take([2, 6, 5], found["probabilities"][1:].argmax(axis=1)))


@pytest.mark.slow
def test_the_example_network_learns_and_predicts(store, tiny):
    shutil.copy(FOLDER / "manual" / "my_network.txt", "my_network.py")
    trained = pointrank.run("train", model="my_network:EdgeNet", **tiny | {"epochs": 1, "steps": 60})
    scored = pointrank.run("evaluate", checkpoint=trained.run_id, model="my_network:EdgeNet", data=tiny["data"])
    assert scored.metrics["test/miou"] == pytest.approx(trained.metrics["test/miou"], abs=0.02)
    assert scored.metrics["test/miou"] > 0.6  # one class alone gives 0.27
