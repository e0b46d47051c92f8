"""Keeps an executor busy with the jobs of a benchmark or a sweep, each as a child of the command's run."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from pointrank import tracking
from pointrank.console import progress, say
from pointrank.errors import PointrankError
from pointrank.tracking import schema, store
from pointrank.tracking.run import end_run
from pointrank.workflows import jobs, worker
from pointrank.workflows.executors import Executor, Failed, Finished, Released, Reported
from pointrank.workflows.worker import Metrics


@dataclass(eq=False)
class Child:
    """A job, its run, and how far that has come. A trial extends this, to tell its study."""

    job: jobs.Job
    name: str
    tags: Mapping[str, object] = field(default_factory=dict)
    run_id: str = ""
    summary: Metrics | None = None
    done: float = 0.0
    """The share of it that the progress bar has counted."""
    retried: bool = False
    stopped: bool = False

    decides_next = False
    """Whether the next job is chosen from this one's result, and so waits for it."""

    def started(self) -> None:
        """Called once it has its run."""

    def should_stop(self, row: Metrics) -> bool:
        """Called with each epoch's row of history.csv."""
        return False

    def finished(self, summary: Metrics) -> None:
        self.summary = summary

    def failed(self, reason: str, error: str | None) -> None:
        say(f"{self.name}: FAILED. {reason}")


class Scheduler:
    """A job is known by its key: a finished run of the experiment is reused, and one of this parent goes on.

    A run with another number of workers is trained again, so that times compare, unless this parent was interrupted.
    """

    def __init__(self, parent: tracking.Run, executor: Executor) -> None:
        self._parent, self._executor = parent, executor
        self._running: dict[str, Child] = {}
        self._finished: dict[str | None, str] = {}
        self._begun: dict[str | None, str] = {}
        parent.send_local_children()
        found = store.retry(lambda: store.search(parent.experiment_id, f"tags.`{schema.KIND}` = 'train'"))
        own = [run for run in found if run.data.tags.get(schema.PARENT) == parent.id]
        interrupted = not all(map(store.is_complete, own))
        for run in reversed(found):
            key, owner = run.data.tags.get(schema.KEY), run.data.tags.get(schema.PARENT)
            if owner == parent.id and not store.is_complete(run):
                run = tracking.look_up(run.info.run_id, "Run")  # its last lines may still have been on disk
                self._begun |= {} if store.is_complete(run) else {key: run.info.run_id}
            alike = interrupted or run.data.params.get("hardware.devices", "1") == str(executor.workers)
            if owner and alike and store.is_complete(run) and (owner == parent.id or key not in self._finished):
                self._finished[key] = run.info.run_id

    def reuse(self, child: Child) -> bool:
        """Give `child` the results of the finished run of its job, if there is one."""
        if not (run_id := self._finished.get(child.job.key)):
            return False
        if (text := tracking.read_artifact(run_id, "summary.json")) is None:
            raise PointrankError(
                f"{child.name} finished as run {run_id}, but its summary.json is gone. Put it back, or delete that run"
                " to train it again."
            )
        child.run_id, summary = run_id, json.loads(text)
        say(f"{child.name}: finished already, {jobs.scores(summary)}")
        child.finished(summary)
        return True

    def run(
        self, label: str, children: Iterable[Child], count: int, on_start: Callable[[], None] = lambda: None
    ) -> None:
        """Train `children`, of which there are about `count`. Each is asked for only when it can start."""
        waiting = iter(children)

        def fill() -> None:
            while self._executor.idle and (child := next(waiting, None)):
                if not self.reuse(child):
                    self._open(child)
                    on_start()
                    self._submit(child)

        try:
            with progress(label, count) as advance:
                fill()
                for event in self._executor.events():
                    child = self._running[event.key]
                    done = event.value["epoch"] / child.job.recipe.epochs if isinstance(event, Reported) else 1.0
                    advance(done - child.done)
                    child.done = done
                    if isinstance(event, Reported):
                        self._judge(child, event.value)
                    elif not isinstance(event, Released):
                        self._end(child, event)
                        fill()
                    elif not child.decides_next:
                        fill()
        except BaseException:
            self._executor.close()
            for run_id in self._running:
                end_run(run_id, "KILLED", "Interrupted.")
            raise

    def _open(self, child: Child) -> None:
        if run_id := self._begun.get(child.job.key):
            self._parent.adopt(run_id)
        # A study keeps its trials' ids, and only this machine can do with a local one.
        tags, wait = {**child.tags, schema.KEY: child.job.key}, child.decides_next or self._executor.remote
        child.run_id = run_id or self._parent.child("train", child.name, tags, wait=wait)
        self._running[child.run_id] = child
        child.started()

    def _submit(self, child: Child) -> None:
        arguments = child.job, child.run_id, self._parent.experiment_id
        self._executor.submit(child.run_id, worker.together, worker.run_job, *arguments)

    def _judge(self, child: Child, row: Metrics) -> None:
        if not child.stopped and child.should_stop(row):
            child.stopped = True
            self._executor.stop(child.run_id)
            say(f"{child.name}: pruned after epoch {row['epoch']} of {child.job.recipe.epochs}.")

    def _end(self, child: Child, event: Finished | Failed) -> None:
        died = isinstance(event, Failed) and event.error is None
        if died and not (child.retried or child.stopped or self._executor.remote):  # a cluster has tried again itself
            child.retried = True
            say(f"{child.name}: its process died, so it goes on from its last epoch.")
            self._submit(child)
            return
        del self._running[child.run_id]
        if isinstance(event, Failed):
            end_run(child.run_id, "FAILED", event.reason)
            if not child.stopped:
                child.failed(store.redact(event.reason), event.error)
        elif not child.stopped:
            child.finished(event.value)
            say(f"{child.name}: {jobs.scores(event.value)}, {event.value['time/total_s']:.0f} s")
