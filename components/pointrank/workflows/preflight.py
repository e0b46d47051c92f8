"""Before any job starts on a cluster: can every node reach the store, the data and the model?"""

import socket
from collections.abc import Sequence

from pointrank import __version__, tracking
from pointrank.errors import InputError, PointrankError
from pointrank.tracking import store
from pointrank.workflows import jobs
from pointrank.workflows.executors import Executor, Link
from pointrank.workflows.loading import load

STORE_ADVICE = "Set MLFLOW_TRACKING_URI to an `mlflow server` that every node can reach."


def check_nodes(executor: Executor, parent: tracking.Run, planned: Sequence[jobs.Job]) -> None:
    """Raise InputError if a node could not run each of `planned` as a child of `parent`, which has its run.json.

    This also fills each node's cache, so that no job waits for it.
    """
    if executor.remote:
        parent.upload("run.json")
        parent.flush()
        distinct = {(job.digests, job.code.digest): job for job in planned}
        executor.check(_try_node, __version__, socket.gethostname(), parent.id, list(distinct.values()))


def _try_node(link: Link, version: str, coordinator: str, run_id: str, planned: Sequence[jobs.Job]) -> None:
    if version != __version__:
        raise InputError(f"It has pointrank {__version__}, and this machine has {version}. Install the same on both.")
    _try_store(coordinator, run_id)
    for job in planned:
        job.code.require()
    for job in {job.digests: job for job in planned}.values():
        try:
            job.require_data(load(job.options))
        except (PointrankError, OSError) as error:
            raise InputError(f"Every node needs the same data at {job.options.data}. There: {error}") from None


def _try_store(coordinator: str, run_id: str) -> None:
    address = store.redact(store.uri())
    if address.startswith("sqlite:") and socket.gethostname() != coordinator:
        raise InputError(f"The MLflow store {address} is a file, which machines cannot share safely. {STORE_ADVICE}")
    try:
        store.first_contact(lambda: store.get_run(run_id, "Run"))
    except PointrankError as error:
        raise InputError(f"{store.describe(error)}\n{STORE_ADVICE}") from None
    if tracking.read_artifact(run_id, "run.json") is None:  # or its own would go to a folder that nobody else sees
        raise InputError(f"It does not see the artifacts of the MLflow store {address}. {STORE_ADVICE}")
