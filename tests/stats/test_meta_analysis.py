import numpy as np
import pytest

from feedback_model.stats.meta_analysis import random_effects


def test_studies_that_agree_pool_as_a_weighted_mean():
    pooled = random_effects(np.array([0.2, 0.21]), np.array([0.1, 0.2]), np.array([500, 500]))
    assert (pooled.estimate.value, pooled.estimate.se) == pytest.approx((0.202, 125**-0.5))
    assert (pooled.tau, pooled.i2) == (0, 0)


def test_precise_studies_that_differ_are_a_small_sample_of_effects():
    pooled = random_effects(np.array([0.1, 0.2, 0.6]), np.full(3, 0.001), np.full(3, 500))
    assert (pooled.estimate.value, pooled.tau) == pytest.approx((0.3, np.std([0.1, 0.2, 0.6], ddof=1)), rel=1e-3)
    assert pooled.estimate.df == pytest.approx(2, abs=0.01) and pooled.estimate.low < 0
