import tracemalloc

import numpy as np
import pytest

from pointrank.data import Cloud, Points
from pointrank.data.cache import indexing
from pointrank.data.io.chunk import Chunk, Findings
from tests.data.samples import in_order, scatter

ORIGIN = np.array([500_000.0, 5_400_000.0, 300.0])


def make(xyz, labels=None, **attributes):
    labels = np.zeros(len(xyz), np.int16) if labels is None else labels.astype(np.int16)
    points = Points(xyz, labels, np.arange(len(xyz)), attributes)
    return points, Cloud.from_points(points, class_count=3)


def awkward(seed):
    """Clouds of many sizes: spread out, in a line, in two far clusters, on a coarse grid, or all in one place."""
    rng = np.random.default_rng(seed)
    xyz = rng.random((int(rng.choice([1, 2, 7, 300, 5000])), 3)) * 60
    shapes = [xyz, xyz * (0, 1, 1), xyz + 9000 * (xyz[:, :1] > 30), xyz.round(-1), xyz * 0]
    return make(shapes[seed % 5] + ORIGIN, rng.integers(-1, 3, len(xyz)))


@pytest.mark.parametrize("seed", range(25))
def test_every_point_comes_back_once_and_exactly(seed):
    points, cloud = awkward(seed)
    back = in_order(cloud)
    assert np.array_equal(back.xyz, points.xyz)
    assert np.array_equal(back.labels, points.labels)
    assert cloud.class_counts.tolist() == [(points.labels == label).sum() for label in range(3)]


@pytest.mark.parametrize("seed", range(25))
def test_tiles_hold_each_point_once_and_boxes_miss_none(seed):
    points, cloud = awkward(seed)
    seen = np.zeros(len(points), int)
    for lower, upper in cloud.tiles(20.0):
        inside = ((points.xyz[:, :2] >= lower) & (points.xyz[:, :2] < upper)).all(axis=1)
        assert inside.any()
        assert set(np.flatnonzero(inside)) <= set(cloud.read(lower, upper).index)
        seen += inside
    assert (seen == 1).all()


def test_a_box_reads_little_more_than_it_holds():
    _, cloud = make(scatter(100_000, side=100)[0])
    assert 4000 * 0.9 < len(cloud.read(np.array([40, 40]), np.array([60, 60]))) < 4000 * 2
    assert len(cloud.read(np.array([500, 500]), np.array([600, 600]))) == 0
    assert cloud.density == pytest.approx(10, rel=0.15)


def test_a_limit_gives_a_fixed_uniform_share_of_an_ordered_file():
    xyz = scatter(60_000, side=100)[0]
    _, cloud = make(xyz[xyz[:, 2].argsort()])
    share = cloud.read(limit=3000)
    assert len(share) == pytest.approx(3000, rel=0.02)
    assert np.array_equal(share.index, cloud.read(limit=3000).index)
    assert share.xyz.mean(axis=0) == pytest.approx([50, 50, 5], rel=0.04)


def test_picks_reach_every_point_of_a_class_and_no_other():
    xyz, labels = scatter(3000, codes=(-1, 0, 1))
    labels[::600] = 2
    _, cloud = make(xyz, labels)
    rng = np.random.default_rng(0)
    assert {tuple(cloud.pick(rng, 2)) for _ in range(60)} == set(map(tuple, xyz[labels == 2]))
    assert {tuple(cloud.pick(rng)) for _ in range(60)} <= set(map(tuple, xyz[labels >= 0]))


def test_areas_share_no_point_and_stay_within_themselves():
    points, cloud = make(*scatter(5000, codes=(0, 1, 2)))
    cuts, before = cloud.strips()
    first, second = cloud.area(cuts[0], cuts[3]), cloud.area(cuts[3], cuts[-1])
    assert sorted([*first.read().index, *second.read(cloud.lower, cloud.upper).index]) == list(range(len(points)))
    assert first.class_counts.tolist() == before[3].tolist() == np.bincount(first.read().labels).tolist()
    rng = np.random.default_rng(0)
    for area in (first, second):
        xyz = area.read().xyz
        assert ((xyz >= area.lower) & (xyz <= area.upper)).all()
        assert {tuple(area.pick(rng, 1)) for _ in range(30)} <= set(map(tuple, xyz))


def test_a_stray_point_is_kept_but_not_in_the_bounds():
    xyz = scatter(3000)[0]
    _, cloud = make(np.vstack([xyz, [-8000, 20, 5]]))
    assert cloud.size == len(cloud.read()) == 3001
    assert np.array_equal([cloud.lower, cloud.upper], [xyz.min(axis=0), xyz.max(axis=0)])
    assert cloud.density == pytest.approx(3000 / 40**2, rel=0.3)
    assert "stray points" in cloud.block.notes[0]


def test_intensity_is_comparable_between_sensors():
    xyz = scatter(2000)[0]
    brightness = np.random.default_rng(1).random((2000, 1))
    linear, decibels = (in_order(make(xyz, intensity=x)[1]) for x in (brightness * 65535, 10 * np.log10(brightness)))
    assert np.allclose(linear.attributes["intensity"], decibels.attributes["intensity"], atol=0.005)
    assert np.allclose(linear.attributes["intensity"], brightness, atol=0.03)


def test_fields_that_were_never_filled_in_are_not_features():
    _, cloud = make(scatter(50)[0], rgb=np.zeros((50, 3)), intensity=np.full((50, 1), 7), returns=np.ones((50, 2)))
    assert cloud.attributes == ()
    _, cloud = make(scatter(50)[0], returns=np.vstack([np.ones((49, 2)), [1, 2]]))
    assert cloud.attributes == ("returns",)


def indexed(path, chunks):
    with path.open("wb") as file:
        return indexing.write_block("points", chunks, file, Findings(), path.parent)


def test_colour_depth_is_decided_for_the_file_however_it_is_chunked(tmp_path, monkeypatch):
    xyz, codes = scatter(4000)
    rgb = np.repeat([[200, 100, 0], [65535, 32768, 0]], 2000, axis=0)
    monkeypatch.setattr(indexing, "CHUNK_POINTS", 700)
    pieces = [Chunk(xyz[rows], rows, codes[rows], {"rgb": rgb[rows]}) for rows in np.array_split(np.arange(4000), 9)]
    block = indexed(tmp_path / "block", pieces)
    back = in_order(Cloud("", "", block, str(tmp_path / "block"), np.arange(2**16).astype(np.int16), 7))
    assert np.array_equal(back.xyz, xyz)
    assert np.array_equal(back.labels, codes)
    assert np.allclose(back.attributes["rgb"], rgb / 65535, atol=0.003)
    whole = indexed(tmp_path / "whole", [Chunk(xyz, np.arange(4000), codes, {"rgb": rgb})])
    assert whole == block


def test_indexing_memory_does_not_grow_with_the_points(tmp_path, monkeypatch):
    for name, value in {"CHUNK_POINTS": 10_000, "SAMPLE_POINTS": 2048, "SPOOL_IN_MEMORY_BYTES": 1000}.items():
        monkeypatch.setattr(indexing, name, value)

    def peak(chunks):
        tracemalloc.start()
        indexed(
            tmp_path / "block", (Chunk(scatter(10_000, seed)[0], np.arange(10_000), None, {}) for seed in range(chunks))
        )
        highest = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return highest

    assert peak(40) < 1.3 * peak(4)
