"""80% intervals for a rating, from how far held-out ratings fell from their scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

_BANDS = 5
_FEWEST_PER_BAND = 200


@dataclass(frozen=True)
class Intervals:
    """A low and a high percentile of the error at a few scores. Low scores are less certain than high ones."""

    scores: Sequence[float]
    below: Sequence[float]
    above: Sequence[float]
    scale: Sequence[float]

    def around(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The ends of each score's interval, kept within the scale but always holding the score."""
        low, high = (
            np.clip(scores + np.interp(scores, self.scores, errors), self.scale[0], self.scale[1])
            for errors in (self.below, self.above)
        )
        return np.minimum(low, scores), np.maximum(high, scores)

    def holds(self, scores: np.ndarray, ratings: np.ndarray) -> np.ndarray:
        low, high = self.around(scores)
        return (low <= ratings) & (ratings <= high)


def fit_intervals(scores: np.ndarray, ratings: np.ndarray, scale: Sequence[float]) -> Intervals:
    """Start from 10% in each tail. Where many ratings sit at an end of the scale, that holds too many, so narrow it."""
    bands = np.array_split(np.argsort(scores, kind="stable"), np.clip(len(scores) // _FEWEST_PER_BAND, 1, _BANDS))
    middles = [float(np.median(scores[band])) for band in bands]

    def with_tails(tail: float) -> Intervals:
        errors = np.array([np.quantile((ratings - scores)[band], [tail, 1 - tail], method="weibull") for band in bands])
        return Intervals(middles, errors[:, 0].tolist(), errors[:, 1].tolist(), list(scale))

    candidates = [with_tails(tail) for tail in np.linspace(0.1, 0.2, 21)]
    return [candidates[0], *(each for each in candidates if each.holds(scores, ratings).mean() >= 0.81)][-1]


def coverage(scores: np.ndarray, ratings: np.ndarray, folds: np.ndarray, scale: Sequence[float]) -> float:
    """The share of ratings inside intervals that were fitted on the other folds."""
    inside = 0
    for fold in np.unique(folds):
        held = folds == fold
        inside += int(fit_intervals(scores[~held], ratings[~held], scale).holds(scores[held], ratings[held]).sum())
    return inside / len(scores)
