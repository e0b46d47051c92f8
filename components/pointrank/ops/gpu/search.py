"""Neighbour search: a scan of the whole of a small cloud, and of the runs within reach in a large one."""

# Triton reads the annotations of a kernel as types to compile for, so its run-time arguments have none.
# mypy: allow-untyped-defs

import torch
import triton
import triton.language as tl
from torch import Tensor

from pointrank.ops.clouds import Clouds
from pointrank.ops.gpu.curve import RUN, box_gap, build_curve, curve_key, key_distance, rank_key
from pointrank.ops.gpu.launch import launch
from pointrank.ops.gpu.tiles import load_xyz

SMALL = 4096
"""The widest cloud that is scanned whole for up to four neighbours. A ball stops early, and scans four times that."""
ROWS = 16
"""Queries that are searched for together."""
FAR = tl.constexpr(3e38)
"""The gap to a box that is not to be visited."""
EMPTY = tl.constexpr(0x7F000000 << 32)
"""Keys from here on stand for no point. Read as a distance, it is larger than any other."""
USED = tl.constexpr(0x7FFFFFFF << 32)


def search(source: Clouds, queries: Clouds, k: int, radius: float | None) -> Tensor:
    found = torch.full((len(queries.xyz), k), -1, dtype=torch.int32, device=queries.xyz.device)
    batch, block = len(source.count), max(triton.next_power_of_2(source.width), 256)
    shared = found, k, batch, source.start, source.count, queries.start, queries.count
    grid, limit = (len(found) // ROWS + batch,), float(radius or 0) ** 2
    if radius is None and source.width * max(k, 4) <= 4 * SMALL:
        rows = max(2048 // block, 1)
        launch(_scan_nearest, (len(found) // rows + batch,), *shared, source.xyz, queries.xyz, ROWS=rows, BLOCK=block)
    elif radius is not None and source.width <= 4 * SMALL:
        launch(_scan_ball, grid, *shared, source.xyz, queries.xyz, limit, ROWS=ROWS, BLOCK=128)
    else:
        groups = queries.derived(build_curve)
        launch(
            _walk_runs,
            grid,
            *(*shared, *source.derived(build_curve), *source.derived(_boxes), groups.rows, groups.xyz, limit),
            BALL=radius is not None,
            ROWS=ROWS,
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
def _own_queries(batch, starts, counts, ROWS: tl.constexpr):
    """This program's cloud, its first query, and how many are left of the cloud from there on; maybe none.

    Cloud b's programs begin at `starts[b] // ROWS + b`, which leaves each cloud enough of them.
    """
    program = tl.program_id(0)
    low = program * 0
    high = low + batch
    while high - low > 1:
        middle = (low + high) // 2
        before = tl.load(starts + middle) // ROWS + middle <= program
        low, high = tl.where(before, middle, low), tl.where(before, high, middle)
    start = tl.load(starts + low)
    place = (program - start // ROWS - low) * ROWS
    return low, start + place, tl.load(counts + low) - place


@triton.jit
def _write_ranked(found, k, query, active, keys):
    for rank in range(k):
        least = tl.min(keys, 1)
        tl.store(found + query.to(tl.int64) * k + rank, least.to(tl.int32), active & (least < EMPTY))
        keys = tl.where(keys == least[:, None], USED, keys)


@triton.jit(do_not_specialize=["k", "batch"])
def _scan_nearest(
    found, k, batch, starts, counts, query_starts, query_counts, xyz, query_xyz, ROWS: tl.constexpr, BLOCK: tl.constexpr
):
    cloud, leader, left = _own_queries(batch, query_starts, query_counts, ROWS)
    if left <= 0:
        return
    query, active = leader + tl.arange(0, ROWS), tl.arange(0, ROWS) < left
    row, real = tl.load(starts + cloud) + tl.arange(0, BLOCK), tl.arange(0, BLOCK) < tl.load(counts + cloud)
    x, y, z = load_xyz(query_xyz, query, active)
    keys = rank_key(_distances(xyz, row, real, x, y, z), row[None, :])
    _write_ranked(found, k, query, active, tl.where(real[None, :], keys, USED))


@triton.jit(do_not_specialize=["batch"])
def _scan_ball(
    found, k, batch, starts, counts, query_starts, query_counts, xyz, query_xyz, limit,
    ROWS: tl.constexpr, BLOCK: tl.constexpr,
):  # fmt: skip
    cloud, leader, left = _own_queries(batch, query_starts, query_counts, ROWS)
    query, active = leader + tl.arange(0, ROWS), tl.arange(0, ROWS) < left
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
def _bisect(keys, low, high, key, RUN: tl.constexpr):
    """About where `key` would stand among `keys[low:high]`."""
    while high - low > RUN:
        middle = (low + high) // 2
        before = tl.load(keys + middle) <= key
        low, high = tl.where(before, middle, low), tl.where(before, high, middle)
    return low


@triton.jit
def _gaps(boxes, run, real, x, y, z):
    """Squared, queries x boxes."""
    return tl.where(real[None, :], box_gap(boxes + 6 * run[None, :], x[:, None], y[:, None], z[:, None]), FAR)


@triton.jit
def _nearest_box(gaps, reach, RUN: tl.constexpr):
    """The first of the nearest boxes that some query reaches, or RUN; and the gaps without it."""
    gap, box = tl.min(tl.where(gaps <= reach[:, None], gaps, FAR), 0), tl.arange(0, RUN)
    nearest = tl.min(tl.where((gap == tl.min(gap, 0)) & (gap < FAR), box, RUN), 0)
    return nearest, tl.where(box[None, :] == nearest, FAR, gaps)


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


@triton.jit(do_not_specialize=["batch"])
def _walk_runs(
    found, k, batch, starts, counts, query_starts, query_counts,
    curve_keys, rows, xyz, lowest, highest, short_boxes, long_boxes, query_rows, query_xyz, limit,
    BALL: tl.constexpr, ROWS: tl.constexpr, RUN: tl.constexpr, SLOTS: tl.constexpr,
):  # fmt: skip
    """Queries that are neighbours on their own curve keep the k least keys: distances, or for a ball, rows.

    Long runs are taken RUN at a time, outward from the queries' own. Among those, and within each, nearest go first.
    """
    cloud, leader, left = _own_queries(batch, query_starts, query_counts, ROWS)
    start = tl.load(starts + cloud)
    end = start + tl.load(counts + cloud)
    if (left <= 0) | (end == start):
        return
    member, active = leader + tl.arange(0, ROWS), tl.arange(0, ROWS) < left
    x, y, z = load_xyz(query_xyz, member, active)
    lead = query_xyz + 3 * leader
    lead_key = curve_key(cloud, tl.load(lead), tl.load(lead + 1), tl.load(lead + 2), lowest, highest)
    first_long = start // (RUN * RUN)
    longs = (end - 1) // (RUN * RUN) + 1 - first_long
    home = _bisect(curve_keys, start, end, lead_key, RUN) // (RUN * RUN) - first_long

    step, slot = tl.arange(0, RUN), tl.arange(0, SLOTS)[None, :] + tl.zeros((ROWS, 1), tl.int64)
    kept = tl.where(slot < k, slot + EMPTY, -1)
    reach = tl.where(active, limit if BALL else 1e35, -1.0)
    for block in range(0, longs, RUN):
        long_runs = first_long + _outward(home, tl.minimum(block + step, longs - 1), longs)
        long_step, long_gaps = _nearest_box(_gaps(long_boxes, long_runs, block + step < longs, x, y, z), reach, RUN)
        while long_step < RUN:
            first_run = (first_long + _outward(home, block + long_step, longs)) * RUN
            runs = first_run + step
            own = (runs >= start // RUN) & (runs * RUN < end)
            short_step, gaps = _nearest_box(_gaps(short_boxes, runs, own, x, y, z), reach, RUN)
            while short_step < RUN:
                point = (first_run + short_step) * RUN + step
                inside = (point >= start) & (point < end)
                row, distance = tl.load(rows + point, inside, other=0), _distances(xyz, point, inside, x, y, z)
                real = active[:, None] & inside[None, :]
                if BALL:
                    keys = tl.where(real & (distance < limit), row[None, :], USED)
                else:
                    keys = tl.where(real, rank_key(distance, row[None, :]), USED)
                kept, worst = _keep_least(kept, keys)
                if not BALL:
                    reach = tl.minimum(reach, key_distance(worst))
                short_step, gaps = _nearest_box(gaps, reach, RUN)
            long_step, long_gaps = _nearest_box(long_gaps, reach, RUN)
    _write_ranked(found, k, tl.load(query_rows + member, active, other=0), active, tl.where(slot < k, kept, USED))
