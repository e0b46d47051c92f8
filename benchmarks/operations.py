"""Time farthest points, ball query and nearest neighbours, beside the peers' kernels where their program is given.

    python -m benchmarks.operations [--peers-folder DIR [--peers-program peers.py --peers-python PYTHON]]

The batches are the real ones in the peers' folder, and otherwise synthetic. Our times include building the index.
On a CPU, fpsample and pykdtree are timed too where they are installed.
"""

import importlib
import importlib.util
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from benchmarks.peers import Row, describe, markdown, median_ms, peer_parser, run_peers, write_json
from benchmarks.step_workloads import synthetic_workload
from pointrank import ops
from pointrank.models.runtime import pick_device

Call = Callable[[], object]

FPS, BALL, KNN_SHAPES, KNN_AERIAL, FPS_AERIAL = (
    "fps shapes 512",
    "ball shapes r=0.2 k=64",
    "knn shapes k=16",
    "knn aerial k=16",
    "fps aerial 16384",
)
"""Named as the peers' program names them."""
COLUMNS = {
    "operation": ("Operation", "{}"),
    "ms": ("Ours, ms", "{:,.2f}"),
    "peer": ("Peer", "{}"),
    "peer_ms": ("Peer's, ms", "{:,.2f}"),
    "ratio": ("Ratio", "{:.1f}x"),
}


def batches(folder: Path | None) -> tuple[Tensor, Tensor]:
    """The xyz of 16 x 2,048 points of shapes, and of 12 x 65,536 of LiDAR."""
    if folder is None:
        shapes, aerial = (synthetic_workload(model, torch.device("cuda")) for model in ("pointnet", "randlanet"))
        return shapes.batch.xyz, aerial.batch.xyz
    with np.load(folder / "workloads.npz") as arrays:
        return torch.from_numpy(arrays["shapes"][..., :3].copy()), torch.from_numpy(arrays["aerial"])


def our_calls(shapes: Tensor, aerial: Tensor) -> dict[str, Call]:
    """Each call starts from the coordinates, packed as in a batch, so it reuses no index."""

    def clouds(xyz: Tensor) -> ops.Clouds:
        return ops.Clouds.from_packed(
            xyz.flatten(0, 1), xyz.new_full((len(xyz),), xyz.shape[1], dtype=torch.int32), xyz.shape[1]
        )

    def knn(xyz: Tensor) -> Tensor:
        return ops.knn(points := clouds(xyz), points, 16)

    calls: dict[str, Call] = {
        FPS: lambda: ops.farthest_points(clouds(shapes), 512),
        BALL: lambda: ops.ball_query(clouds(shapes), clouds(shapes[:, :512]), 0.2, 64),
        KNN_SHAPES: partial(knn, shapes),
        KNN_AERIAL: partial(knn, aerial),
    }
    return calls | ({FPS_AERIAL: lambda: ops.farthest_points(clouds(aerial), 16384)} if aerial.is_cuda else {})


def library_calls(shapes: np.ndarray, aerial: np.ndarray) -> Iterator[tuple[str, str, Call]]:
    """The operation, the library and the call. Of fpsample's methods, these are the exact ones."""
    if importlib.util.find_spec("fpsample"):
        fpsample = importlib.import_module("fpsample")
        methods = [fpsample.fps_sampling, fpsample.bucket_fps_kdtree_sampling]
        for method in methods + [partial(fpsample.bucket_fps_kdline_sampling, h=height) for height in (3, 5, 7)]:
            yield FPS, "fpsample", partial(_each, shapes, method, 512)
    if importlib.util.find_spec("pykdtree"):
        tree = importlib.import_module("pykdtree.kdtree").KDTree
        for name, batch in (KNN_SHAPES, shapes), (KNN_AERIAL, aerial):
            yield name, "pykdtree", partial(_each, batch, lambda xyz: tree(xyz).query(xyz, 16))


def _each(batch: np.ndarray, function: Callable[..., object], *arguments: int) -> list[object]:
    return [function(xyz, *arguments) for xyz in batch]


def compare(ours: dict[str, float], theirs: list[tuple[str, str, float]]) -> Iterator[Row]:
    """A row for each operation and peer, at the peer's best time."""
    for operation, ms in ours.items():
        best = {peer: time for name, peer, time in sorted(theirs, key=lambda timing: -timing[2]) if name == operation}
        others = [{"peer": peer, "peer_ms": time, "ratio": time / ms} for peer, time in sorted(best.items())]
        yield from ({"operation": operation, "ms": ms} | other for other in others or [{}])


def main(arguments: list[str] | None = None) -> None:
    parser = peer_parser(__doc__)
    options = parser.parse_args(arguments)
    if options.peers_program and not options.peers_folder:
        parser.error("--peers-program needs --peers-folder")

    device, (shapes, aerial) = pick_device(), batches(options.peers_folder)
    ours = {name: median_ms(call, device) for name, call in our_calls(shapes.to(device), aerial.to(device)).items()}
    calls = library_calls(shapes.numpy(), aerial.numpy()) if device.type == "cpu" else ()
    theirs = [(name, library, median_ms(call, device)) for name, library, call in calls]
    for result in run_peers("ops", options) if options.peers_program else ():
        theirs += [(key.partition(": ")[0], key.partition(": ")[2], ms) for key, ms in result.items() if ": " in key]

    rows, batch = list(compare(ours, theirs)), "real" if options.peers_folder else "synthetic"
    print(f"{describe(device)}; {batch} batches\n\n{markdown(rows, COLUMNS)}")
    write_json({"hardware": describe(device), "batch": batch, "rows": rows}, options.json)


if __name__ == "__main__":
    main()
