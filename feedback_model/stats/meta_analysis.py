"""Combine one estimate from each of several studies whose true effects may differ."""

import math
from typing import NamedTuple

import numpy as np

from feedback_model.stats.intervals import Estimate


class Pooled(NamedTuple):
    """`tau` is the standard deviation of the true effects, and `i2` the share of the variation that is not chance."""

    estimate: Estimate
    tau: float = math.nan
    i2: float = math.nan


def random_effects(values: np.ndarray, errors: np.ndarray, dfs: np.ndarray) -> Pooled:
    """The mean of the true effects, with Paule and Mandel's estimate of their variance. One study is its own mean.

    That variance rests on as many values as there are studies, so the more it counts, the nearer the degrees of
    freedom come to their number less one. The usual normal interval is far too narrow for a few studies that differ.
    """
    from statsmodels.stats.meta_analysis import combine_effects

    if len(values) == 1:
        return Pooled(Estimate(float(values[0]), float(errors[0]), float(dfs[0])))
    # statsmodels also works out variants that we do not use, and these divide by zero when all studies agree.
    with np.errstate(divide="ignore", invalid="ignore"):
        fit = combine_effects(values, errors**2, method_re="iterated")
    within = Estimate(float(fit.mean_effect_re), float(fit.sd_eff_w_fe), float(dfs.sum()))
    estimate = within.widened(fit.sd_eff_w_re**2 - fit.sd_eff_w_fe**2, len(values) - 1)
    return Pooled(estimate, math.sqrt(max(fit.tau2, 0)), max(float(fit.i2), 0))
