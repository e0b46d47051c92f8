"""A tuned benchmark from one file, with `--executor ray` and two workers to a run."""

import json

from pointrank.tracking.store import is_complete
from tests.cluster.test_cluster import runs
from tests.faults.processes import MARKS
from tests.workflows import networks

pytestmark = MARKS


def test_a_network_beside_the_config_is_tuned_and_trained_on_the_nodes(cluster, tiny, tmp_path):
    (tmp_path / "beside.py").write_text(f"from {networks.__name__} import Pointwise as Net\n")
    paper = {
        "tune": 2,
        "workers": 2,
        "space": {"search": {"model_args.width": [4, 8]}},
        "variants": {"Ours": {"model": "beside:Net"}},
    }
    (tmp_path / "paper.yaml").write_text(json.dumps(tiny | paper | {"out": "results", "storage": "sqlite:///tune.db"}))
    benchmark = cluster.start("benchmark", config=tmp_path / "paper.yaml", experiment="tuned")
    assert benchmark.wait() == 0, benchmark.output
    assert [(is_complete(run), run.data.params["hardware.devices"]) for run in runs(cluster, "tuned")] == [
        (True, "2")
    ] * 3
    [ranked] = json.loads((tmp_path / "results" / "variants.json").read_text()).values()
    assert (ranked["variant.name"], ranked["tune.trials"]) == ("Ours", "2")
