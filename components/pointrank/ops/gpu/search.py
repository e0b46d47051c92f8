"""Neighbour search: a scan of the whole of a small cloud, and of the runs within reach in a large one."""

# Triton reads the annotations of a kernel as types to compile for, so its run-time arguments have none.
# mypy: allow-untyped-defs

import torch
import triton
import triton.language as tl
from torch import Tensor

from pointrank.ops.clouds import Clouds
from pointrank.ops.gpu.curve import RUN, box_gap, build_curve, key_distance, rank_key
from pointrank.ops.gpu.launch import launch
from pointrank.ops.gpu.tiles import load_xyz

SMALL = 4096
"""The widest cloud that is scanned whole for nearest points; a ball, which stops early, scans four times that."""
EMPTY = tl.constexpr(0x7F000000 << 32)
"""Keys from here on stand for no point. Read as a distance, it is larger than any other."""
USED = tl.constexpr(0x7FFFFFFF << 32)


def search(source: Clouds, queries: Clouds, k: int, radius: float | None) -> Tensor:
    found = torch.full((len(queries.xyz), k), -1, dtype=torch.int32, device=queries.xyz.device)
    batch, block = len(source.count), max(triton.next_power_of_2(source.width), 256)
    shared = found, k, source.start, source.count, queries.start, queries.count
    if radius is None and source.width <= SMALL:
        rows = max(2048 // block, 1)
        grid = triton.cdiv(queries.width, rows), batch
        launch(_scan_nearest, grid, *shared, source.xyz, queries.xyz, ROWS=rows, BLOCK=block)
    elif radius is not None and source.width <= 4 * SMALL:
        grid = triton.cdiv(queries.width, 16), batch
        launch(_scan_ball, grid, *shared, source.xyz, queries.xyz, float(radius**2), ROWS=16, BLOCK=128)
    else:
        curve, groups = source.derived(build_curve), queries.derived(build_curve)
        launch(
            _walk_runs,
            (triton.cdiv(queries.width, 16), batch),
            *(*shared, *curve, *source.derived(_boxes), curve.places.shape[1], *groups, groups.places.shape[1]),
            float(radius or 0) ** 2,
            BALL=radius is not None,
            ROWS=16,
            RUN=RUN,
            SLOTS=triton.next_power_of_2(k),
            num_warps=1,
        )
    return found


def _boxes(clouds: Clouds) -> tuple[Tensor, Tensor]:
    curve = clouds.derived(build_curve)
    return curve.boxes(RUN), curve.boxes(RUN**2)


@triton.jit
def _distances(xyz, row, real, x, y, z):
    """Squared, queries x points."""
    near_x, near_y, near_z = load_xyz(xyz, row, real)
    x, y, z = x[:, None] - near_x[None, :], y[:, None] - near_y[None, :], z[:, None] - near_z[None, :]
    return x * x + y * y + z * z


@triton.jit
def _write_ranked(found, k, query, active, keys, start):
    for rank in range(k):
        least = tl.min(keys, 1)
        tl.store(found + query.to(tl.int64) * k + rank, start + least.to(tl.int32), active & (least < EMPTY))
        keys = tl.where(keys == least[:, None], USED, keys)


@triton.jit(do_not_specialize=["k"])
def _scan_nearest(
    found, k, starts, counts, query_starts, query_counts, xyz, query_xyz, ROWS: tl.constexpr, BLOCK: tl.constexpr
):
    cloud, member, place = tl.program_id(1), tl.program_id(0) * ROWS + tl.arange(0, ROWS), tl.arange(0, BLOCK)
    query, active = tl.load(query_starts + cloud) + member, member < tl.load(query_counts + cloud)
    start, real = tl.load(starts + cloud), place < tl.load(counts + cloud)
    x, y, z = load_xyz(query_xyz, query, active)
    keys = rank_key(_distances(xyz, start + place, real, x, y, z), place[None, :])
    _write_ranked(found, k, query, active, tl.where(real[None, :], keys, USED), start)


@triton.jit
def _scan_ball(
    found, k, starts, counts, query_starts, query_counts, xyz, query_xyz, limit, ROWS: tl.constexpr, BLOCK: tl.constexpr
):
    cloud, member = tl.program_id(1), tl.program_id(0) * ROWS + tl.arange(0, ROWS)
    query, active = tl.load(query_starts + cloud) + member, member < tl.load(query_counts + cloud)
    x, y, z = load_xyz(query_xyz, query, active)
    first = tl.load(starts + cloud)
    end = first + tl.load(counts + cloud)
    filled = tl.where(active, 0, k)
    while (first < end) & (tl.min(filled, 0) < k):
        row = first + tl.arange(0, BLOCK)
        inside = (_distances(xyz, row, row < end, x, y, z) < limit) & (row < end)[None, :]
        slot = filled[:, None] + tl.cumsum(inside.to(tl.int32), 1) - 1
        tl.store(found + query[:, None].to(tl.int64) * k + slot, row[None, :], inside & (slot < k))
        filled += tl.sum(inside.to(tl.int32), 1)
        first += BLOCK


@triton.jit
def _home_run(boxes, runs, x, y, z, BLOCK: tl.constexpr):
    """The run whose box has its corners nearest to a point: a good place to start."""
    best = tl.full((BLOCK,), USED, tl.int64)
    for first in range(0, runs, BLOCK):
        run = first + tl.arange(0, BLOCK)
        low_x, low_y, low_z = load_xyz(boxes, 2 * run, run < runs)
        top_x, top_y, top_z = load_xyz(boxes, 2 * run + 1, run < runs)
        spread = tl.abs(low_x - x) + tl.abs(low_y - y) + tl.abs(low_z - z)
        spread += tl.abs(top_x - x) + tl.abs(top_y - y) + tl.abs(top_z - z)
        best = tl.where(run < runs, tl.minimum(best, rank_key(spread, run)), best)
    return tl.min(best, 0).to(tl.int32)


@triton.jit
def _outward(centre, step, size):
    """Steps 0, 1, 2, ... give centre, centre - 1, centre + 1, ..., round a ring, and so each of `size` once."""
    return (centre + size + tl.where(step % 2 == 0, step // 2, -((step + 1) // 2))) % size


@triton.jit
def _keep_least(kept, keys):
    """Let the keys that beat a query's worst kept key replace it, one a query at a time."""
    least, worst = tl.min(keys, 1), tl.max(kept, 1)
    while tl.max((least < worst).to(tl.int32), 0) > 0:
        kept = tl.where(kept == worst[:, None], tl.minimum(least, worst)[:, None], kept)
        keys = tl.where(keys == least[:, None], USED, keys)
        least, worst = tl.min(keys, 1), tl.max(kept, 1)
    return kept, worst


@triton.jit
def _walk_runs(
    found,
    k,
    starts,
    counts,
    query_starts,
    query_counts,
    places,
    xyz,
    short_boxes,
    long_boxes,
    width,
    query_places,
    query_xyz,
    query_width,
    limit,
    BALL: tl.constexpr,
    ROWS: tl.constexpr,
    RUN: tl.constexpr,
    SLOTS: tl.constexpr,
):
    """Queries that are neighbours on their own curve keep the k least keys: distances, or for a ball, places."""
    cloud = tl.program_id(1)
    if tl.program_id(0) * ROWS >= tl.load(query_counts + cloud):
        return
    leader = cloud * query_width + tl.program_id(0) * ROWS
    member = tl.load(query_places + leader + tl.arange(0, ROWS))
    x, y, z = load_xyz(query_xyz, leader + tl.arange(0, ROWS), member >= 0)
    short_boxes += cloud * (width // RUN) * 6
    long_boxes += cloud * (width // RUN // RUN) * 6
    runs = tl.cdiv(tl.load(counts + cloud), RUN)
    lead = query_xyz + 3 * leader
    home = _home_run(short_boxes, runs, tl.load(lead), tl.load(lead + 1), tl.load(lead + 2), 4 * RUN)

    slot = tl.arange(0, SLOTS)[None, :] + tl.zeros((ROWS, 1), tl.int64)
    kept = tl.where(slot < k, slot + EMPTY, -1)
    reach = tl.where(member >= 0, limit if BALL else 1e35, -1.0)
    for long_step in range(tl.cdiv(runs, RUN)):
        long_run = _outward(home // RUN, long_step, tl.cdiv(runs, RUN))
        if tl.max(reach - box_gap(long_boxes + 6 * long_run, x, y, z), 0) >= 0:
            for step in range(RUN):
                run = long_run * RUN + _outward(home % RUN, step, RUN)
                if tl.max(reach - box_gap(short_boxes + 6 * run, x, y, z), 0) >= 0:
                    point = cloud * width + run * RUN + tl.arange(0, RUN)
                    place = tl.load(places + point)
                    distance = _distances(xyz, point, place >= 0, x, y, z)
                    real = (member >= 0)[:, None] & (place >= 0)[None, :]
                    if BALL:
                        keys = tl.where(real & (distance < limit), place[None, :].to(tl.int64), USED)
                    else:
                        keys = tl.where(real, rank_key(distance, place[None, :]), USED)
                    kept, worst = _keep_least(kept, keys)
                    if not BALL:
                        reach = tl.minimum(reach, key_distance(worst))
    query = tl.load(query_starts + cloud) + member
    _write_ranked(found, k, query, member >= 0, tl.where(slot < k, kept, USED), tl.load(starts + cloud))
