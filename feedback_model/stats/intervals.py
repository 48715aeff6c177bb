"""Means and differences of means with cluster-robust t intervals.

The variance is the bias-reduced sandwich (CR2) with Satterthwaite degrees of freedom, worked out in closed form for
means. With one value per cluster it is the one-sample t test, the paired t test or Welch's variance. An interval and
its p-value come from one statistic, so they cannot disagree.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtrit
from scipy.stats import false_discovery_control

ALPHA = 0.05
# Scores are sums of 32-bit numbers: anything smaller is rounding, not a difference.
TINY = 1e-7


@dataclass(frozen=True)
class Estimate:
    """A value, its standard error and its degrees of freedom. The last two are NaN with under two clusters."""

    value: float
    se: float = math.nan
    df: float = math.nan

    @property
    def low(self) -> float:
        return self.interval()[0]

    @property
    def high(self) -> float:
        return self.interval()[1]

    @property
    def p(self) -> float:
        """Two-sided, against zero."""
        return 2 * self._tail(abs(self.value))

    def interval(self, level: float = 1 - ALPHA) -> tuple[float, float]:
        reach = float(stdtrit(self.df, (1 + level) / 2)) * self._floored_se
        return self.value - reach, self.value + reach

    def equivalence_p(self, margin: float) -> float:
        """Two one-sided tests that the value is within `margin` of zero: below 0.05 when the 90% interval is."""
        return self._tail(margin - abs(self.value))

    def with_refits(self, values: ArrayLike) -> "Estimate":
        """Add the variance of the same statistic under each refit of the model."""
        refits = np.asarray(values, dtype=float)
        return self.widened(float(refits.var(ddof=1)), refits.size - 1) if refits.size > 1 else self

    def widened(self, variance: float, df: float) -> "Estimate":
        """Add an independent source of variance. The interval never narrows, and `p` never falls."""
        if not variance > 0 or math.isnan(self.se):
            return self
        pooled = Estimate(
            self.value, math.sqrt(self.se**2 + variance), pooled_df([self.se**2, variance], [self.df, df])
        )
        # Pooling can raise the degrees of freedom so much that more doubt would look like more certainty.
        cautious = pooled.high >= self.high and pooled.p >= self.p
        return pooled if cautious else Estimate(self.value, pooled.se, self.df)

    def also_clustered(self, grouped: "Estimate", apart: "Estimate") -> "Estimate":
        """Multiway clustering: add what a second kind of cluster, such as the rater, contributes.

        `grouped` is the statistic with those clusters, and `apart` with them split by this estimate's own.
        """
        return self.widened(grouped.se**2 - apart.se**2, grouped.df)

    def detectable(self, alpha: float = ALPHA) -> float:
        """The smallest true value that a test at the level `alpha` finds four times in five."""
        return float(stdtrit(self.df, 1 - alpha / 2) + stdtrit(self.df, 0.8)) * self.se

    def as_dict(self, name: str = "value") -> dict[str, float]:
        low, high = self.interval()
        return {name: self.value, "low": low, "high": high, "p": self.p}

    @property
    def _floored_se(self) -> float:
        return TINY if self.se < TINY and self.value else self.se

    def _tail(self, distance: float) -> float:
        return float(stdtr(self.df, -distance / max(self.se, TINY)))


def pooled_df(variances: Sequence[float], dfs: Sequence[float]) -> float:
    """Satterthwaite's degrees of freedom for a sum of independent variances."""
    spread = sum(variance**2 / df for variance, df in zip(variances, dfs, strict=True))
    return sum(variances) ** 2 / spread if spread > 0 else min(dfs)


def cluster_df(shares: np.ndarray) -> tuple[float, float]:
    """Degrees of freedom, and a factor for the variance, of a mean in which clusters have these shares.

    Both assume that a cluster's values are perfectly correlated, the worst case: a few large clusters among many
    small ones then count as few. Equal clusters give their number less one, and a factor of 1.
    """
    scale, concentration = shares**2 / (1 - shares), float(shares @ shares)
    offset = concentration / 2 - shares
    trace = float(scale @ (1 + 2 * offset))
    square = float(scale**2 @ (1 + 4 * offset) + 2 * scale.sum() * (scale @ offset**2) + 2 * (scale @ offset) ** 2)
    return max(trace**2 / square, 1.0), concentration / trace


