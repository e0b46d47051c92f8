"""Where and at what precision a network runs."""

import ctypes
import platform
from contextlib import AbstractContextManager, nullcontext

import torch
from torch import Tensor, nn

from pointrank.batch import Batch
from pointrank.errors import InputError

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4  # from glibc's malloc.h


def pick_device(option: str = "auto") -> torch.device:
    """The device for `auto`, `cpu`, `cuda` or `cuda:<index>`. Also tunes this process for it."""
    if option == "cpu" or (option == "auto" and not torch.cuda.is_available()):
        _keep_freed_memory()
        return torch.device("cpu")
    if not torch.cuda.is_available():
        raise InputError(f"--device {option}: torch {torch.__version__} finds no GPU here. Use --device cpu.")
    index, count = int(option.partition(":")[2] or 0), torch.cuda.device_count()
    if index >= count:
        raise InputError(f"--device {option}: there is no such GPU. Choose an index from 0 to {count - 1}.")
    torch.cuda.set_device(index)  # Triton launches on the current device
    return torch.device("cuda", index)


def precision(device: torch.device) -> AbstractContextManager:
    """bfloat16 matrix products on a GPU that has them (Ampere and later), float32 elsewhere."""
    if device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False):
        return torch.autocast("cuda", torch.bfloat16, cache_enabled=False)  # a CUDA graph cannot use the cache
    return nullcontext()


def forward(network: nn.Module, batch: Batch) -> Tensor:
    """The network's float32 logits [B, N, C] for a batch on its device."""
    with precision(batch.xyz.device):
        return network(batch).float()


def _keep_freed_memory() -> None:
    """Stop glibc from returning each large tensor to the system, which would fault it in again at every step."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_MAX, 0)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)
