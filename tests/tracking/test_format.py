"""run_format_1/ is the folder of a short run on synthetic towns, without its model and pictures, before it was sent."""

import json
import shutil
from pathlib import Path

import pytest

from pointrank.errors import InputError
from pointrank.tracking import results
from pointrank.tracking.__main__ import send
from pointrank.tracking.journal import Journal
from pointrank.tracking.run import create_run
from tests.workflows.fixtures import logged_steps


@pytest.fixture
def stored(store):
    journal = Journal(create_run("0", "train"))
    shutil.copytree(Path(__file__).with_name("run_format_1"), journal.folder)
    return journal


def make_newer(path):
    path.write_text(path.read_text().replace('"format": 1', '"format": 99', 1))


def test_a_stored_run_can_be_sent_and_read_for_a_report(store, stored):
    summary = json.loads((stored.artifacts / "summary.json").read_text())
    send(stored.run_id)
    (record,) = results.read_runs([stored.run_id])
    assert (record.problem, record.params["model.name"], record.summary) == (None, "pointnet", summary)
    assert list(record.history["epoch"]) == logged_steps(store, stored.run_id, "train/loss") == [1, 2, 3, 4, 5, 6]


def test_a_newer_journal_is_refused(stored):
    make_newer(stored.folder / "journal.jsonl")
    with pytest.raises(InputError, match=r"journal\.jsonl has format version 99"):
        send(stored.run_id)


def test_a_newer_summary_is_not_ranked(stored):
    make_newer(stored.artifacts / "summary.json")
    send(stored.run_id)
    assert "format version 99" in results.read_runs([stored.run_id])[0].problem
