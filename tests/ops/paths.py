"""Runs a test on each implementation. Without a GPU, Triton's interpreter runs the kernels on CPU tensors."""

import importlib.util

import numpy as np
import pytest
import torch

from pointrank import ops

HAS_GPU = torch.cuda.is_available()

needs_triton = pytest.mark.skipif(importlib.util.find_spec("triton") is None, reason="needs Triton")
needs_gpu = [pytest.mark.gpu, pytest.mark.skipif(not HAS_GPU, reason="needs a GPU")]
interpreted = [needs_triton, pytest.mark.skipif(HAS_GPU, reason="the kernels run on the GPU instead")]

NUMBA = pytest.param(("numba", "cpu"), id="numba")
PLAIN = pytest.param(("plain", "cpu"), id="plain")
INTERPRETED = pytest.param(("triton", "cpu"), id="interpreted", marks=interpreted)
GPU = pytest.param(("triton", "cuda"), id="gpu", marks=[*needs_gpu, needs_triton])
PLAIN_GPU = pytest.param(("plain", "cuda"), id="plain-gpu", marks=needs_gpu)


def on(*paths):
    """Run a test that takes `device` on each of these paths. The fixture comes from conftest.py."""
    return pytest.mark.parametrize("device", paths, indirect=True)


every_path = on(NUMBA, PLAIN, INTERPRETED, GPU, PLAIN_GPU)
fast_paths = on(NUMBA, INTERPRETED, GPU)
triton_paths = on(INTERPRETED, GPU)


def lattice_clouds(counts, seed=0, steps=16):
    """Clouds on a lattice, so distances are exact in float32, and ties and duplicates are common."""
    rng = np.random.default_rng(seed)
    return [(rng.integers(-steps, steps, (count, 3)) // (1, 1, 4) / steps).astype(np.float32) for count in counts]


def as_clouds(arrays, device, padding=3):
    """The padding is NaN, which spoils whatever it enters."""
    xyz = torch.full((len(arrays), max(map(len, arrays)) + padding, 3), torch.nan)
    for target, array in zip(xyz, arrays, strict=True):
        target[: len(array)] = torch.from_numpy(array)
    return ops.Clouds.from_padded(xyz.to(device), torch.tensor(list(map(len, arrays)), device=device))


def split(rows, clouds):
    """Each cloud's real rows, as an array."""
    rows = rows.detach().cpu().numpy()
    return [
        rows[start : start + count] for start, count in zip(clouds.start.tolist(), clouds.count.tolist(), strict=True)
    ]


def places(index, source, queries):
    """A search's result for each cloud, counted from the start of that cloud."""
    pairs = zip(split(index, queries), source.start.tolist(), strict=True)
    return [np.where(rows >= 0, rows - start, -1) for rows, start in pairs]


def assert_matches(function, reference, *inputs):
    """The outputs, and the gradients of every input, within 1e-4 of the reference's largest value."""
    exact = [value.detach().cpu().double().requires_grad_() for value in inputs]
    found, expected = function(*(value.requires_grad_() for value in inputs)), reference(*exact)
    direction = torch.randn_like(expected)
    ours = found, *torch.autograd.grad(found, inputs, direction.to(found))
    theirs = expected, *torch.autograd.grad(expected, exact, direction)
    for value, target in zip(ours, theirs, strict=True):
        scale = max(1, float(target.detach().abs().max())) if target.numel() else 1
        torch.testing.assert_close(value.cpu().double(), target, atol=1e-4 * scale, rtol=0)
