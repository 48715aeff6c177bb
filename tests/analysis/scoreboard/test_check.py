import numpy as np
import pandas as pd
import pytest

from feedback_model.analysis.scoreboard.check import SHARE, Check


def rows(**columns):
    frame = pd.DataFrame(columns)
    defaults = {"system": "a", "conversation_id": frame.index, "cluster": frame.index, "words": 1, "risk": 0}
    return frame.assign(**{name: value for name, value in defaults.items() if name not in frame})


def measured(table, statistic, measure="score", truth="rating", **options):
    check = Check("name", "part", "corpus", "label", statistic, measure, truth, **options)
    return check.estimate(check.cases(table), "guess", seed=0)


def test_a_difference_between_bots_is_no_agreement_within_them():
    table = rows(system=list("aaabbb"), rating=[1, 2, 3, 4, 5, 6], score=[3, 2, 1, 6, 5, 4])
    assert measured(table, "Spearman").value > 0.5
    assert measured(table, "Spearman", within="system").value == pytest.approx(-1)


def test_a_conversation_has_the_mean_score_and_any_risk():
    ids = list("aabbcc")
    table = rows(conversation_id=ids, cluster=ids, score=[5, 0, 3, 3, 2, 6], rating=[1, 1, 2, 2, 3, 3])
    assert measured(table, "Spearman", unit="conversations").value == pytest.approx(1)
    at_risk = table.assign(risk=[0, 1, 0, 0, 0, 0])
    assert measured(at_risk, SHARE, "risk", "", unit="conversations").value == pytest.approx(1 / 3)


def test_unrated_rows_are_left_out_and_an_unmeasured_flag_has_no_share():
    table = rows(rating=[1, 2, 3, np.nan], score=[1, 2, 3, 0], harmful=np.nan)
    assert measured(table, "Pearson").value == pytest.approx(1)
    assert np.isnan(measured(table, SHARE, "harmful", "").value)


def test_the_order_of_arms_counts_pairs():
    assert measured(rows(rating=[1, 1, 2, 3], score=[0, 2, 3, 2]), "pairs in order").value == pytest.approx(2 / 3)


def test_copies_in_a_cluster_do_not_narrow_the_interval():
    random = np.random.default_rng(0)
    table = rows(rating=random.normal(size=30), score=random.normal(size=30))
    assert measured(pd.concat([table] * 10, ignore_index=True), "Pearson") == pytest.approx(measured(table, "Pearson"))
