from dataclasses import replace

from pointrank.reporting.ranking.verdict import verdict
from tests.reporting.synthetic import compare, record


def words(runs, **options):
    [comparison] = compare(runs, **options)
    answer = verdict(comparison)
    return " ".join([answer.headline, *answer.sentences])


def three(blocks):
    traits = {"good": (0.8, 300), "fair": (0.7, 60), "poor": (0.5, 900)}
    return [record(name, skill, blocks=blocks, seconds=seconds) for name, (skill, seconds) in traits.items()]


def test_it_names_the_best_its_equals_and_its_cost():
    text = words(three(blocks=6))
    assert text.startswith("good is the best choice")
    assert "good cannot be told apart from fair. It ranks significantly better than poor." in text
    assert "takes 5.0 min, against 60.0 s for the fastest, fair. It uses 20.0% of the host memory" in text
    assert "optimistic" not in text


def test_a_cheap_winner_is_not_passed_off_as_accurate():
    text = words(three(blocks=30), weights=["0:1:0:0"])
    assert "good has the highest mIoU" in text
    assert "ranks significantly worse than good" in text


def test_too_few_blocks_claim_nothing():
    for blocks in (1, 2):
        text = words(three(blocks))
        assert "too few blocks" in text
        assert not any(claim in text for claim in ("best choice", "significantly", "told apart"))


def test_a_gap_that_scaling_inflates_is_pointed_out():
    text = words([record("a", seconds=50, memory=20.1), record("b", seconds=100, memory=20)])
    assert "within 5% of each other in memory" in text
    assert "each other in time" not in text


def test_one_model_is_not_ranked():
    assert words([record("a")]).startswith("a is the only model here")


def test_twins_tie():
    run = record("a")
    twins = [replace(run, params={**run.params, "model.name": name}) for name in "abc"]
    text = words(twins)
    assert text.startswith("a, b and c tie for first place")
    assert "do not differ significantly (p = 1.0000" in text


def test_selection_on_test_is_called_optimistic():
    assert "These scores are optimistic" in words(three(blocks=6), selection="test")
