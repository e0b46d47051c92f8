"""A local worker's process: how it is started, what it does, and how it ends with its coordinator."""

import atexit
import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from types import ModuleType
from typing import Any

import psutil

from pointrank.workflows.executors.interface import Job, Link, Released, Reported, attempt
from pointrank.workflows.executors.preload import VARIABLE, preload

GRACE_S = 7.0  # for an interrupted job to mark its run as killed
FORK = sys.platform == "linux"  # elsewhere, system libraries do not survive a fork


def start_process(preload: Sequence[str]) -> tuple[BaseProcess, Connection]:
    """It imports `preload`, and waits for `send_job`. On Linux it is forked from a server that has done that."""
    context: Any = multiprocessing.get_context("forkserver" if FORK else "spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_work, args=(theirs, preload))
    with _this_code_without_main():
        process.start()
    theirs.close()
    return process, ours


def send_job(pipe: Connection, key: Hashable, job: Job, arguments: Sequence[Any], **link: Any) -> None:
    """`link` has the fields of its `Link` that are plain values."""
    with suppress(OSError):  # it died, which its executor finds
        pipe.send((dict(os.environ), os.getcwd(), sys.path))
        pipe.send((key, job, arguments, link))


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
        key, job, arguments, link = pipe.recv()
        pipe.send(attempt(key, job, Link(ask=ask, release=release, **link), arguments))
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
