import numpy as np
import pytest

from feedback_model.stats.estimates import pearson
from feedback_model.stats.resampling import Resampler, percentile_interval


def test_a_statistic_of_any_kind_meets_the_same_resamples_as_the_quick_ones():
    x, y = np.random.default_rng(0).normal(size=(2, 60))
    resampler = Resampler(np.arange(60) // 3, seed=1, draws=50)
    assert resampler.each(lambda rows: x[rows].mean()) == pytest.approx(resampler.mean(x))
    assert resampler.each(lambda rows: pearson(x[rows], y[rows])) == pytest.approx(resampler.pearson(x, y))


def test_copies_within_a_cluster_do_not_narrow_the_interval():
    values = np.random.default_rng(0).normal(size=30)
    once = percentile_interval(Resampler(np.arange(30), seed=0).mean(values))
    copied = percentile_interval(Resampler(np.repeat(np.arange(30), 5), seed=0).mean(np.repeat(values, 5)))
    assert copied == pytest.approx(once)
    assert once.high - once.low == pytest.approx(2 * 1.96 * values.std() / 30**0.5, rel=0.1)
