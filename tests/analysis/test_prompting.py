import pytest

from feedback_model.analysis.comparison.prompting import gain_verdict, gap_verdict


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [(0.01, 0.05, "supported"), (-0.01, 0.05, "inconclusive"), (0.01, 0.02, "contradicted"), (-1, 0, "contradicted")],
)
def test_the_papers_gain_must_lie_within_reach_and_above_zero(low, high, verdict):
    assert gain_verdict({"verdict": "unclear", "low": low, "high": high}) == verdict
    assert gain_verdict(None) == gain_verdict({"verdict": "untested"}) == "not tested"


@pytest.mark.parametrize(
    ("before", "after", "equivalent", "verdict"),
    [
        ("lower", "unclear", True, "supported"),
        ("lower", "higher", False, "supported"),
        ("lower", "unclear", False, "inconclusive"),
        ("lower", "lower", True, "inconclusive"),
        ("higher", "higher", False, "inconclusive"),
        ("lower", "lower", False, "contradicted"),
        ("lower", "untested", None, "not tested"),
    ],
)
def test_a_gap_is_closed_only_if_there_was_one_and_it_is_shown_to_be_gone(before, after, equivalent, verdict):
    assert gap_verdict({"verdict": before}, {"verdict": after, "equivalent": equivalent}) == verdict
