"""Each public dataset, on a small synthetic copy of its layout."""

import json
import shutil
from itertools import count, product

import h5py
import numpy as np
import pytest

from pointrank.data import list_folds, load_corpus
from pointrank.data.datasets.layouts.scenes import H3D_COLOURS
from pointrank.errors import InputError
from tests.data.samples import names, noted, rows_text, scatter, write_las, write_ply, write_text

THREE = ("ground", "building", "vegetation")
SQUARE = np.array([[0, 0, 0], [9, 0, 0], [9, 9, 0], [0, 9, 0]], float)
SEEDS = count()


def points(codes, each=20):
    """Fresh positions, with `each` points of every code."""
    return scatter(each * len(codes), next(SEEDS))[0], np.repeat(codes, each)


def dales(root):
    for name in ("train/5080_54435", "train/5190_54400", "test/5080_54400"):
        write_las(root / f"dales_las/{name}.las", *points(range(9)), version="1.2", point_format=1)
    write_text(root / "dales_las/train/._5080_54435.las", "a sidecar")


def helsinki(root):
    for number, split in enumerate(("train", "validate", "test")):
        path = root / f"SUM_Helsinki_C6_mesh/{split}/Tile_+1984_+268{number}_groundtruth_L1.ply"
        write_ply(path, SQUARE + number, faces=[[0, 1, 2]] * 8, face_fields={"label": np.arange(-1, 7)})


def vaihingen(root):
    for part in ("Traininig.pts/Vaihingen3D_Traininig", "EVAL_WITH_REF", "EVAL_WITHOUT_REF"):
        xyz, codes = points(range(9))
        columns = [xyz, np.arange(len(xyz)), np.ones((len(xyz), 2))] + [codes] * ("WITHOUT" not in part)
        write_text(root / f"3DLabeling/Vaihingen3D_{part}.pts", rows_text(*columns))


def h3d(root):
    for epoch, prefix in (("March2018", "Mar18"), ("March2019", "Mar19")):
        for part in ("train.laz", "val.laz", "test.laz", "test_GroundTruth.las"):
            xyz, codes = points(range(11))
            write_las(root / f"Epoch_{epoch}/LiDAR/{prefix}_{part}", xyz, codes * (part != "test.laz"))
    tiles = root / "Epoch_March2019/Mesh/per_tile/test"
    write_text(
        tiles / "a.mtl", "".join(f"newmtl m{n}\nKd {rows_text([np.divide(c, 255)])}" for n, c in enumerate(H3D_COLOURS))
    )
    vertices = "".join(f"v {row}\n" for row in rows_text(SQUARE).splitlines())
    write_text(
        tiles / "a_labeled.obj", "mtllib a.mtl\n" + vertices + "".join(f"usemtl m{n}\nf 1 2 3\n" for n in range(11))
    )
    write_text(tiles / "a.obj", vertices + "f 1 2 3\n")


def sensaturban(root):
    for name in ("birmingham_block_0", "birmingham_block_1", "cambridge_block_2", "cambridge_block_7"):
        xyz, codes = points(range(13))
        write_ply(root / f"data_release/train/{name}.ply", xyz, **{"class": codes.astype("u1")})
    write_text(root / "data_release/train/cambridge_block_0.ply", "ply\nformat")
    write_ply(root / "data_release/test/birmingham_block_2.ply", points([0])[0])


def swiss(root):
    classes = ("1_terrain", "2_construction", "3_urbanasset", "4_vegetation", "5_vehicle")
    for density, tile, name in product(("Sparse", "Medium", "Dense"), range(3), classes):
        write_ply(root / f"Swiss/{density}/Zug_{tile}/{name}.ply", points([0])[0])


def dublin(root):
    for name in ("Ground.laz", "Building/roof.laz", "Building/facade 1.laz", "vegetation.laz", "Undefined.laz"):
        write_las(root / "DublinCity/T_315500_234500_NE" / name, *points([0]))
    write_text(root / "T_315500_234500_NE.bin", "CCB2")


# maker, classes of its own, split sizes in clouds, and how many of its codes fall in each of the three classes
AERIAL = {
    "dales": (dales, 8, (2, 2, 1), (1, 1, 1)),
    "sum": (helsinki, 6, (1, 1, 1), (1, 1, 1)),
    "vaihingen": (vaihingen, 9, (1, 1, 1), (2, 2, 2)),
    "h3d": (h3d, 11, (2, 2, 3), (3, 3, 2)),
    "sensaturban": (sensaturban, 13, (2, 2, 2), (5, 1, 1)),
    "swiss3dcities": (swiss, 5, (3, 3, 3), (1, 1, 1)),
    "dublincity": (dublin, 3, (1, 1, 1), (1, 2, 1)),
}


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    root = tmp_path_factory.mktemp("downloads")
    for name, (make, *_) in AERIAL.items():
        make(root / name)
    return root


