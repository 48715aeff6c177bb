"""Accuracy, with 95% intervals from resampling whole groups of ratings."""

from typing import Any

import numpy as np

from feedback_model.stats.resampling import Resampler, percentile_interval

METRICS = ("pearson", "spearman", "rmse", "mae", "mape")


def estimate(values: np.ndarray) -> dict[str, float | None]:
    """From a statistic on the data and then on each resample: its value and interval, or None where undefined."""
    found = percentile_interval(values)
    return {name: None if np.isnan(found.low) else value for name, value in found._asdict().items()}


def accuracy(resampler: Resampler, scores: np.ndarray, ratings: np.ndarray) -> dict[str, np.ndarray]:
    """MAPE is in percent, and undefined unless all ratings are positive."""
    errors = np.abs(scores - ratings)
    return {
        "pearson": resampler.pearson(scores, ratings),
        "spearman": resampler.spearman(scores, ratings),
        "rmse": np.sqrt(resampler.mean(errors**2)),
        "mae": resampler.mean(errors),
        "mape": 100 * resampler.mean(errors / np.where(ratings > 0, ratings, np.nan)),
    }


def beats_constant(resampler: Resampler, scores: np.ndarray, ratings: np.ndarray) -> bool:
    """Whether the squared error is clearly below that of the mean rating."""
    saved = estimate(resampler.mean((ratings.mean() - ratings) ** 2 - (scores - ratings) ** 2))
    return (saved["low"] or 0) > 0


def macro_f1(resampler: Resampler, predicted: np.ndarray, true: np.ndarray) -> np.ndarray:
    scores = [
        2
        * resampler.mean((predicted == label) & (true == label))
        / np.maximum(resampler.mean(predicted == label) + resampler.mean(true == label), 1e-12)
        for label in np.unique(true)
    ]
    return np.asarray(np.mean(scores, axis=0))


def accuracy_table(
    predictions: dict[str, np.ndarray],
    ratings: np.ndarray,
    groups: np.ndarray,
    subsets: dict[str, np.ndarray],
    seed: int,
) -> list[dict[str, Any]]:
    """Every metric of every predictor, in each subset of the ratings."""
    table = []
    for subset, rows in subsets.items():
        resampler = Resampler(groups[rows], seed)
        for predictor, scores in predictions.items():
            for metric, values in accuracy(resampler, scores[rows], ratings[rows]).items():
                key = {"predictor": predictor, "subset": subset, "n": int(rows.sum()), "metric": metric}
                table.append(key | estimate(values))
    return table
