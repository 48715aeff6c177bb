"""95% intervals for rows that come in clusters, such as the replies of a conversation."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from feedback_model.stats.intervals import cluster_mean
from feedback_model.stats.resampling import Bounded, Resampler, percentile_interval

Statistic = Callable[[np.ndarray, np.ndarray], float]


def clustered_mean(values: ArrayLike, clusters: ArrayLike) -> Bounded:
    mean = cluster_mean(values, clusters)
    return Bounded(mean.value, *mean.interval())


def clustered_share(hits: ArrayLike, clusters: ArrayLike) -> Bounded:
    """The share of true rows, with a Wilson interval at the effective sample size.

    With no hits, or only hits, the rows do not show how alike a cluster's are, so each cluster counts as one row.
    """
    mean = cluster_mean(hits, clusters)
    share, rows = mean.value, np.size(hits)
    if np.isnan(mean.se):
        return Bounded(share)
    size = len(np.unique(clusters)) if share in (0, 1) else min(rows, share * (1 - share) / max(mean.se**2, 1e-12))
    square = float(stats.t.ppf(0.975, mean.df)) ** 2
    centre = (share + square / (2 * size)) / (1 + square / size)
    half = (square * (share * (1 - share) / size + square / (4 * size**2))) ** 0.5 / (1 + square / size)
    return Bounded(share, min(share, max(0.0, centre - half)), max(share, min(1.0, centre + half)))


def resampled(
    statistic: Statistic,
    truth: ArrayLike,
    guess: ArrayLike,
    clusters: ArrayLike,
    *,
    seed: int,
    draws: int = 500,
    fewest: int = 5,
) -> Bounded:
    """`statistic(truth, guess)`, with a percentile interval from resampling whole clusters.

    Under `fewest` clusters there is no interval: a bootstrap has too few different resamples to mean anything.
    """
    first, second = np.asarray(truth, dtype=float), np.asarray(guess, dtype=float)
    value, resampler = statistic(first, second), Resampler(clusters, seed, draws=draws)
    if np.isnan(value) or resampler.clusters < fewest:
        return Bounded(value)
    return percentile_interval(resampler.each(lambda rows: statistic(first[rows], second[rows])))


def pearson(truth: np.ndarray, guess: np.ndarray) -> float:
    if len(truth) < 3 or np.ptp(truth) == 0 or np.ptp(guess) == 0:
        return np.nan
    return float(np.corrcoef(truth, guess)[0, 1])


def spearman(truth: np.ndarray, guess: np.ndarray) -> float:
    return pearson(stats.rankdata(truth), stats.rankdata(guess))


def auc(truth: np.ndarray, guess: np.ndarray) -> float:
    """The chance that a true row outranks a false one; ties count half. For a yes-or-no guess, balanced accuracy."""
    true = truth == 1
    hits, misses = int(true.sum()), int((~true).sum())
    if not hits or not misses:
        return np.nan
    return float((stats.rankdata(guess)[true].sum() - hits * (hits + 1) / 2) / (hits * misses))


def verdict(value: float, *, at_least: float | None = None, at_most: float | None = None) -> str:
    """Whether the estimate itself, not its interval, lies within the bounds."""
    if np.isnan(value):
        return "not measured"
    if at_least is None and at_most is None:
        return "no target"
    return "met" if (at_least is None or value >= at_least) and (at_most is None or value <= at_most) else "missed"
