"""No point and no area is in two splits, however a survey is cut into files."""

import csv
from itertools import combinations, product

import numpy as np
import pyproj
import pytest
from laspy.vlrs.known import WktCoordinateSystemVlr

from pointrank.data import list_folds, load_corpus, trained_on, training_marks, write_splits
from pointrank.data.points import position_hashes
from pointrank.errors import InputError
from tests.data.samples import noted, write_las, write_text

ORIGIN = np.array([600_000.0, 6_400_000.0, 100.0])
SPLITS = ("train", "val", "test")


def survey(seed=0, count=20_000, side=200.0, land=0, origin=ORIGIN):
    """A flight over blocks of ground, roofs and trees. `land` lays out the blocks, and `seed` the points."""
    rng = np.random.default_rng(seed)
    xy = rng.random((count, 2)) * (side - 0.01)
    codes = np.random.default_rng(land).choice([2, 2, 5, 6], (99, 99))[tuple((xy // 10).astype(int).T)]
    z = np.select([codes == 6, codes == 5], [8, 14], 0) + rng.normal(0, 0.1, count)
    return np.column_stack([xy, z]).round(3) + origin, codes


def within(xyz, lower, upper, origin=ORIGIN):
    return ((xyz - origin)[:, :2] >= lower).all(axis=1) & ((xyz - origin)[:, :2] < upper).all(axis=1)


def write_tiles(folder, xyz, codes, cells, buffer=0, origin=ORIGIN):
    for cell in cells:
        keep = within(xyz, 50 * np.array(cell) - buffer, 50 * np.array(cell) + 50 + buffer, origin)
        write_las(folder / f"{cell[0]}_{cell[1]}.las", xyz[keep], codes[keep])
    return folder


def positions(corpus, split):
    clouds = [cloud for clouds in corpus.split(split).values() for cloud in clouds]
    return np.concatenate([position_hashes(cloud.read().xyz) for cloud in clouds])


def assert_split_by_place(corpus, total, folder):
    used = np.concatenate([positions(corpus, split) for split in SPLITS])
    assert len(used) == len(np.unique(used)) == total
    write_splits(corpus, folder / "splits.csv")
    rows = list(csv.DictReader((folder / "splits.csv").read_text().splitlines()))
    assert sum(int(row["points"]) for row in rows) == total
    boxes = [(row["split"], np.array([row[key] for key in ("xmin", "ymin", "xmax", "ymax")], float)) for row in rows]
    for (split, box), (other_split, other) in combinations(boxes, 2):
        assert split == other_split or (np.minimum(box[2:], other[2:]) <= np.maximum(box[:2], other[:2])).any()


@pytest.mark.parametrize("origin", [ORIGIN, np.zeros(3)], ids=["on a map", "local"])
def test_buffered_tiles_share_nothing(tmp_path, origin):
    xyz, codes = survey(origin=origin)
    corpus = load_corpus(write_tiles(tmp_path / "tiles", xyz, codes, np.ndindex(4, 4), 15, origin))
    assert_split_by_place(corpus, len(xyz), tmp_path)
    assert 0.08 < len(positions(corpus, "test")) / len(xyz) < 0.25
    whole = load_corpus(write_las(tmp_path / "whole.las", xyz, codes), purpose="evaluate")
    assert load_corpus(tmp_path / "tiles", purpose="evaluate").params()["data.test"] == whole.params()["data.test"]


@pytest.mark.parametrize("origin", [ORIGIN, np.zeros(3)], ids=["on a map", "local"])
@pytest.mark.parametrize("strips", [2, 6])
def test_flight_strips_with_their_own_points_share_no_area(tmp_path, origin, strips):
    total = 0
    for strip in range(strips):
        xyz, codes = survey(strip, origin=origin)
        keep = within(xyz, (30 * strip, 0), (30 * strip + 60, 200), origin)
        write_las(tmp_path / f"strips/{strip}.las", xyz[keep], codes[keep])
        total += keep.sum()
    assert_split_by_place(load_corpus(tmp_path / "strips"), total, tmp_path)


def test_two_datasets_over_one_site_are_cut_alike(tmp_path):
    for year in (2023, 2024):
        write_las(tmp_path / f"{year}.las", *survey(year, 5000))
    corpus = load_corpus(write_text(tmp_path / "a.yaml", "datasets: {a: 2023.las, b: 2024.las}"))
    assert_split_by_place(corpus, 10_000, tmp_path)


def test_tiles_across_two_meridians_still_share_nothing(tmp_path):
    xyz, codes = survey(count=5000)
    middle = pyproj.Transformer.from_crs(4326, 3857, always_xy=True).transform(5.5, 45)
    origin = np.array([middle[0] - 100, middle[1], 0]).round()
    crs = [WktCoordinateSystemVlr(pyproj.CRS(3857).to_wkt())]
    for name, keep in (("west", xyz[:, 0] < ORIGIN[0] + 120), ("east", xyz[:, 0] > ORIGIN[0] + 80)):
        write_las(tmp_path / f"{name}.las", (xyz - ORIGIN + origin)[keep], codes[keep], records=crs)
    assert len(positions(load_corpus(tmp_path, purpose="evaluate"), "test")) == 5000


@pytest.mark.parametrize(("count", "scene"), [(6, "aerial"), (20, "aerial"), (6, "indoor")])
def test_files_in_local_coordinates_are_not_one_place(tmp_path, count, scene):
    for number in range(count):
        write_las(tmp_path / f"files/{number}.las", *survey(number, 1500, 60, land=number, origin=0))
    corpus = load_corpus(write_text(tmp_path / "a.yaml", f"scene: {scene}\ndatasets: {{a: files}}"))
    assert [cloud.size for cloud in corpus.datasets[0].clouds] == [1500] * count


def test_floors_on_one_regular_grid_are_not_shared_points(tmp_path):
    grid = np.array([(x, y, 0.0) for x, y in product(np.arange(40) / 4, repeat=2)])
    for number, split in enumerate(SPLITS):
        things = np.random.default_rng(number).random((800, 3)) * (9, 9, 2)
        write_las(tmp_path / f"{split}/room.las", np.vstack([grid, things]), [2] * len(grid) + [6] * 800)
    assert [cloud.size for cloud in load_corpus(tmp_path).datasets[0].clouds] == [2400] * 3


@pytest.mark.parametrize("scale", [0.001, 0.01])
def test_points_that_the_users_splits_share_leave_training(tmp_path, scale):
    xyz, codes = survey()
    training, test = within(xyz, 0, (120, 200)), within(xyz, (100, 0), 200)
    write_las(tmp_path / "train/a.las", xyz[training], codes[training])
    write_las(tmp_path / "test/b.las", xyz[test], codes[test], scale=scale)
    corpus = load_corpus(tmp_path)
    assert len(positions(corpus, "test")) == test.sum()
    assert len(positions(corpus, "train")) + len(positions(corpus, "val")) == (training & ~test).sum()
    assert noted(corpus, f"{(training & test).sum():,} points of train/a.las are in validation or test files too")
    [cloud] = corpus.datasets[0].splits["train"]
    rng = np.random.default_rng(0)
    reached = [cloud.read(ORIGIN, ORIGIN + 200, limit=500).xyz, [cloud.pick(rng, 1) for _ in range(200)], cloud.upper]
    assert np.vstack(reached)[:, 0].max() < ORIGIN[0] + 100
    assert cloud.class_counts.tolist() == np.bincount(cloud.read().labels).tolist()


def test_a_second_flight_may_be_the_test_data(tmp_path):
    for seed, split in enumerate(("train", "test")):
        write_las(tmp_path / f"{split}/a.las", *survey(seed, side=30), scale=0.01)
    corpus = load_corpus(tmp_path)
    assert sum(cloud.size for cloud in corpus.datasets[0].clouds) == 40_000
    assert noted(corpus, "cover the same area with other points")


@pytest.mark.parametrize("scale", [0.001, 0.01])
def test_a_reordered_or_rounded_copy_is_recognised(tmp_path, scale):
    xyz, codes = survey(count=3000)
    order = np.random.default_rng(0).permutation(len(xyz))
    write_las(tmp_path / "train/a.las", xyz, codes)
    copy = write_las(tmp_path / "test/b.las", xyz[order], codes[order], scale=scale)
    with pytest.raises(InputError, match="is in two splits"):
        load_corpus(tmp_path)
    assert len(positions(load_corpus(tmp_path, purpose="evaluate"), "test")) == len(xyz)
    codes[0] = 6 if codes[0] == 2 else 2
    write_las(copy, xyz[order], codes[order], scale=scale)
    with pytest.raises(InputError, match="same points with other labels") as refusal:
        load_corpus(tmp_path, purpose="evaluate")
    assert all(name in str(refusal.value) for name in ("train/a.las", "test/b.las"))


def test_buffers_may_be_unlabelled_or_differ_a_little_but_not_much(tmp_path):
    xyz, codes = survey()
    west, east = within(xyz, 0, (120, 200)), within(xyz, (80, 0), 200)
    write_las(tmp_path / "west.las", xyz[west], codes[west])
    for changed, code, labelled in ((west, 1, True), (west & (np.arange(len(xyz)) < 300), 6, True), (west, 6, False)):
        write_las(tmp_path / "east.las", xyz[east], np.where(changed, code, codes)[east])
        if labelled:
            clouds = load_corpus(tmp_path, purpose="evaluate").datasets[0].clouds
            assert sum(cloud.class_counts.sum() for cloud in clouds) == len(xyz)
        else:
            with pytest.raises(InputError, match="other labels"):
                load_corpus(tmp_path)


@pytest.mark.parametrize(("seed", "buffer"), [(0, 0), (1, 0), (2, 0), (3, 10)])
def test_test_points_stay_test_points_when_tiles_are_added(tmp_path, seed, buffer):
    origin = ORIGIN + np.array([50 * seed + 7, 13 * seed, 0])
    xyz, codes = survey(seed, 15_000, 250, origin=origin)
    before = load_corpus(write_tiles(tmp_path, xyz, codes, np.ndindex(3, 3), buffer, origin))
    after = load_corpus(write_tiles(tmp_path, xyz, codes, np.ndindex(5, 4), buffer, origin))
    assert np.isin(positions(before, "test"), positions(after, "test")).all()
    assert not np.isin(positions(before, "train"), positions(after, "test")).any()


def test_the_test_digest_follows_the_test_points_alone(tmp_path):
    xyz, codes = survey()
    write_tiles(tmp_path / "test", xyz, codes, [(0, 0)])
    before = load_corpus(write_tiles(tmp_path / "train", xyz, codes, [(1, 0)]).parent).params()
    after = load_corpus(write_tiles(tmp_path / "train", xyz, codes, [(2, 0)]).parent).params()
    assert [before[key] == after[key] for key in ("data.test", "data.val", "data.digest")] == [True, False, False]
    write_tiles(tmp_path / "test", xyz, np.where(codes == 5, 6, codes), [(0, 0)])
    assert load_corpus(tmp_path).params()["data.test"] != before["data.test"]


@pytest.mark.parametrize(("cells", "buffer"), [(1, 500), (2, 0), (4, 0), (4, 15)])
def test_spatial_folds_test_each_point_once(tmp_path, cells, buffer):
    xyz, codes = survey(side=50 * max(cells, 2), count=8000)
    folder = write_tiles(tmp_path / "tiles", xyz, codes, np.ndindex(cells, cells), buffer)
    assert list_folds(folder) == ()
    corpora = [load_corpus(folder, fold=fold) for fold in list_folds(folder, "k5")]
    assert [corpus.fold for corpus in corpora] == ["1of5", "2of5", "3of5", "4of5", "5of5"]
    tested = [positions(corpus, "test") for corpus in corpora]
    assert sorted(np.concatenate(tested)) == sorted(position_hashes(xyz))
    assert max(map(len, tested)) < 2 * min(map(len, tested))
    assert len({corpus.digest for corpus in corpora}) == 1
    assert_split_by_place(corpora[2], len(xyz), tmp_path)


@pytest.mark.parametrize(
    ("data", "wanted", "cause"), [("demo-rooms", "k5", "its own folds"), ("demo", "k1", "2 to 100")]
)
def test_spatial_folds_that_cannot_be_made_are_refused(data, wanted, cause):
    with pytest.raises(InputError, match=cause):
        list_folds(data, wanted)


def test_classes_that_validation_or_test_lack_are_named(tmp_path):
    for seed, (split, lacking) in enumerate({"train": 0, "val": 5, "test": 6}.items()):
        xyz, codes = survey(seed, 500, origin=ORIGIN + 1000 * seed)
        write_las(tmp_path / f"{split}/a.las", xyz, np.where(codes == lacking, 2, codes))
    notes = [note for note in load_corpus(tmp_path).notes if note.startswith("No ")]
    assert [(note.split()[1], note.split()[-1]) for note in notes] == [
        ("validation", "vegetation"),
        ("test", "building"),
    ]


def test_a_checkpoint_knows_its_training_points_in_any_file(tmp_path):
    xyz, codes = survey()
    corpus = load_corpus(write_las(tmp_path / "a.las", xyz, codes))
    marks = training_marks(corpus)
    assert trained_on(marks, corpus.datasets[0].clouds) == corpus.datasets[0].splits["train"]
    middle = within(xyz, 80, 120)
    for name, points in {"crop": (xyz[middle][::-1], codes[middle][::-1]), "second flight": survey(1)}.items():
        others = load_corpus(write_las(tmp_path / f"{name}.las", *points), purpose="evaluate")
        assert [cloud.name for cloud in trained_on(marks, others.datasets[0].clouds)] == ["crop.las"] * (name == "crop")