@pytest.mark.parametrize("name", AERIAL)
def test_a_download_is_recognised_with_its_own_classes_and_splits(downloads, name):
    _, classes, splits, _ = AERIAL[name]
    corpus = load_corpus(downloads / name)
    assert (corpus.name, len(corpus.classes)) == (name, classes)
    assert tuple(len(names(corpus, split)) for split in ("train", "val", "test")) == splits
    assert sum(cloud.class_counts for cloud in corpus.split("train")[name]).all()
    assert noted(corpus, "incomplete download") == (name not in ("vaihingen", "h3d"))
    assert noted(corpus, "labels are withheld") == (name in ("vaihingen", "h3d", "sensaturban"))


def test_the_sampling_papers_benchmark_needs_only_the_folder(downloads):
    corpus = load_corpus(f"sampling-paper:{downloads}")
    assert (corpus.classes, corpus.codes) == (THREE, (2, 6, 5))
    assert set(corpus.split("train")) == set(corpus.split("val")) == {"dales", "sum"}
    for name, clouds in corpus.split("test").items():
        for cloud in clouds:
            assert cloud.class_counts / cloud.class_counts[2] == pytest.approx(
                np.divide(AERIAL[name][3], AERIAL[name][3][2]), rel=0.01
            )
    subsets = {name: {s for cloud in clouds for s in cloud.subsets} for name, clouds in corpus.split("test").items()}
    assert subsets == dict.fromkeys(AERIAL, set()) | {  # noqa: RUF024
        "h3d": {"Mar19 lidar", "Mar19 mesh"},
        "sensaturban": {"birmingham", "cambridge"},
        "swiss3dcities": {"zug", "sparse", "medium"},
    }


def test_one_line_names_a_download_and_the_classes_choose_its_map(downloads, tmp_path):
    path = write_text(tmp_path / "two.yaml", f"datasets:\n  a: {downloads}/dales\n  b: {downloads}/vaihingen\n")
    corpus = load_corpus(path)
    assert corpus.classes == THREE
    assert [dataset.sensor for dataset in corpus.datasets] == ["lidar", "lidar"]
    assert load_corpus(downloads / "h3d", purpose="evaluate", classes=THREE).split("test")["h3d"][0].class_counts.all()


def test_the_papers_literal_h3d_map_leaves_out_trees(downloads):
    assert load_corpus(downloads / "h3d", "h3d-paper").split("val")["h3d"][0].class_counts.tolist() == [60, 60, 20]


def test_the_densities_of_a_swiss_tile_stay_in_one_split(downloads):
    corpus = load_corpus(downloads / "swiss3dcities")
    assert [{name[-1] for name in names(corpus, split)} for split in ("train", "val", "test")] == [{"0"}, {"1"}, {"2"}]


def test_a_single_dales_tile_is_not_read_as_asprs(downloads):
    assert "pole" in load_corpus(downloads / "dales/dales_las/train/5080_54435.las").classes


def test_dales_objects(tmp_path):
    for name in ("train/5080_54435", "test/5080_54400"):
        xyz, codes = points(range(9))
        write_ply(
            tmp_path / f"DALESObjects/{name}_new.ply", xyz, element="testing", sem_class=codes, ins_class=codes * 9
        )
    assert load_corpus(tmp_path).split("test")["dales"][0].class_counts.tolist() == [20] * 8


def test_folders_that_are_not_one_dataset_are_refused(downloads, tmp_path):
    with pytest.raises(InputError, match="holds DALES and SUM"):
        load_corpus(downloads)
    with pytest.raises(InputError, match="name the folder that holds the downloads"):
        load_corpus("sampling-paper")
    with pytest.raises(InputError, match="exported from CloudCompare"):
        load_corpus(write_text(tmp_path / "dublin/T_315500_234500_NE.bin", "CCB2").parent)
    for copy in "ab":
        shutil.copytree(downloads / "dales", tmp_path / "twice" / copy)
    with pytest.raises(InputError, match="holds DALES twice"):
        load_corpus(tmp_path / "twice")


