"""Cues and the ratings to predict. A rating judges one row or, for a conversation, the mean of several."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

SHARED = 0.1  # how far the ratings of one conversation are taken to correlate, beyond what its cues explain


def rating_weights(owners: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """A rating counts less the more of them its conversation has, and its source. The mean weight is 1.

    A source's say grows with the square root of its size, so that a large one does not drown the others.
    """
    weights = 1 / (1 + SHARED * (np.bincount(owners)[owners] - 1)) / np.sqrt(np.bincount(sources)[sources])
    return weights / weights.mean()


@dataclass(frozen=True)
class Rated:
    """`unit` gives each row of `cues` the position of its rating, and never falls. The rest have an entry per rating.

    `ratings` are all on the scale of source 0. A source's level is never learned from: see `centred`.
    """

    cues: pd.DataFrame
    unit: np.ndarray
    ratings: np.ndarray
    sources: np.ndarray
    groups: np.ndarray
    folds: np.ndarray
    weights: np.ndarray

    def __len__(self) -> int:
        return len(self.ratings)

    @cached_property
    def sizes(self) -> np.ndarray:
        """The number of rows behind each rating."""
        return np.bincount(self.unit, minlength=len(self))

    def where(self, kept: np.ndarray) -> "Rated":
        """The ratings that a mask picks, with their rows."""
        rows = kept[self.unit]
        per_rating = (values[kept] for values in (self.ratings, self.sources, self.groups, self.folds, self.weights))
        return Rated(self.cues[rows], (np.cumsum(kept) - 1)[self.unit[rows]], *per_rating)

    def reading(self, names: Sequence[str]) -> "Rated":
        return replace(self, cues=self.cues[list(names)])

    def flat(self) -> "Rated":
        """A row per rating, with the mean of each cue."""
        return replace(self, cues=self.cues.groupby(self.unit).mean(), unit=np.arange(len(self)))

    def pooled(self, values: np.ndarray) -> np.ndarray:
        """From a value per row, the mean for each rating."""
        return np.bincount(self.unit, values, len(self)) / self.sizes

    def centred(self, values: np.ndarray) -> np.ndarray:
        """From a value per rating, its distance from its source's mean."""
        means = np.bincount(self.sources, values) / np.maximum(np.bincount(self.sources), 1)
        return values - means[self.sources]
