import pytest

from pointrank.config import SweepOptions
from pointrank.data.synthetic import write_demo
from pointrank.workflows.jobs import Planner
from pointrank.workflows.sweep.plan import SweepPlan


@pytest.fixture(scope="session")
def surveys(tmp_path_factory):
    """A small synthetic collection with three training sites: farmland, hillside and riverside."""
    return write_demo("demo", tmp_path_factory.mktemp("surveys"), size=0.05)


@pytest.fixture
def space_file(tmp_path):
    def write(text):
        path = tmp_path / "my space.yaml"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return write


@pytest.fixture
def make_plan(tiny_collection):
    def make(**values):
        options = SweepOptions.parse({"data": tiny_collection, **values})
        return SweepPlan(options, Planner(options, gpu=False))

    return make
