from pointrank.reporting.ranking.verdict import verdict
from tests.reporting.synthetic import compare, record, scored


def words(runs, command="", **options):
    [comparison] = compare(runs, **options)
    answer = verdict(comparison, command)
    return " ".join([answer.headline, *answer.sentences])


def three(seeds, fair=0.79):
    traits = {"good": (0.8, 300), "fair": (fair, 60), "poor": (0.5, 900)}
    return [
        scored(name, score + (seed - 1) / 100, seed, seconds=seconds, skill=score)
        for name, (score, seconds) in traits.items()
        for seed in seeds
    ]


def test_it_gives_two_answers_its_test_and_the_pairs_that_differ():
    text = words(three(range(3)), weights=["0.5:0.5:0:0"])
    assert text.startswith("Most accurate: good (not shown to beat every other). Best trade-off: fair.")
    assert "Test mIoU is 80.00% for good, and next 79.00% for fair." in text
    assert "Tukey's HSD test on the test mIoU of 3 seeds a model finds a significant difference in 2 of 3 pairs" in text
    assert (
        "good is more accurate than poor. fair is more accurate than poor. good cannot be told apart from fair." in text
    )
    assert "A run of fair takes 60.0 s, and no model is faster." in text
    assert "optimistic" not in text
    assert words(three(range(3), fair=0.7)).startswith("Most accurate: good. ")


def test_one_run_a_model_claims_nothing_however_many_blocks_agree():
    text = words([record("a", 0.9, blocks=30), record("b", 0.3, blocks=30)], "the command")
    assert text.startswith("Most accurate in these runs: a.")
    assert "there is no test, and nothing is claimed" in text and "To add seeds: the command" in text
    assert not any(claim in text for claim in ("significant", "more accurate than", "told apart"))


def test_a_leader_with_one_run_is_not_vouched_for():
    text = words([*three(range(2)), scored("new", 0.95)])
    assert text.startswith("Most accurate in these runs: new.") and "new has one run, so it is in no test." in text


def test_a_small_gap_in_cost_is_a_tie_or_for_imports_is_pointed_out():
    costs = {"a": (50, 20.1), "b": (100, 20)}
    for source, sentence in (({}, "in memory, which is a tie"), ({"import_source": "x"}, "counts that gap in full")):
        text = words([record(name, seconds=time, memory=memory, **source) for name, (time, memory) in costs.items()])
        assert sentence in text and "each other in time" not in text


def test_one_model_is_not_ranked():
    assert words([record("a")]).startswith("a is the only model here")


def test_twins_tie():
    text = words([scored(name, 0.6 + seed / 10, seed) for name in ("a, b", "c", "d") for seed in range(2)])
    assert text.startswith("Most accurate: “a, b”, c and d (a tie)")
    assert "in none of 3 pairs at α = 0.05 (smallest p = 1.0000)" in text


def test_selection_on_test_is_called_optimistic():
    assert "These scores are optimistic" in words(three([0]), selection="test")
