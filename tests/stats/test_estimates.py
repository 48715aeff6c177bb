import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from feedback_model.stats.estimates import auc, clustered_share, resampled, spearman, verdict


def test_statistics_agree_with_their_references():
    random = np.random.default_rng(0)
    truth, guess = random.integers(2, size=50), random.integers(5, size=50)
    assert auc(truth, guess) == pytest.approx(roc_auc_score(truth, guess))
    assert auc(truth, guess > 2) == pytest.approx(balanced_accuracy_score(truth, guess > 2))
    assert spearman(truth, guess) == pytest.approx(stats.spearmanr(truth, guess).statistic)


def test_statistics_are_undefined_without_variation():
    assert np.isnan(auc(np.ones(4), np.arange(4)))
    assert np.isnan(spearman(np.ones(4), np.arange(4)))


def test_a_share_of_independent_rows_has_wilsons_interval():
    wilson = stats.binomtest(100, 1000).proportion_ci(method="wilson")
    assert clustered_share(np.arange(1000) < 100, np.arange(1000)) == pytest.approx((0.1, *wilson), abs=1e-3)


def test_copies_within_a_cluster_do_not_narrow_an_interval():
    hits, guess, clusters = np.arange(40) < 8, np.arange(40) % 7, np.arange(40)
    copied = [np.repeat(values, 10) for values in (hits, guess, clusters)]
    assert clustered_share(copied[0], copied[2]) == pytest.approx(clustered_share(hits, clusters), abs=0.005)
    assert resampled(auc, *copied, seed=0) == pytest.approx(resampled(auc, hits, guess, clusters, seed=0))


def test_no_hits_still_leave_doubt_and_one_cluster_gives_no_interval():
    assert clustered_share([False] * 200, np.arange(200) % 20).high > 0.1
    share = clustered_share([True, False], ["a", "a"])
    assert share.value == 0.5
    assert np.isnan(share.low)


@pytest.mark.parametrize(
    ("value", "bounds", "expected"),
    [
        (0.1, {"at_most": 0.1}, "met"),
        (0.11, {"at_most": 0.1}, "missed"),
        (-0.04, {"at_least": -0.03, "at_most": 0.03}, "missed"),
        (0.5, {}, "no target"),
        (np.nan, {"at_least": 0.8}, "not measured"),
    ],
)
def test_verdict(value, bounds, expected):
    assert verdict(value, **bounds) == expected
