"""Builds real GPU binaries without a GPU: `python -m tests.ops.compile_kernels 90 [--all] [operations | model ...]`.

The work runs on the meta device in bfloat16, and launches are compiled as Triton specialises them. Without `--all`,
each form of a kernel is compiled only for its largest tile. Prints each binary's kernel, size and shared memory.
"""

import math
import sys
from types import SimpleNamespace

import torch
import triton
from torch.utils._pytree import tree_leaves
from triton.backends.compiler import GPUTarget

from benchmarks.launches import MetaAutocast
from pointrank import ops
from pointrank.batch import Batch
from pointrank.models import ModelSpec, build_model
from pointrank.models.runtime import forward
from pointrank.ops.gpu import launch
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
    outputs = [
        ops.gather_max(x, index),
        ops.kernel_point_sum(x, index, clouds, clouds, meta(15, 3), 0.1),
        ops.pospool(x, index, clouds, clouds, meta(4, 64), 0.1),
    ]
    torch.autograd.backward(outputs, outputs)


def run_model(name):
    shape = (12, 65_536) if name == "randlanet" else (16, 2048)
    counts, labels = meta(shape[0], dtype=torch.int32), meta(*shape, dtype=torch.int64)
    network = build_model(name, ModelSpec(features=3, classes=50, points=shape[1])).to("meta")
    forward(network, Batch(meta(*shape, 3), meta(*shape, 3), counts, labels, counts.long()).packed()).sum().backward()


def largest(launches):
    """A form is a kernel with the same arguments left out and the same switches."""
    forms = {}
    for kernel, arguments, constants in sorted(launches, key=lambda each: math.prod(map(size, each[2].values()))):
        switches = [value for value in constants.values() if isinstance(value, bool)]
        forms[kernel, *(value is None for value in tree_leaves(arguments)), *switches] = kernel, arguments, constants
    return forms.values()


def size(constant):
    return constant + 1 if isinstance(constant, int) else 1


def main(capability, *names):
    target = GPUTarget("cuda", int(capability), 32)
    triton.runtime.driver.set_active(
        SimpleNamespace(get_current_target=lambda: target, get_current_device=lambda: 0, get_current_stream=lambda _: 0)
    )
    launch.traced = []
    with torch.autocast("cpu", torch.bfloat16), MetaAutocast():
        for name in set(names) - {"--all"}:
            run_operations() if name == "operations" else run_model(name)
    chosen = launch.traced if "--all" in names else largest(launch.traced)
    built = [kernel.warmup(*arguments, grid=(1,), **constants) for kernel, arguments, constants in chosen]
    for binary in set(tree_leaves(built)):  # a tuned kernel gives one for each choice
        print(binary.name, len(binary.asm["cubin"]), binary.metadata.shared)


if __name__ == "__main__":
    main(*sys.argv[1:])
