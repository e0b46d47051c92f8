"""Jobs on this machine: a new process for each, one on every GPU, or one at a time without a GPU."""

import atexit
import gc
import multiprocessing
import multiprocessing.connection
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from types import ModuleType
from typing import Any

import psutil

from pointrank.workflows.executors.interface import Event, Executor, Failed, Job, Link, Released, Reported, attempt
from pointrank.workflows.executors.preload import VARIABLE, preload

GRACE_S = 7.0  # for an interrupted job to mark its run as killed
POLL_S = 0.5  # a signal that a thread raised is handled only between waits
FORK = sys.platform == "linux"  # elsewhere, system libraries do not survive a fork


def find_devices(option: str) -> list[str]:
    """The devices that `--device` gives to jobs: every usable GPU unless it names one, or else the CPU."""
    if option == "cpu":
        return ["cpu"]
    from pointrank.models.runtime import pick_device, usable_gpus

    devices = [f"cuda:{index}" for index in usable_gpus() if option in ("auto", "cuda", f"cuda:{index}")]
    if not devices and option != "auto":
        pick_device(option)  # raises, and says why
    return devices or ["cpu"]


@dataclass(eq=False)
class _Worker:
    process: BaseProcess
    pipe: Connection
    key: Hashable = None
    device: str | None = None
    """The device that it holds."""


class LocalExecutor(Executor):
    """The next job's process is made while this one runs, and imports `preload`.

    On Linux it is forked from a server that has done those imports and nothing else.
    """

    def __init__(self, devices: Callable[[], Sequence[str]], preload: Sequence[str] = ()) -> None:
        self._preload = preload
        self._context: Any = multiprocessing.get_context("forkserver" if FORK else "spawn")
        start_server(preload)
        self._free = deque(devices())  # which may import torch, while the server does too
        self.slots, self.gpu = len(self._free), "cpu" not in self._free
        self._queue: deque[tuple[Hashable, Job, tuple[Any, ...]]] = deque()
        self._workers: list[_Worker] = []
        self._spare: _Worker | None = None
        self._stopped: set[Hashable] = set()

    @property
    def idle(self) -> int:
        return max(len(self._free) - len(self._queue), 0)

    def submit(self, key: Hashable, job: Job, *arguments: Any) -> None:
        self._queue.append((key, job, arguments))

    def stop(self, key: Hashable) -> None:
        self._stopped.add(key)

    def events(self) -> Iterator[Event]:
        while self._queue or self._workers:
            while self._queue and self._free:
                self._start(*self._queue.popleft())
            self._spare = self._spare or self._new_worker()
            multiprocessing.connection.wait([worker.pipe for worker in self._workers], POLL_S)
            for worker in list(self._workers):
                if worker.pipe.poll() or not worker.process.is_alive():
                    yield from self._hear(worker)

    def close(self) -> None:
        self._queue.clear()
        if self._spare:
            self._spare.process.kill()
            self._workers.append(self._spare)
            self._spare = None
        for worker in self._workers:
            worker.process.terminate()
        deadline = time.monotonic() + GRACE_S
        while self._workers:
            with suppress(KeyboardInterrupt):  # on Ctrl-C, `mlflow run` follows up with a SIGTERM
                self._retire(self._workers[0], deadline - time.monotonic())

    def _new_worker(self) -> _Worker:
        ours, theirs = self._context.Pipe()
        process = self._context.Process(target=_work, args=(theirs, self._preload))
        with _this_code_without_main():
            process.start()
        theirs.close()
        return _Worker(process, ours)

    def _start(self, key: Hashable, job: Job, arguments: tuple[Any, ...]) -> None:
        worker = self._spare if self._spare and self._spare.process.is_alive() else self._new_worker()
        self._spare, worker.key, worker.device = None, key, self._free.popleft()
        self._workers.append(worker)
        with suppress(OSError):  # it died, which `events` finds
            worker.pipe.send((dict(os.environ), os.getcwd(), sys.path))
            worker.pipe.send((worker.device, self.remote, key, job, arguments))

    def _hear(self, worker: _Worker) -> Iterator[Event]:
        event = None
        with suppress(EOFError, OSError):
            event = worker.pipe.recv() if worker.pipe.poll() else None
        if isinstance(event, Reported):
            yield event
            with suppress(OSError):  # it died meanwhile, which the next round finds
                worker.pipe.send(worker.key not in self._stopped)
        elif isinstance(event, Released):
            if self.gpu:  # on a CPU, the rest of the job would slow the next one's timed epochs
                self._take_device(worker)
                yield event
        else:
            self._retire(worker, GRACE_S)
            yield event or Failed(worker.key, _exit_reason(worker.process.exitcode or 0))

    def _retire(self, worker: _Worker, wait_s: float) -> None:
        """Wait for the process to go, since it holds its device's memory until then."""
        worker.process.join(max(wait_s, 0))
        worker.process.kill()
        worker.process.join()
        worker.pipe.close()
        self._workers.remove(worker)
        self._take_device(worker)
        self._stopped.discard(worker.key)

    def _take_device(self, worker: _Worker) -> None:
        if worker.device:
            self._free.append(worker.device)
            worker.device = None


