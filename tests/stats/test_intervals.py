import numpy as np
import pytest
from scipy import stats

from feedback_model.stats.effects import cliffs_delta, cohens_d, delta_band, delta_interval, rank_test
from feedback_model.stats.intervals import Estimate, cluster_df, cluster_difference, cluster_mean, cluster_slope, holm

A, B = np.array([3.1, 3.9, 4.4, 3.6, 4.0]), np.array([4.2, 4.1, 4.9, 3.8, 4.7])


def test_one_value_per_cluster_is_the_t_test():
    expected = stats.ttest_1samp(A, 0)
    assert cluster_mean(A).interval() == pytest.approx(tuple(expected.confidence_interval()))
    assert cluster_mean(A).p == pytest.approx(expected.pvalue)


def test_separate_clusters_give_welchs_test_and_shared_ones_the_paired_test():
    assert cluster_difference(A, B).p == pytest.approx(stats.ttest_ind(B, A, equal_var=False).pvalue)
    assert cluster_difference(A, B, list("vwxyz"), list("vwxyz")).p == pytest.approx(stats.ttest_rel(B, A).pvalue)


def test_copies_within_a_cluster_add_no_certainty():
    copied = cluster_mean(np.repeat(A, 50), np.repeat(list("vwxyz"), 50))
    assert copied.interval() == pytest.approx(cluster_mean(A).interval())


def test_degrees_of_freedom_match_the_matrix_formula():
    shares = np.array([0.6, 0.2, 0.1, 0.05, 0.05])
    residuals = np.diag(shares / np.sqrt(1 - shares)) @ (np.eye(5) - shares)
    form = residuals @ residuals.T
    expected = (np.trace(form) ** 2 / np.trace(form @ form), shares @ shares / np.trace(form))
    assert cluster_df(shares) == pytest.approx(expected)


def test_one_cluster_has_a_value_but_no_interval():
    estimate = cluster_mean([1, 2, np.nan], ["x", "x", "y"]).with_refits([1, 2])
    assert estimate.value == 1.5
    assert np.isnan([estimate.low, estimate.high, estimate.p]).all()


def test_identical_sides_do_not_differ():
    estimate = cluster_difference(A, A, range(5), range(5))
    assert (estimate.low, estimate.high, estimate.p) == (0, 0, 1)


@pytest.mark.parametrize("df", [1, 3, 200])
def test_interval_and_tests_agree(df):
    for value in np.linspace(-2, 2, 81):
        estimate = Estimate(value, 0.1, df).with_refits([0, 0.1, 0.05])
        assert (estimate.p < 0.05) == (estimate.low > 0 or estimate.high < 0)
        low, high = estimate.interval(0.9)
        assert (estimate.equivalence_p(1) < 0.05) == (low > -1 and high < 1)


def test_refits_add_their_variance_and_never_narrow_an_interval():
    assert Estimate(0, 3, 30).with_refits([-4, 0, 4]).se == pytest.approx(5)
    assert Estimate(0, 1, 1).with_refits(np.linspace(-1, 1, 20)).high > Estimate(0, 1, 1).high


def test_refits_never_lower_p_in_a_small_sample():
    for value in np.linspace(0, 30, 61):
        alone = Estimate(value, 1, 5)
        assert alone.with_refits(np.linspace(-2, 2, 20)).p >= alone.p


def test_holm():
    assert holm([0.01, np.nan, 0.04, 0.03, 0.9]) == pytest.approx([0.04, np.nan, 0.09, 0.09, 0.9], nan_ok=True)


def test_effect_sizes():
    assert cliffs_delta(A, B) == pytest.approx(np.sign(B[:, None] - A).mean())
    assert cliffs_delta([1, 2], [2, 3]) == 0.75
    assert cohens_d([1, 2, 3], [3, 4, 5]) == pytest.approx(2)
    assert np.isnan(cohens_d([1], [3, 4]))
    bands = [delta_band(delta) for delta in (0.146, -0.147, 0.33, 0.474, np.nan)]
    assert bands == ["negligible", "small", "medium", "large", None]


def test_delta_interval_covers_the_true_delta():
    rng, codes = np.random.default_rng(0), np.arange(60)
    truth = 2 * stats.norm.cdf(0.5 / np.sqrt(2)) - 1
    bounds = [delta_interval(rng.normal(0, 1, 30), rng.normal(0.5, 1, 30), codes[:30], codes[30:]) for _ in range(500)]
    assert 0.92 < np.mean([low < truth < high for low, high in bounds]) < 0.98


def test_rank_tests_are_on_cluster_means():
    codes = np.repeat(np.arange(5), 3)
    a, b = np.repeat(A, 3), np.repeat(B, 3)
    assert rank_test(a, b, codes, codes + 5) == ("Mann-Whitney", pytest.approx(stats.mannwhitneyu(A, B).pvalue))
    assert rank_test(a, b, codes, codes) == ("Wilcoxon", pytest.approx(2 / 32))


@pytest.mark.parametrize("elsewhere", [0, 3e-4, 1e-3])
def test_a_slope_that_rests_on_one_cluster_has_no_interval(elsewhere):
    x = np.array([1, -1, elsewhere, -elsewhere])
    found = cluster_slope(x, 2 * x, np.ones(4), np.array([0, 0, 1, 1]))
    assert found.value == pytest.approx(2) and np.isnan(found.se)
