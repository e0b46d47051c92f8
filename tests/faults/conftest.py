"""Commands in real processes, none of which outlives its test."""

import pytest

from pointrank.workflows.executors import TRAINING, local, open_executor
from tests.faults import forked
from tests.faults.processes import Process
from tests.workflows.fixtures import store, store_template, tiny, tiny_collection  # noqa: F401


@pytest.fixture
def start(tmp_path):
    """`start(*arguments, **environment)` gives a running `python *arguments`."""
    started = []

    def start(*arguments, **environment):
        started.append(Process(arguments, environment, tmp_path / f"output-{len(started)}.txt"))
        return started[-1]

    yield start
    for process in started:
        process.kill_all()


@pytest.fixture
def fork(tmp_path, monkeypatch):
    """`fork(*commands, fault=None)` runs pointrank commands at once, and gives each one's exit code and output.

    They are forked from a process that has done the imports, so a test can afford dozens. A killed one has no code.
    """
    monkeypatch.setattr(local, "find_devices", lambda option, workers: ["cpu"] * 8)

    def fork(*commands, fault=None):
        logs = [tmp_path / f"forked-{number}.txt" for number in range(len(commands))]
        with open_executor("local", "cpu", TRAINING) as executor:
            for log, command in zip(logs, commands, strict=True):
                executor.submit(log, forked.command, command, log, fault)
            codes = {event.key: getattr(event, "value", None) for event in executor.events()}
        return [(codes[log], log.read_text()) for log in logs]

    return fork
