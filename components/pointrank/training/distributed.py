"""How the workers of a run find each other, and how they learn that one is gone."""

import itertools
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import timedelta

import psutil
import torch
from torch import distributed

from pointrank.errors import InputError, WorkerLostError
from pointrank.models.runtime import pick_device
from pointrank.workers import ALONE, Workers

LONGEST_WAIT = timedelta(days=1)
"""Workers wait while the first prepares the data, or fits the per-point stage. A death is not found by waiting."""
BEAT_S, SILENCE_S, GRACE_S = 0.5, 60.0, 15.0
LOST = "Another worker has stopped, or cannot be reached."

_runs = itertools.count()


@contextmanager
def joined(rank: int, count: int, device: str, rendezvous: str | None) -> Iterator[Workers]:
    """Meet the other workers: those of this machine at the file `rendezvous`, or without one where torchrun says.

    A worker that leaves without `Workers.part` keeps its connections until its process ends, so that it can name the
    cause before the others report its loss.
    """
    if count == 1:
        yield ALONE
        return
    kind = pick_device(device).type
    if kind == "cuda" and not distributed.is_nccl_available():
        raise InputError(f"Several GPUs need NCCL, which torch {torch.__version__} lacks here. Use one worker.")
    if rendezvous:
        os.environ["GLOO_SOCKET_IFNAME"] = os.environ["NCCL_SOCKET_IFNAME"] = _loopback()
        torch.set_num_threads(max(torch.get_num_threads() // count, 1))
    with _loss_explained(), ExitStack() as watching:

        def part() -> None:
            watching.close()
            if distributed.is_initialized():
                distributed.destroy_process_group()

        store = distributed.FileStore(rendezvous, count) if rendezvous else _launchers_store()
        backend = "cpu:gloo,cuda:nccl" if kind == "cuda" else "gloo"
        distributed.init_process_group(backend, store=store, rank=rank, world_size=count, timeout=LONGEST_WAIT)
        workers = Workers(rank, count, part)
        if len(set(workers.gather(kind))) > 1:
            raise InputError("Only some of the workers have a GPU. Leave the others out, or use --device cpu.")
        if not rendezvous:  # on one machine, the process that started the workers watches them
            watching.enter_context(_heartbeat())
        yield workers


def _loopback() -> str:
    """The name of the network interface that no other machine can reach."""
    interfaces = psutil.net_if_addrs().items()
    return next(name for name, addresses in interfaces if any(one.address == "127.0.0.1" for one in addresses))


def _launchers_store() -> distributed.Store:
    """It outlives a restart and a script's earlier runs, whose keys must not be taken for this run's."""
    store, _, _ = next(distributed.rendezvous("env://"))
    return distributed.PrefixStore(f"pointrank/{os.environ.get('TORCHELASTIC_RESTART_COUNT')}/{next(_runs)}", store)


@contextmanager
def _loss_explained() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        # gloo raises a plain RuntimeError, which names its own source file
        if not isinstance(error, distributed.DistError) and "gloo" not in str(error).lower():
            raise
        raise WorkerLostError(f"{LOST} {str(error).splitlines()[0]}") from None


@contextmanager
def _heartbeat() -> Iterator[None]:
    """End this process if it outlasts another worker. NCCL would go on waiting, as gloo would for a silent one."""
    group = distributed.new_group(backend="gloo", timeout=timedelta(seconds=SILENCE_S))
    leaving = threading.Event()

    def beat() -> None:
        gone = torch.zeros(1)
        with suppress(RuntimeError):
            while not gone:
                distributed.all_reduce(gone.fill_(leaving.wait(BEAT_S)), group=group)
        if not leaving.wait(GRACE_S):
            print(f"pointrank: {LOST}", file=sys.stderr, flush=True)
            os._exit(1)

    thread = threading.Thread(target=beat, name="pointrank-heartbeat", daemon=True)
    thread.start()
    try:
        yield
    finally:
        leaving.set()
        thread.join(GRACE_S)
