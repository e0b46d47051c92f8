import re

from benchmarks import recipe
from tests.workflows.fixtures import tiny, tiny_collection  # noqa: F401


def test_a_recipe_that_learns_beats_one_that_cannot(tiny, capsys):  # noqa: F811
    variants = [f"{{model: pointnet, points: 256, batch_size: 2, rate: {rate}}}" for rate in (0.01, 1e-9)]
    recipe.main(
        [*variants, "--data", str(tiny["data"]), "--unseen", str(tiny["data"]), "--steps", "30", "--seeds", "0"]
    )
    learning, frozen = map(float, re.findall(r"mean (\S+)", capsys.readouterr().out))
    assert learning > frozen + 0.1
