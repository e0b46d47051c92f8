import json

import numpy as np
import pytest

from pointrank.config import PrepareOptions
from pointrank.data import load_corpus
from pointrank.tracking import store as tracking_store
from pointrank.workflows import prepare
from tests.data.samples import scatter, write_las, write_text, write_tile


def test_prepare_shows_and_logs_what_the_data_holds(store, tmp_path, capsys):
    write_tile(tmp_path / "a.las", 0, count=2000, codes=(1, 2, 2, 6))
    collection = write_text(tmp_path / "sites.yaml", "datasets: {town: {test: a.las, units: ft}}")
    outcome = prepare.run(PrepareOptions(data=collection))

    codes = scatter(2000, 0, codes=(1, 2, 2, 6))[1]
    shown = capsys.readouterr().out
    assert all(text in shown for text in ("2,000", "ft (given)", f"{(codes == 2).mean():.1%}", "unlabelled"))
    [row] = json.loads((outcome.artifacts / "data.json").read_text())["splits"]
    assert row["class_counts"] == [(codes == 2).sum(), (codes == 6).sum(), 0]
    assert row["density"] == pytest.approx(2000 / (40 * 0.3048) ** 2, rel=0.2)
    run = tracking_store.client().get_run(outcome.run_id)
    assert (run.info.status, run.data.params["data.name"], run.data.metrics["test/points"]) == (
        "FINISHED",
        "sites",
        2000,
    )


def test_many_classes_get_a_row_each(store, capsys):
    prepare.run(PrepareOptions(data="demo-rooms", fold="2"))
    assert any(line.startswith("bookcase") and line.count("%") == 3 for line in capsys.readouterr().out.splitlines())


def test_an_unclassified_flight_is_described(store, tmp_path, capsys):
    outcome = prepare.run(PrepareOptions(data=write_tile(tmp_path / "a.las", 0, codes=(1,)), units="ft"))
    shown = capsys.readouterr().out
    assert all(text in shown for text in ("400 points", "ft (given)", "100.0%", "`pointrank predict` can classify it"))
    assert "ground: 1" not in shown
    assert (outcome.artifacts / "splits.csv").read_text().splitlines()[1].startswith("a,unlabelled,a.las,400,")


def test_what_needs_action_comes_first_and_the_rest_is_only_shown_here(store, tmp_path, capsys):
    xyz, codes = scatter()
    write_las(tmp_path / "tiles/a.las", np.vstack([xyz, xyz[:3]]), np.r_[codes, codes[:3]])
    np.save(tmp_path / "tiles/b.npy", xyz)
    write_text(tmp_path / "tiles/a.lax", "an index")
    prepare.run(PrepareOptions(data=tmp_path / "tiles"))
    to_check, rest = capsys.readouterr().out.split("To check:")[1].split("Also found:")
    assert ("b.npy" in to_check, "a.lax" in to_check, "3 duplicate points" in rest) == (True, False, True)
    assert not any("duplicate" in note for note in load_corpus(tmp_path / "tiles").notes)
