from benchmarks import recipe
from pointrank.config import TrainOptions
from pointrank.training.recipe import resolve
from pointrank.workflows import jobs
from tests.workflows.fixtures import tiny, tiny_collection  # noqa: F401


def test_each_variant_differs_and_trains_without_test_data(tiny):  # noqa: F811
    options = TrainOptions.parse(tiny | {"model": "pointnet", "epochs": 1})
    corpus = recipe.without_test(jobs.load(options))
    variants = recipe.variants(resolve(options, corpus))
    assert not corpus.split("test")
    assert len({variant.model_dump_json() for variant in variants.values()}) == len(variants)
    assert all(0 <= recipe.validation_miou(corpus, variant) <= 1 for variant in variants.values())