def start_server(preload: Sequence[str]) -> None:
    """Start this process's fork server if it has none. It imports while the coordinator plans, and ends with it."""
    if not FORK:
        return
    from multiprocessing import forkserver, resource_tracker

    forkserver.set_forkserver_preload([__name__])
    resource_tracker.ensure_running()
    others = set(psutil.Process().children())
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})  # inherited, so Ctrl-C cannot break its imports
    try:
        with _this_code_without_main(**{VARIABLE: " ".join(preload)}):
            forkserver.ensure_running()
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    for server in set(psutil.Process().children()) - others:
        atexit.register(_end_server, server)


def _end_server(server: psutil.Process) -> None:
    with suppress(psutil.Error):
        server.kill()
        server.wait(GRACE_S)


@contextmanager
def _this_code_without_main(**variables: str) -> Iterator[None]:
    """Let a new interpreter import the same pointrank as this one, and keep it from running the user's script again."""
    main, before = sys.modules["__main__"], dict(os.environ)
    sys.modules["__main__"] = ModuleType("__main__")
    variables |= {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)), "PYTHONSAFEPATH": "1"}
    os.environ.update(variables)
    try:
        yield
    finally:
        sys.modules["__main__"] = main
        for name in variables:
            del os.environ[name]
        os.environ.update({name: before[name] for name in variables if name in before})


def _exit_reason(code: int) -> str:
    if code >= 0:
        return f"Its process ended with exit code {code}."
    hint = " The system does that when memory runs out." if code == -9 else ""
    return f"Its process was killed by signal {-code}.{hint}"


def _work(pipe: Connection, modules: Sequence[str]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the coordinator decides what Ctrl-C means
    signal.signal(signal.SIGTERM, _interrupt_once)
    threading.Thread(target=_end_with_coordinator, daemon=True).start()

    def ask(value: Any) -> bool:
        try:
            pipe.send(Reported(key, value))
            return pipe.recv()
        except (EOFError, OSError):
            raise KeyboardInterrupt from None

    def release() -> None:
        if (torch := sys.modules.get("torch")) and torch.cuda.is_initialized():
            gc.collect()
            torch.cuda.empty_cache()
        pipe.send(Released(key))

    try:
        preload(modules)
        environment, folder, sys.path[:] = pipe.recv()
        os.environ.clear()
        os.environ.update(environment)
        os.chdir(folder)
        device, remote, key, job, arguments = pipe.recv()
        pipe.send(attempt(key, job, Link(device, remote, ask, release), arguments))
    except (KeyboardInterrupt, EOFError, ConnectionError):
        sys.exit(128 + signal.SIGTERM)


def _interrupt_once(number: int, frame: object) -> None:
    signal.signal(signal.SIGTERM, lambda *_: None)
    raise KeyboardInterrupt


def _end_with_coordinator() -> None:
    if coordinator := multiprocessing.parent_process():
        coordinator.join()
        signal.raise_signal(signal.SIGTERM)
        time.sleep(GRACE_S)
        os._exit(1)
