"""Accuracy, with 95% intervals from resampling whole groups of ratings."""

from typing import Any

import numpy as np
import pandas as pd

RESAMPLES = 1000
METRICS = ("pearson", "spearman", "rmse", "mae", "mape")


def estimate(values: np.ndarray) -> dict[str, float | None]:
    """From a statistic on the data and then on each resample: its value and interval, or None where undefined."""
    again = values[1:][np.isfinite(values[1:])]
    if not np.isfinite(values[0]) or not len(again):
        return {"value": None, "low": None, "high": None}
    low, high = np.quantile(again, [0.025, 0.975])
    return {"value": float(values[0]), "low": float(low), "high": float(high)}


class Resampler:
    """Every method gives its statistic on the data, then on each resample. All share the resamples, so they pair."""

    def __init__(self, groups: np.ndarray, seed: int) -> None:
        self._groups, names = pd.factorize(groups)
        draws = np.random.default_rng(seed).multinomial(len(names), np.full(len(names), 1 / len(names)), RESAMPLES)
        self._counts = np.vstack([np.ones(len(names)), draws])
        self._sizes = self._counts @ np.bincount(self._groups)

    def mean(self, values: np.ndarray) -> np.ndarray:
        return self._counts @ np.bincount(self._groups, values) / self._sizes

    def pearson(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        a, b = a - a.mean(), b - b.mean()
        mean_a, mean_b = self.mean(a), self.mean(b)
        spread = (self.mean(a * a) - mean_a**2) * (self.mean(b * b) - mean_b**2)
        return (self.mean(a * b) - mean_a * mean_b) / np.sqrt(np.where(spread > 1e-24, spread, np.nan))

    def accuracy(self, scores: np.ndarray, ratings: np.ndarray) -> dict[str, np.ndarray]:
        """MAPE is in percent, and undefined unless all ratings are positive. Spearman resamples fixed ranks."""
        errors = np.abs(scores - ratings)
        return {
            "pearson": self.pearson(scores, ratings),
            "spearman": self.pearson(*(pd.Series(values).rank().to_numpy() for values in (scores, ratings))),
            "rmse": np.sqrt(self.mean(errors**2)),
            "mae": self.mean(errors),
            "mape": 100 * self.mean(errors / np.where(ratings > 0, ratings, np.nan)),
        }

    def macro_f1(self, predicted: np.ndarray, true: np.ndarray) -> np.ndarray:
        scores = [
            2
            * self.mean((predicted == label) & (true == label))
            / np.maximum(self.mean(predicted == label) + self.mean(true == label), 1e-12)
            for label in np.unique(true)
        ]
        return np.asarray(np.mean(scores, axis=0))


def accuracy_table(
    predictions: dict[str, np.ndarray], ratings: np.ndarray, groups: np.ndarray, sources: np.ndarray, seed: int
) -> list[dict[str, Any]]:
    """Every metric of every predictor, overall and, where there are several, within each input."""
    names = list(dict.fromkeys(sources))
    subsets = [("overall", np.ones(len(ratings), dtype=bool))] + [
        (name, sources == name) for name in names if names[1:]
    ]
    table = []
    for subset, rows in subsets:
        resampler = Resampler(groups[rows], seed)
        for predictor, scores in predictions.items():
            for metric, values in resampler.accuracy(scores[rows], ratings[rows]).items():
                # A constant varies only from fold to fold, which is no correlation worth the name.
                undefined = predictor == "constant" and metric in ("pearson", "spearman")
                key = {"predictor": predictor, "subset": subset, "n": int(rows.sum()), "metric": metric}
                table.append(key | estimate(values * np.nan if undefined else values))
    return table
