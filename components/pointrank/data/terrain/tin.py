"""A triangulated irregular network (TIN): a Delaunay triangulation that grows point by point, and its heights.

Triangle t has the edges 3t, 3t + 1 and 3t + 2, anticlockwise. Edge e starts at `starts[e]`, and `twins[e]` is the same
edge in the next triangle. The last three points are far corners without a height, which enclose all others.
"""

import numpy as np

from pointrank.compiled import njit

EXTRAPOLATE_M = 8.0
"""How far a vertex's slope is followed where there are no vertices beyond it."""


class Tin:
    """A surface through some of the points `xyz`."""

    def __init__(self, xyz: np.ndarray) -> None:
        far = 20 * (max(xyz[:, :2].max(), -xyz[:, :2].min()) + 1000)
        self.xyz = np.vstack([xyz, [[-far, -far, 0], [far, -far, 0], [0, far, 0]]])
        self.starts, self.twins = np.empty((2, 6 * len(xyz) + 4), np.int32)  # -1, the outside, is spare
        self.starts[:3], self.twins[:3] = len(xyz) + np.arange(3), -1
        self.leaving = np.full(len(self.xyz), -1, np.int32)
        """An edge that starts at each point, or -1 if it is no vertex."""
        self.nearby = np.full(len(xyz), -1, np.int32)
        """A vertex near each point, from which to look for its triangle."""
        self.edges = 3

    @property
    def is_vertex(self) -> np.ndarray:
        return self.leaving[:-3] >= 0

    def add(self, rows: np.ndarray) -> None:
        stack = np.empty(len(self.xyz), np.int32)
        self.edges = _insert(self.xyz, self.starts, self.twins, self.leaving, self.nearby, rows, stack, self.edges)

    def compare(self, rows: np.ndarray) -> np.ndarray:
        """`measure` for points of its own."""
        nearby = self.nearby[rows]
        found = self.measure(self.xyz.take(rows, axis=0), nearby)
        self.nearby[rows] = nearby
        return found

    def measure(self, xyz: np.ndarray, nearby: np.ndarray) -> np.ndarray:
        """[3, n]: each point's height over the surface, the surface's slope, and the distance to a near vertex.

        The search starts at the vertices `nearby`, or -1, and leaves those near vertices in their place.
        """
        found = np.empty((3, len(xyz)), np.float32)
        _measure(self.xyz, self.starts, self.twins, self.leaving, xyz, nearby, found)
        return found


@njit(inline="always")
def _next(edge: int) -> int:
    return edge - 2 if edge % 3 == 2 else edge + 1


@njit(inline="always")
def _locate(xyz: np.ndarray, starts: np.ndarray, twins: np.ndarray, edge: int, x: float, y: float) -> int:
    """The first edge of the triangle that holds (x, y), found by walking from `edge`."""
    first = edge - edge % 3
    for _ in range(len(starts)):
        a, b, c = starts[first], starts[first + 1], starts[first + 2]
        ax, ay, bx, by = xyz[a, 0] - x, xyz[a, 1] - y, xyz[b, 0] - x, xyz[b, 1] - y
        cx, cy = xyz[c, 0] - x, xyz[c, 1] - y
        if ax * by < ay * bx:
            edge = twins[first]
        elif bx * cy < by * cx:
            edge = twins[first + 1]
        elif cx * ay < cy * ax:
            edge = twins[first + 2]
        else:
            break
        first = edge - edge % 3
    return first


@njit(_nrt=False)  # allocates nothing, and so need not count references
def _insert(
    xyz: np.ndarray,
    starts: np.ndarray,
    twins: np.ndarray,
    leaving: np.ndarray,
    nearby: np.ndarray,
    rows: np.ndarray,
    stack: np.ndarray,
    edges: int,
) -> int:
    """Split each point's triangle in three, and flip the edges that face it until all are Delaunay's."""
    first = 0
    for p in rows:
        x, y = xyz[p, 0], xyz[p, 1]
        first = _locate(xyz, starts, twins, leaving[nearby[p]] if nearby[p] >= 0 else first, x, y)
        corners = starts[first], starts[first + 1], starts[first + 2]
        outer, parts = (twins[first], twins[first + 1], twins[first + 2]), (first, edges, edges + 3)
        for n in range(3):  # in each new triangle the first edge faces p
            e = stack[n] = leaving[corners[n]] = parts[n]
            starts[e], starts[e + 1], starts[e + 2] = corners[n], corners[(n + 1) % 3], p
            twins[e], twins[e + 1], twins[e + 2] = outer[n], parts[(n + 1) % 3] + 2, parts[(n + 2) % 3] + 1
            twins[outer[n]] = e
        leaving[p], nearby[p], edges, depth = first + 2, p, edges + 6, 3
        while depth:
            depth -= 1
            e = stack[depth]
            twin = twins[e]
            if twin < 0:
                continue
            second = _next(twin)
            third = _next(second)
            a, b, d = starts[e], starts[e + 1], starts[third]
            ax, ay, bx, by = xyz[a, 0] - x, xyz[a, 1] - y, xyz[b, 0] - x, xyz[b, 1] - y
            dx, dy = xyz[d, 0] - x, xyz[d, 1] - y
            left, right = ax * dy - ay * dx, dx * by - dy * bx
            inside = (
                (ax * ax + ay * ay) * right + (bx * bx + by * by) * left - (dx * dx + dy * dy) * (ax * by - ay * bx)
            )
            if inside > 0 and left > 0 and right > 0:  # (a, b, p) and (b, a, d) become (a, d, p) and (d, b, p)
                f, ad, db, bp = twin - twin % 3, twins[second], twins[third], twins[e + 1]
                starts[e + 1], starts[f], starts[f + 1], starts[f + 2] = d, d, b, p
                twins[e], twins[f], twins[f + 1], twins[e + 1] = ad, db, bp, f + 2
                twins[ad], twins[db], twins[bp], twins[f + 2] = e, f, f + 1, e + 1
                leaving[a], leaving[d], leaving[b] = e, f, f + 1
                stack[depth], stack[depth + 1] = e, f
                depth += 2
    return edges


