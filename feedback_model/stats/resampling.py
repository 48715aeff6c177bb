"""The cluster bootstrap: rows that belong together, such as a conversation's replies, are drawn together."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike


class Bounded(NamedTuple):
    """A value and its 95% interval. NaN stands for undefined."""

    value: float = np.nan
    low: float = np.nan
    high: float = np.nan


def percentile_interval(values: np.ndarray) -> Bounded:
    """From a statistic on the data and then on each resample, as a `Resampler` gives it."""
    again = values[1:][np.isfinite(values[1:])]
    if not np.isfinite(values[0]) or not len(again):
        return Bounded(float(values[0]))
    low, high = np.quantile(again, [0.025, 0.975])
    return Bounded(float(values[0]), float(low), float(high))


class Resampler:
    """Every method gives its statistic on the data, then on each resample. All share the resamples, so they pair.

    >>> percentile_interval(Resampler(["a", "a", "b", "c"], seed=0).mean(np.array([1, 1, 2, 4])))
    Bounded(value=2.0, low=1.0, high=4.0)
    """

    def __init__(self, clusters: ArrayLike, seed: int, *, draws: int = 1000) -> None:
        self._codes, names = pd.factorize(np.asarray(clusters), use_na_sentinel=False)
        self.clusters = len(names)
        self._seed, self._draws = seed, draws

    def each(self, statistic: Callable[[np.ndarray], float]) -> np.ndarray:
        """Any statistic. It is given the positions of the rows that were drawn."""
        rows = np.arange(len(self._codes))
        return np.array([statistic(np.repeat(rows, times[self._codes])) for times in self._times_drawn()])

    def mean(self, values: np.ndarray) -> np.ndarray:
        return self._counts @ np.bincount(self._codes, values) / self._sizes

    def pearson(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        a, b = a - a.mean(), b - b.mean()
        mean_a, mean_b = self.mean(a), self.mean(b)
        spread = (self.mean(a * a) - mean_a**2) * (self.mean(b * b) - mean_b**2)
        return (self.mean(a * b) - mean_a * mean_b) / np.sqrt(np.where(spread > 1e-24, spread, np.nan))

    def spearman(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """The ranks are those of the data: a resample is not ranked again."""
        return self.pearson(pd.Series(a).rank().to_numpy(), pd.Series(b).rank().to_numpy())

    def _times_drawn(self) -> Iterator[np.ndarray]:
        random, chances = np.random.default_rng(self._seed), np.full(self.clusters, 1 / self.clusters)
        yield np.ones(self.clusters, dtype=int)
        for _ in range(self._draws):
            yield random.multinomial(self.clusters, chances)

    @cached_property
    def _counts(self) -> np.ndarray:
        return np.array(list(self._times_drawn()), dtype=float)

    @cached_property
    def _sizes(self) -> np.ndarray:
        return self._counts @ np.bincount(self._codes)
