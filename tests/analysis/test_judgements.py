import numpy as np
import pandas as pd
import pytest

from feedback_model.analysis.observers.judgements import bounded_mean, conversation_scores, summarize
from feedback_model.stats.ranking import bradley_terry, rank_systems


def verdicts(*rows):
    table = pd.DataFrame(rows, columns=["conversation_id", "stage", "skill", "verdict"])
    return table.assign(
        **{
            "system_a": "x",
            "system_b": "y",
            "judge": "j",
            "rubric": "r",
            "extent": "whole",
            "words_a": 9,
            "words_b": 5,
        },
        **dict.fromkeys(["id_a", "id_b"], table.conversation_id),
        **dict.fromkeys(["verdict_a_first", "verdict_b_first"], table.verdict),
        status=np.where(table.verdict == "unparsed", "unparsed", "ok"),
    )


def test_win_rates_weigh_roles_equally_and_leave_out_unparsed():
    table = verdicts(
        ("1", "early", "s", "a"),
        ("1", "early", "t", "tie"),
        ("1", "late", "u", "a"),
        ("2", "early", "s", "b"),
        ("2", "early", "t", "unparsed"),
        ("2", "late", "u", "unparsed"),
    )
    summary = summarize(table)
    rates = summary.win_rates.set_index("name")
    assert rates.win_rate[["overall", "early", "late"]].tolist() == pytest.approx([(2.5 / 3) / 2, 0.75 / 2, 1])
    assert rates.n[["overall", "late"]].tolist() == [2, 1] and rates.unparsed["overall"] == 2
    assert (summary.judges.parse_rate[0], summary.judges.longer_rate[0]) == (4 / 6, 0.5)


@pytest.mark.parametrize(("roles", "rate"), [(5, 0.5), (10, 0.9), (40, 0.7)])
def test_the_interval_covers_even_when_a_roles_skills_all_agree(roles, rate):
    samples = np.random.default_rng(0).random((400, roles)) < rate
    intervals = [bounded_mean(pd.Series(sample))[1:] for sample in samples]
    assert np.mean([low <= rate <= high for low, high in intervals]) >= 0.93


def test_a_few_unanimous_roles_are_not_certain_but_many_are():
    assert bounded_mean(pd.Series([1.0] * 3))[1] < 0.5 and bounded_mean(pd.Series([1.0] * 50))[1] > 0.9


def test_a_skill_where_lower_is_better_is_turned_round():
    table = pd.DataFrame({"skill": ["warm", "rude"], "score": [4, 1], "better": ["higher", "lower"]})
    table = table.assign(system="x", conversation_id="1", words=3, scale_low=1, scale_high=5)
    assert conversation_scores(table).judged.tolist() == [4.5]


def test_bradley_terry_recovers_strengths_from_their_expected_wins():
    # With odds 1 : 2 : 4, these are the wins expected of 3, 5 and 6 games.
    strengths = bradley_terry(np.array([[0, 1, 1], [2, 0, 2], [4, 4, 0]]))
    assert strengths == pytest.approx([-np.log(2), 0, np.log(2)], abs=1e-4)


def games(*pairs, roles=6):
    rows = [(a, b, str(role), share) for a, b, share in pairs for role in range(roles)]
    return pd.DataFrame(rows, columns=["system_a", "system_b", "conversation_id", "share"])


def test_an_unbeaten_system_has_a_finite_strength():
    ranking = rank_systems(games(("y", "x", 0), ("y", "z", 1)))
    assert ranking.system.tolist() == ["x", "y", "z"]
    assert ranking.strength.tolist() == pytest.approx([np.log(13), 0, -np.log(13)], abs=1e-3)
    assert (ranking.high - ranking.low > 1).all()


def test_equal_systems_share_a_rank_and_unconnected_ones_have_none():
    assert rank_systems(games(("x", "y", 0.5), ("y", "z", 0.5), roles=2))["rank"].tolist() == [1, 1, 1]
    assert rank_systems(games(("x", "y", 1), ("v", "w", 1))).empty
