"""Effect sizes and rank tests. Each is positive when `b` is higher."""

import math

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from feedback_model.stats.intervals import TINY, Estimate, sum_of_means

BANDS = ((0.147, "negligible"), (0.33, "small"), (0.474, "medium"), (math.inf, "large"))


def _defined(values: ArrayLike) -> np.ndarray:
    numbers = np.asarray(values, dtype=float)
    return numbers[np.isfinite(numbers)]


def _dominance(values: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each value, the share of `others` below it less the share above it."""
    ordered = np.sort(others)
    return (np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")) / len(ordered) - 1


def cliffs_delta(a: ArrayLike, b: ArrayLike) -> float:
    """P(b > a) - P(b < a) over all pairs of one value from each.

    >>> cliffs_delta([1, 2], [2, 3])
    0.75
    """
    first, second = _defined(a), _defined(b)
    return float(_dominance(second, first).mean()) if len(first) and len(second) else math.nan


def delta_interval(
    a: np.ndarray,
    b: np.ndarray,
    codes_a: np.ndarray,
    codes_b: np.ndarray,
    *,
    refits: ArrayLike = (),
    stretch: float = 1,
) -> tuple[float, float]:
    """A 95% interval for Cliff's delta from each cluster's dominance, on Fisher's z scale so that it stays in ±1.

    `refits` are the deltas under each refit, and `stretch` multiplies the standard error. Undefined when the two sides
    do not overlap, since the data then show no variation in dominance.
    """
    delta = cliffs_delta(a, b)
    if not abs(delta) < 1:
        return math.nan, math.nan
    spread = sum_of_means([(-1, _dominance(a, b), codes_a), (1, _dominance(b, a), codes_b)]).with_refits(refits)
    low, high = Estimate(math.atanh(delta), stretch * spread.se / (1 - delta**2), spread.df).interval()
    return math.tanh(low), math.tanh(high)


def delta_band(delta: float) -> str | None:
    """The usual word for a Cliff's delta of this size."""
    return next((name for limit, name in BANDS if abs(delta) < limit), None)


def cohens_d(a: ArrayLike, b: ArrayLike) -> float:
    """The difference of means in pooled standard deviations. Undefined with under two values on a side."""
    first, second = _defined(a), _defined(b)
    if min(len(first), len(second)) < 2:
        return math.nan
    pooled = math.sqrt((first.var() * len(first) + second.var() * len(second)) / (len(first) + len(second) - 2))
    return float(second.mean() - first.mean()) / pooled if pooled > TINY else math.nan


def rank_test(a: np.ndarray, b: np.ndarray, codes_a: np.ndarray, codes_b: np.ndarray) -> tuple[str, float]:
    """The name and p-value of a rank test on cluster means.

    Wilcoxon's on the clusters that both sides have, or Mann-Whitney's on the others, whichever leaves more a side.
    """
    first, second = pd.Series(a).groupby(codes_a).mean(), pd.Series(b).groupby(codes_b).mean()
    shared = first.index.intersection(second.index)
    if len(shared) and len(shared) >= min(len(first), len(second)) - len(shared):
        differences = (second[shared] - first[shared]).to_numpy()
        differences = differences[np.abs(differences) > TINY]
        p = float(stats.wilcoxon(differences).pvalue) if len(differences) else 1.0
        return "Wilcoxon", p if len(shared) > 1 else math.nan
    first, second = first.drop(shared), second.drop(shared)
    enough = min(len(first), len(second)) > 1
    return "Mann-Whitney", float(stats.mannwhitneyu(first, second).pvalue) if enough else math.nan