@njit(inline="always")
def _tangent(
    xyz: np.ndarray, starts: np.ndarray, twins: np.ndarray, leaving: np.ndarray, vertex: int, x: float, y: float
) -> tuple[int, float, float]:
    """The vertex nearest to (x, y), found by descent from `vertex`, and the surface's gradient there."""
    while True:
        nearest, least = vertex, (xyz[vertex, 0] - x) ** 2 + (xyz[vertex, 1] - y) ** 2
        xx = yy = xy = xz = yz = 0.0
        edge = leaving[vertex]
        while True:
            other = starts[_next(edge)]
            if other < len(xyz) - 3:
                u, v = xyz[other, 0] - xyz[vertex, 0], xyz[other, 1] - xyz[vertex, 1]
                weight, w = 1 / (u * u + v * v + 4), xyz[other, 2] - xyz[vertex, 2]
                xx, xy, yy = xx + weight * u * u, xy + weight * u * v, yy + weight * v * v
                xz, yz = xz + weight * u * w, yz + weight * v * w
                distance = (xyz[other, 0] - x) ** 2 + (xyz[other, 1] - y) ** 2
                if distance < least:
                    nearest, least = other, distance
            edge = _next(twins[edge])
            if edge == leaving[vertex]:
                break
        if nearest == vertex:
            xx, yy = xx + 0.05, yy + 0.05  # level in a direction without neighbours
            return vertex, (xz * yy - yz * xy) / (xx * yy - xy * xy), (yz * xx - xz * xy) / (xx * yy - xy * xy)
        vertex = nearest


@njit(_nrt=False)
def _measure(
    xyz: np.ndarray,
    starts: np.ndarray,
    twins: np.ndarray,
    leaving: np.ndarray,
    points: np.ndarray,
    nearby: np.ndarray,
    found: np.ndarray,
) -> None:
    first, real = 0, len(xyz) - 3
    for i in range(len(points)):
        x, y = points[i, 0], points[i, 1]
        first = _locate(xyz, starts, twins, leaving[nearby[i]] if nearby[i] >= 0 else first, x, y)
        a, b, c = starts[first], starts[first + 1], starts[first + 2]
        vertex, least = a, np.inf
        for corner in (a, b, c):
            distance = (xyz[corner, 0] - x) ** 2 + (xyz[corner, 1] - y) ** 2
            if distance < least:
                vertex, least = corner, distance
        ux, uy, uz = xyz[b, 0] - xyz[a, 0], xyz[b, 1] - xyz[a, 1], xyz[b, 2] - xyz[a, 2]
        vx, vy, vz = xyz[c, 0] - xyz[a, 0], xyz[c, 1] - xyz[a, 1], xyz[c, 2] - xyz[a, 2]
        scale = 1 / (ux * vy - uy * vx)
        east, north = (uz * vy - vz * uy) * scale, (vz * ux - uz * vx) * scale
        z, slope = xyz[a, 2] + east * (x - xyz[a, 0]) + north * (y - xyz[a, 1]), np.sqrt(east * east + north * north)
        diameter = (ux * ux + uy * uy) * (vx * vx + vy * vy) * ((ux - vx) ** 2 + (uy - vy) ** 2) * scale * scale
        if diameter > 16.0**2 and diameter > 64 * least:  # squared: a sliver at the rim, or beside a gap
            vertex, east, north = _tangent(xyz, starts, twins, leaving, vertex, x, y)
            u, v = x - xyz[vertex, 0], y - xyz[vertex, 1]
            least = u * u + v * v
            tangent = xyz[vertex, 2] + (east * u + north * v) * min(1.0, EXTRAPOLATE_M / np.sqrt(least + 1e-9))
            trust = np.sqrt(64 * least / diameter) if max(a, b, c) < real else 0.0
            z, slope = tangent + trust * (z - tangent), np.sqrt(east * east + north * north)
        found[0, i], found[1, i], found[2, i], nearby[i] = points[i, 2] - z, slope, np.sqrt(least), vertex
