"""From a run's journal to the MLflow store."""

import json
import shutil
import threading
import time
from collections.abc import Sequence
from pathlib import Path

from filelock import Timeout
from mlflow.entities import Dataset, DatasetInput, InputTag, Metric, Param, RunTag

from pointrank.console import say
from pointrank.tracking import schema, store
from pointrank.tracking.journal import Entry, Journal

SEND_EVERY_S = 2.0
HEARTBEAT_EVERY_S = 30.0
LOCK_WAIT_S = 10.0  # a worker whose coordinator was killed needs a moment to end
ENTRIES_PER_BATCH = 200
ENDED = ("FINISHED", "FAILED", "KILLED")


def send(journal: Journal) -> None:
    """Send what the store lacks, in order. The caller holds the journal's lock."""
    if not journal.has_unsent():
        return
    batch: list[Entry] = []
    position = 0
    for entry, position in journal.unsent():
        batch.append(entry)
        if "status" in entry or len(batch) == ENTRIES_PER_BATCH:
            _send_batch(journal, batch)
            journal.mark_sent(position)
            batch = []
    if batch:
        _send_batch(journal, batch)
        journal.mark_sent(position)


def _send_batch(journal: Journal, batch: Sequence[Entry]) -> None:
    client, run_id = store.client(), journal.run_id
    metrics = [
        Metric(key, value, entry["time"], entry["step"])
        for entry in batch
        for key, value in entry.get("metrics", {}).items()
    ]
    tags = {key: value for entry in batch for key, value in entry.get("tags", {}).items()}
    params = {}
    if offered := [item for entry in batch for item in entry.get("params", {}).items()]:
        params = client.get_run(run_id).data.params
        for key, value in offered:  # MLflow refuses the whole batch if a parameter changes
            if params.setdefault(key, value) != value:
                tags[schema.CHANGED + key] = value
    client.log_batch(
        run_id,
        metrics,
        [Param(key, params[key]) for key in dict(offered)],
        [RunTag(*tag) for tag in tags.items()],
        synchronous=True,
    )
    for entry in batch:
        if data := entry.get("dataset"):
            dataset = Dataset(data["name"], data["digest"], "local", json.dumps({"uri": data["source"]}))
            client.log_inputs(run_id, [DatasetInput(dataset, [InputTag("mlflow.data.context", data["context"])])])
        if "upload" in entry and (journal.artifacts / entry["upload"]).exists():
            client.log_artifact(run_id, str(journal.artifacts / entry["upload"]))
        if "status" in entry:
            _send_status(journal, entry)


def _send_status(journal: Journal, entry: Entry) -> None:
    client, run_id, status = store.client(), journal.run_id, entry["status"]
    if status not in ENDED:
        for tag in {schema.COMPLETE, schema.ERROR} & client.get_run(run_id).data.tags.keys():
            client.delete_tag(run_id, tag)
        client.update_run(run_id, status)
        return
    client.log_artifacts(run_id, str(journal.artifacts))
    client.set_terminated(run_id, status, entry["time"])
    if status == "FINISHED":
        client.set_tag(run_id, schema.COMPLETE, "true", synchronous=True)


def tidy(journal: Journal) -> Path:
    """Drop what a finished and delivered run no longer needs here. Returns where its artifacts can be read."""
    shutil.rmtree(journal.folder / "state", ignore_errors=True)
    if stored := store.local_artifacts(store.client().get_run(journal.run_id)):
        shutil.rmtree(journal.artifacts, ignore_errors=True)
    return stored or journal.artifacts


def settle(run_id: str, wait_s: float = LOCK_WAIT_S) -> bool:
    """Send what a run's process left behind, and end the run as KILLED if that process did not end it.

    Returns False, and does nothing, if the run has no folder on this machine or its process outlives `wait_s`.
    """
    journal = Journal(run_id)
    if not journal.exists():
        return False
    try:
        journal.lock.acquire(timeout=wait_s)
    except Timeout:
        return False
    try:
        last = last_status(journal.open())
        if last not in ENDED:
            journal.append(status="KILLED", tags={schema.ERROR: "Its process died."})
        send(journal)
        if last == "FINISHED":
            tidy(journal)
    finally:
        journal.lock.release()
    return True


def last_status(entries: Sequence[Entry]) -> str | None:
    return next((entry["status"] for entry in reversed(entries) if "status" in entry), None)


class Uploader:
    """A thread that keeps sending one run's journal, and what its children's processes could not send."""

    def __init__(self, journal: Journal) -> None:
        self.children: list[Journal] = []
        self.problem: Exception | None = None
        self._journal = journal
        self._beat = time.monotonic()
        self._rounds = 0
        self._wake, self._stop = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._work, name="pointrank-courier", daemon=True)
        self._thread.start()

    def unsent(self) -> list[Journal]:
        return [journal for journal in (*self.children, self._journal) if journal.has_unsent()]

    def flush(self, wait_s: float) -> bool:
        """Wait until all has been sent, but through an outage for only `wait_s` seconds. Returns whether it was."""
        deadline, first = time.monotonic() + wait_s, self._rounds
        self._wake.set()
        while self.unsent():
            problem, tried = self.problem, self._rounds > first
            if problem and tried and (time.monotonic() > deadline or not store.is_outage(problem)):
                return False
            if not problem:
                self._wake.set()
            time.sleep(0.02)
        return True

    def stop(self) -> None:
        self._stop.set()
        self._wake.set()

    def _work(self) -> None:
        while not self._stop.is_set():
            try:
                self._send_once()
            except Exception as error:  # whatever it is, the journal keeps the entries
                if not self.problem:
                    say(f"Results cannot be sent to MLflow and stay on disk for now: {store.describe(error)}")
                self.problem = error
            else:
                if self.problem:
                    say("MLflow answers again, and has been sent what it missed.")
                self.problem = None
            self._rounds += 1
            self._wake.wait(SEND_EVERY_S)
            self._wake.clear()

    def _send_once(self) -> None:
        for child in list(self.children):
            if child.has_unsent():
                settle(child.run_id, wait_s=0)
        send(self._journal)
        if time.monotonic() - self._beat > HEARTBEAT_EVERY_S:
            store.client().set_tag(self._journal.run_id, schema.HEARTBEAT, round(time.time()), synchronous=True)
            self._beat = time.monotonic()