def sum_of_means(terms: Sequence[tuple[float, np.ndarray, np.ndarray]]) -> Estimate:
    """Estimate the sum of `sign * mean(values)` over terms `(sign, values, cluster codes)`, ignoring NaN.

    Codes are whole numbers from 0. A code in several terms is one cluster, so their covariance counts.
    """
    kept = [(sign, values[np.isfinite(values)], codes[np.isfinite(values)]) for sign, values, codes in terms]
    if any(not len(values) for _, values, _ in kept):
        return Estimate(math.nan)
    total = float(sum(sign * values.mean() for sign, values, _ in kept))
    size = max(int(codes.max()) for _, _, codes in kept) + 1
    influence, seen = np.zeros(size), np.zeros(size, dtype=int)
    variances, concentrations, dfs = [], [], []
    for sign, values, codes in kept:
        shares = np.bincount(codes, minlength=size) / len(values)
        if np.count_nonzero(shares) < 2:
            return Estimate(total)
        df, factor = cluster_df(shares[shares > 0])
        own = np.bincount(codes, values - values.mean(), size) / len(values) * np.sqrt(factor / (1 - shares))
        influence += sign * own
        seen += shares > 0
        variances.append(float(own @ own))
        concentrations.append(float(shares @ shares))
        dfs.append(df)
    # Welch's rule alone is too generous when a side of two or three happens to vary little.
    df = min(dfs) if seen.max() > 1 else min(pooled_df(variances, dfs), pooled_df(concentrations, dfs))
    return Estimate(total, float(np.linalg.norm(influence)), df)


def _codes(labels: ArrayLike) -> np.ndarray:
    return pd.factorize(np.asarray(labels), use_na_sentinel=False)[0]


def crossed(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A code for each combination of two codes."""
    return _codes(_codes(first) * len(second) + _codes(second))


def cluster_mean(values: ArrayLike, clusters: ArrayLike | None = None) -> Estimate:
    """The mean of `values`, which may be alike within each of `clusters` (default: one value per cluster).

    >>> round(cluster_mean([1, 2, 3]).high, 2)
    4.48
    """
    numbers = np.asarray(values, dtype=float)
    return sum_of_means([(1, numbers, np.arange(len(numbers)) if clusters is None else _codes(clusters))])


def cluster_difference(
    a: ArrayLike, b: ArrayLike, clusters_a: ArrayLike | None = None, clusters_b: ArrayLike | None = None
) -> Estimate:
    """The mean of `b` less the mean of `a`. A cluster label that occurs on both sides is one cluster."""
    first, second = np.asarray(a, dtype=float), np.asarray(b, dtype=float)
    if clusters_a is None or clusters_b is None:
        codes = np.arange(len(first) + len(second))
    else:
        codes = _codes(np.concatenate([np.asarray(clusters_a, dtype=object), np.asarray(clusters_b, dtype=object)]))
    return sum_of_means([(-1, first, codes[: len(first)]), (1, second, codes[len(first) :])])


def cluster_slope(x: np.ndarray, y: np.ndarray, weights: np.ndarray, codes: np.ndarray) -> Estimate:
    """The weighted slope of `y` on `x`, both already centred on any controls, with a jackknife over clusters."""
    leverage = np.bincount(codes, weights * x * x)
    total = float(leverage.sum())
    if total <= TINY**2:
        return Estimate(math.nan)
    slope = float(weights @ (x * y)) / total
    shares = leverage / total
    # One cluster holds all of x's variation, or so nearly all that rounding would decide the degrees of freedom.
    if shares.max() > 1 - 1e-4:
        return Estimate(slope)
    shifts = np.bincount(codes, weights * x * (y - slope * x)) / (total - leverage)
    return Estimate(slope, float(np.linalg.norm(shifts)), cluster_df(shares[shares > 0])[0])


def holm(p_values: ArrayLike) -> np.ndarray:
    """Holm's adjusted p-values. A NaN is not a test: it stays NaN and is not counted."""
    p = np.asarray(p_values, dtype=float)
    order = np.argsort(p)[: np.isfinite(p).sum()]
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted


def q_values(p_values: ArrayLike) -> np.ndarray:
    """Benjamini and Hochberg's adjusted p-values. A NaN is not a test: it stays NaN and is not counted."""
    p = np.asarray(p_values, dtype=float)
    adjusted = np.full(len(p), np.nan)
    adjusted[np.isfinite(p)] = false_discovery_control(p[np.isfinite(p)])
    return adjusted