def test_s3dis_with_its_defects(tmp_path):
    root = tmp_path / "Stanford3dDataset_v1.2_Aligned_Version"
    objects = ("ceiling_1", "table_1", "table_2", "chair_1", "stairs_1")
    for area, room, name in product((1, 2, 5), ("office_1", "office_2"), objects):
        text = rows_text(points([0])[0], np.full((20, 3), 185.0))
        write_text(root / f"Area_{area}/{room}/Annotations/{name}.txt", text)
        write_text(root / f"Area_{area}/{room}/{room}.txt", "never read")
    annotations = root / "Area_5/office_1/Annotations"
    shutil.copy(annotations / "chair_1.txt", annotations / "chair_1 (1).txt")
    with (annotations / "ceiling_1.txt").open("a") as file:
        file.write("1.0 2.0 3.0 185\x10187 182\n")

    corpus = load_corpus(tmp_path)
    assert (corpus.scene, corpus.fold, list_folds(tmp_path)) == ("indoor", "5", ("1", "2", "5"))
    assert names(corpus, "test") == ["Area_5/office_1", "Area_5/office_2"]
    room = corpus.split("test")["s3dis"][0]
    assert room.class_counts.tolist() == [20, 0, 0, 0, 0, 0, 0, 40, 20, 0, 0, 0, 20]
    assert np.allclose(room.read().attributes["rgb"], 185 / 255)
    assert len(set(room.read().index)) == room.size
    assert noted(corpus, "Area_5/office_1: ceiling_1.txt: dropped the damaged line 21")
    assert load_corpus(root, fold="Area_2").fold == "2"
    with pytest.raises(InputError, match="has no fold '3'"):
        load_corpus(root, fold="3")


CHAIR, TABLE = "03001627", "04379243"
LISTS = {"train": [(CHAIR, "a"), (TABLE, "a"), (CHAIR, "both")], "val": [(CHAIR, "b")], "test": [(CHAIR, "both")]}
FIRST_PART = {CHAIR: 12, TABLE: 47}


def shapenet(root, release):
    shapes = {shape: points([0, 1, 2]) for listed in LISTS.values() for shape in listed}
    for split, listed in LISTS.items():
        if release == "hdf5":
            with h5py.File(root / f"ply_data_{split}0.h5", "w") as file:
                file["data"] = [shapes[shape][0] for shape in listed]
                file["pid"] = [shapes[shape][1] + FIRST_PART[shape[0]] for shape in listed]
                file["label"] = [[4 if synset == CHAIR else 15] for synset, _ in listed]
            continue
        entries = [f"shape_data/{synset}/{name}" for synset, name in listed]
        write_text(root / f"train_test_split/shuffled_{split}_file_list.json", json.dumps(entries))
        for synset, name in listed:
            xyz, parts = shapes[synset, name]
            if release == "normals":
                write_text(root / f"{synset}/{name}.txt", rows_text(xyz, xyz, parts + FIRST_PART[synset]))
            else:
                write_text(root / f"{synset}/points/{name}.pts", rows_text(xyz))
                write_text(root / f"{synset}/points_label/{name}.seg", rows_text(parts + 1))
    return root


@pytest.mark.parametrize("release", ["pts", "normals", "hdf5"])
def test_shapenet_keeps_shapes_of_two_splits_out_of_training(tmp_path, release):
    corpus = load_corpus(shapenet(tmp_path, release))
    assert (corpus.scene, len(corpus.classes), len(corpus.categories)) == ("shapes", 50, 16)
    assert (corpus.categories["Chair"], corpus.categories["Table"]) == ((12, 13, 14, 15), (47, 48, 49))
    chair, table = corpus.split("train")["shapenet"]
    assert (chair.category, table.category) == (4, 15)
    assert (set(chair.read().labels), set(table.read().labels)) == ({12, 13, 14}, {47, 48, 49})
    assert len(names(corpus, "test")) == 1
    assert chair.attributes == (("normals",) if release == "normals" else ())


def test_an_incomplete_shapenet_download_is_named(tmp_path):
    shapenet(tmp_path, "pts")
    (tmp_path / f"{TABLE}/points_label/a.seg").unlink()
    assert noted(load_corpus(tmp_path), "incomplete download of ShapeNet-part: its lists name 5 shapes, and 3 are")
    write_text(tmp_path / f"{CHAIR}/points_label/a.seg", "1\n2\n")
    with pytest.raises(InputError, match=r"a\.seg has 2 labels for the 60 points"):
        load_corpus(tmp_path)
    (tmp_path / "train_test_split/shuffled_val_file_list.json").unlink()
    with pytest.raises(InputError, match=r"val_file_list\.json is missing"):
        load_corpus(tmp_path)
