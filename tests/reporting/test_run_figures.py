import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.image import imread

from pointrank.reporting.clouds import WRONG, Picture
from pointrank.reporting.colours import class_colours
from pointrank.reporting.run_figures import write_run_figures


def write_evidence(path, xyz, truth, predicted, classes):
    confusion = np.zeros((classes, classes), np.int64)
    np.add.at(confusion, (truth[truth >= 0], predicted[truth >= 0]), 1)
    np.savez(path, confusion=confusion, xyz=xyz, truth=truth, predicted=predicted)


def pictures(folder):
    return {path.stem for path in folder.glob("*.png")}


def test_errors_show_at_survey_coordinates_despite_a_stray_point(tmp_path):
    xyz = np.random.default_rng(0).random((20_000, 3)) * [50, 50, 1] + [500_000, 6_000_000, 100]
    xyz[0] += 9000
    truth = np.zeros(len(xyz), int)
    write_evidence(tmp_path / "e.npz", xyz, truth, (xyz[:, 0] > 500_025).astype(int), 2)
    (tmp_path / "history.csv").write_text("epoch,train/loss,val/loss,val/miou\n1,0.9,,0.5\n2,0.7,0.8,0.6\n")
    (tmp_path / "resources.csv").write_text("time_s,epoch,host_mb,memory_pct\n0.5,1,400,2\n")
    write_run_figures(tmp_path, tmp_path / "e.npz", ["$ground", "_tree"])
    assert pictures(tmp_path) == {"curves", "memory", "confusion", "prediction"}
    red = np.abs(imread(tmp_path / "prediction.png")[..., :3] - to_rgb(WRONG)).max(axis=2) < 0.1
    assert red[:, red.shape[1] * 2 // 3 :].mean() > 0.1


@pytest.mark.parametrize(("points", "classes"), [(1, 3), (2, 3), (300, 50)])
def test_odd_clouds_are_drawn(tmp_path, points, classes):
    truth = np.arange(points) % classes
    xyz = np.random.default_rng(0).random((points, 3))
    write_evidence(tmp_path / "e.npz", xyz, truth, truth, classes)
    write_run_figures(tmp_path, tmp_path / "e.npz", [f"part {index}" for index in range(classes)])
    assert pictures(tmp_path) == {"confusion", "prediction"}


def test_nothing_is_drawn_from_nothing(tmp_path):
    (tmp_path / "resources.csv").write_text("\n")
    write_run_figures(tmp_path, tmp_path / "absent.npz", [])
    assert not pictures(tmp_path)


def test_the_kept_points_are_precise_at_survey_coordinates(tmp_path):
    xyz = np.array([[0, 0, 0], [0.01, 0, 0], [30, 5, 2], [1, 1, 1]]) + np.array([500_000, 6_000_000, 100])
    write_evidence(tmp_path / "e.npz", xyz, np.array([0, 0, 1, -1]), np.array([0, 1, 1, 1]), 2)
    write_run_figures(tmp_path, tmp_path / "e.npz", ["ground", "tree"])
    kept = Picture.parse((tmp_path / "prediction.npz").read_bytes())
    assert kept.xyz - kept.xyz[0] == pytest.approx(xyz[:3] - xyz[0], abs=1e-5)
    assert (kept.truth.tolist(), kept.predicted.tolist(), kept.classes) == ([0, 0, 1], [0, 1, 1], ["ground", "tree"])


def test_plants_alone_are_green_and_no_colour_repeats():
    plants = ["Trees", "low_vegetation", "High vegetation", "shrub"]
    classes = [*plants, "street furniture", "ground", "roof", "building", *(f"part {index}" for index in range(50))]
    colours = dict(zip(classes, map(to_rgb, class_colours(classes)), strict=True))
    assert [name for name, (red, green, blue) in colours.items() if green > 1.2 * max(red, blue)] == plants
    assert len(set(colours.values())) == len(classes)
