"""Builds real GPU binaries without a GPU: `python -m tests.ops.compile_kernels 90 [operations | model ...]`.

The work runs on the meta device, and each launch is compiled as Triton would specialise it for those arguments.
Prints each binary's kernel, size and shared memory.
"""

import sys
from types import SimpleNamespace

import torch
import triton
from triton.backends.compiler import GPUTarget

from pointrank import ops
from pointrank.batch import Batch
from pointrank.models import ModelSpec, build_model
from pointrank.models.runtime import forward
from pointrank.ops.dense import linear_max
from pointrank.ops.edges import Edges
from pointrank.ops.gpu import launch
from pointrank.ops.rsconv import rsconv_pool
from pointrank.ops.sparse import Sites


def meta(*shape, dtype=torch.float32):
    return torch.empty(shape, dtype=dtype, device="meta")


def run_operations():
    """Both forms of each search, and the reductions in bfloat16."""
    for batch, width in (16, 2048), (12, 65_536):
        clouds = ops.Clouds.from_padded(meta(batch, width, 3), meta(batch, dtype=torch.int32))
        ops.knn(ops.farthest_points(clouds, width // 4)[0], clouds, 1)
        ops.knn(clouds, clouds, 16)
        index = ops.ball_query(clouds, clouds, 0.1, 38)
    Sites.of_points(clouds, 0.1, (len(index),))[0].ranked(swapped=True, hilbert=True)
    x = meta(len(index), 64, dtype=torch.bfloat16).requires_grad_()
    edges = Edges.from_search(clouds, clouds, index, 0.1)
    outputs = [
        ops.gather_max(x, index),
        *(linear_max(x, meta(128, 64), groups) for x, groups in [(x, clouds), (ops.gather(x, edges.rows), edges)]),
        ops.kernel_point_sum(x, index, clouds, clouds, meta(15, 3), 0.1),
        ops.pospool(x, index, clouds, clouds, meta(4, 64), 0.1),
        *rsconv_pool(ops.gather(x, index.flatten()), x, index.flatten(), meta(64), edges),
    ]
    torch.autograd.backward(outputs, outputs)


def run_model(name):
    shape = (12, 65_536) if name == "randlanet" else (16, 2048)
    counts, labels = meta(shape[0], dtype=torch.int32), meta(*shape, dtype=torch.int64)
    network = build_model(name, ModelSpec(features=3, classes=50, points=shape[1])).to("meta")
    forward(network, Batch(meta(*shape, 3), meta(*shape, 3), counts, labels, counts.long()).packed()).sum().backward()


def main(capability, *names):
    target = GPUTarget("cuda", int(capability), 32)
    triton.runtime.driver.set_active(
        SimpleNamespace(get_current_target=lambda: target, get_current_device=lambda: 0, get_current_stream=lambda _: 0)
    )
    launch.traced = []
    for name in names:
        run_operations() if name == "operations" else run_model(name)
    binaries = {kernel.warmup(*arguments, grid=(1,), **constants) for kernel, arguments, constants in launch.traced}
    for binary in binaries:
        print(binary.name, len(binary.asm["cubin"]), binary.metadata.shared)


if __name__ == "__main__":
    main(*sys.argv[1:])
