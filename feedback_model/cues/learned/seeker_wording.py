"""What the seeker's own words say about their ratings: a ridge regression, and the one cue that learns from ratings."""

from itertools import combinations_with_replacement
from typing import Self

import numpy as np
from scipy import sparse

from feedback_model.cues.features import Features
from feedback_model.cues.learned.part import Lesson, Part

_MEMORY = 20  # exchanges
_DECAY = 0.85


def _memory(batch: Features) -> sparse.csr_matrix:
    """How much each seeker text counts for each row: less if it is old or very short, and never if it is later."""
    rows, back = np.nonzero(batch.position[:, None] >= np.arange(_MEMORY))
    texts = batch.exchange[rows] - back
    weights = _DECAY**back * np.sqrt(np.minimum(batch.seeker.words[texts], 12) / 12)
    weights /= np.sqrt(np.bincount(rows, weights**2) + 0.3)[rows]
    return sparse.csr_matrix((weights, (rows, texts)), shape=(batch.rows, batch.seeker.texts))


def _regress(inputs: sparse.csr_matrix, ratings: np.ndarray) -> np.ndarray:
    """A weight per term, then the intercept. Predictions are in standard deviations of the ratings."""
    from sklearn.linear_model import Ridge

    fitted = Ridge(alpha=12, solver="sparse_cg", tol=1e-3).fit(
        inputs, (ratings - ratings.mean()) / (ratings.std() or 1)
    )
    return np.append(fitted.coef_, fitted.intercept_).astype(np.float16)


def _rated(batch: Features, ratings: np.ndarray) -> tuple[sparse.csr_matrix, np.ndarray, np.ndarray]:
    """The rated rows' inputs, ratings and folds."""
    rated = ~np.isnan(ratings)
    return _memory(batch)[rated] @ batch.seeker_terms.bag, ratings[rated], batch.fold[rated]


class SeekerWording(Part[np.ndarray]):
    name = "seeker_wording"

    @classmethod
    def fit(cls, lesson: Lesson) -> Self | None:
        if lesson.ratings is None:
            return None
        inputs, ratings, _ = _rated(lesson.batch, lesson.ratings)
        rated = ~np.isnan(lesson.ratings)
        weights = lesson.per_fold(lambda rows: _regress(inputs[rows[rated]], ratings[rows[rated]]))
        return cls({cls.name: weights}, lesson.origin)

    def measure(self, batch: Features) -> np.ndarray:
        memory, values = _memory(batch), np.empty(batch.rows)
        for rows, weights in self.by_fold(batch):
            values[rows] = memory[rows] @ (batch.seeker_terms.bag @ weights[:-1]) + weights[-1]
        return values


def nested(batch: Features, ratings: np.ndarray) -> dict[int, np.ndarray]:
    """For each held-out fold, values for the rated rows that owe nothing to its ratings, nor to the row's own fold's.

    `ratings` has a value per row, NaN where there is none.
    """
    inputs, ratings, folds = _rated(batch, ratings)
    numbers = range(folds.max() + 1)
    found = {fold: np.empty(len(ratings)) for fold in numbers}
    for first, second in combinations_with_replacement(numbers, 2):
        rows = ~np.isin(folds, (first, second))
        fitted = _regress(inputs[rows], ratings[rows]).astype(float)
        values = inputs @ fitted[:-1] + fitted[-1]
        found[first][folds == second], found[second][folds == first] = values[folds == second], values[folds == first]
    return found
