"""Which rows of two systems are set against each other, and what is independent among them.

Every comparison is the same sum: replies are averaged within a conversation, conversations within a scenario if they
are paired by one, and the two sides' means are subtracted. So scores, SHAP values, cues and skills all go through
`Contrast.difference`, and parts add up to their whole.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from feedback_model.stats.intervals import Estimate, sum_of_means

REPLIES, SCENARIOS, UNPAIRED = "replies", "scenarios", "unpaired"


def group_means(values: np.ndarray, codes: np.ndarray, size: int) -> np.ndarray:
    """The mean of the defined values for each code, or NaN where it has none."""
    defined = np.isfinite(values)
    counts = np.bincount(codes, defined, size)
    totals = np.bincount(codes, np.where(defined, values, 0), size)
    return np.divide(totals, counts, out=np.full(size, np.nan), where=counts > 0)


@dataclass(frozen=True)
class Keys:
    """A whole number for each row of a dataset. A unit is a conversation, or the scenario that pairs it."""

    conversation: np.ndarray
    unit: np.ndarray
    cluster: np.ndarray


class Side:
    """Some rows of one system. `conversation` numbers them by conversation, and `unit` numbers those by unit."""

    def __init__(self, rows: np.ndarray, keys: Keys) -> None:
        self.rows, self.keys = rows, keys
        _, first, self.conversation = np.unique(keys.conversation[rows], return_index=True, return_inverse=True)
        _, leading, self.unit = np.unique(keys.unit[rows[first]], return_index=True, return_inverse=True)
        self.conversations, self.units = len(first), len(leading)
        self.conversation_clusters = keys.cluster[rows[first]]
        self.clusters = self.conversation_clusters[leading]

    def where(self, mask: np.ndarray) -> "Side":
        return Side(self.rows[mask[self.rows]], self.keys)

    @cached_property
    def weights(self) -> np.ndarray:
        """Each row's share in the side's mean."""
        replies, conversations = np.bincount(self.conversation), np.bincount(self.unit)
        return 1 / (replies * conversations[self.unit] * self.units)[self.conversation]

    def pick(self, values: ArrayLike) -> np.ndarray:
        """This side's values, from one for each row of the dataset."""
        return np.asarray(values)[self.rows].astype(float)

    def by_conversation(self, picked: np.ndarray) -> np.ndarray:
        return group_means(picked, self.conversation, self.conversations)

    def by_unit(self, picked: np.ndarray) -> np.ndarray:
        return group_means(self.by_conversation(picked), self.unit, self.units)

    def refit_means(self, refits: np.ndarray) -> np.ndarray:
        return self.weights @ refits[self.rows]

    def mean(self, values: ArrayLike, refits: np.ndarray | None = None) -> Estimate:
        estimate = sum_of_means([(1, self.by_unit(self.pick(values)), self.clusters)])
        return estimate if refits is None else estimate.with_refits(self.refit_means(refits))


@dataclass(frozen=True)
class Contrast:
    """System `b` against system `a`. In a paired design the two sides' units are in the same order."""

    a: str
    b: str
    design: str
    first: Side
    second: Side
    note: str = ""

    @property
    def paired(self) -> bool:
        return self.design != UNPAIRED

    @property
    def n(self) -> int:
        """Conversations: on each side when paired, and on both together when not."""
        sizes = self.first.conversations, self.second.conversations
        return min(sizes) if self.paired else sum(sizes)

    def where(self, mask: ArrayLike) -> "Contrast":
        """Only the rows of the dataset that `mask` keeps. A pair goes when either half does."""
        keep = np.array(mask, dtype=bool)
        first, second = self.first.rows, self.second.rows
        if self.design == REPLIES:
            keep[first] = keep[second] = keep[first] & keep[second]
        elif self.design == SCENARIOS:
            unit = self.first.keys.unit
            keep &= np.isin(unit, np.intersect1d(unit[first[keep[first]]], unit[second[keep[second]]]))
        return replace(self, first=self.first.where(keep), second=self.second.where(keep))

    def units(self, values: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """Each side's value for each unit. In a paired design, a value is undefined if its partner is."""
        a, b = self.first.pick(values), self.second.pick(values)
        if self.design == REPLIES:
            a, b = _jointly(a, b)
        a, b = self.first.by_unit(a), self.second.by_unit(b)
        return _jointly(a, b) if self.paired else (a, b)

    def means(self, values: ArrayLike) -> tuple[float, float]:
        a, b = (float(np.nanmean(side)) if np.isfinite(side).any() else math.nan for side in self.units(values))
        return a, b

    @cached_property
    def clusters(self) -> tuple[np.ndarray, np.ndarray]:
        """Each side's cluster for each unit. Where groups cut across scenarios, the scenario is the cluster."""
        if self._crossed:
            return np.arange(self.first.units), np.arange(self.second.units)
        return self.first.clusters, self.second.clusters

    def difference(self, values: ArrayLike, refits: np.ndarray | None = None) -> Estimate:
        """`b` less `a`, for a value on each row of the dataset. `refits` has a column of them for each refit."""
        (a, b), (codes_a, codes_b) = self.units(values), self.clusters
        estimate = sum_of_means([(-1, a, codes_a), (1, b, codes_b)])
        if self._crossed:
            estimate = self._with_groups(estimate, values, self.first, b)
            estimate = self._with_groups(estimate, values, self.second, a)
        if refits is None:
            return estimate
        return estimate.with_refits(self.second.refit_means(refits) - self.first.refit_means(refits))

    @cached_property
    def _crossed(self) -> bool:
        return self.design == SCENARIOS and not all(
            np.array_equal(side.conversation_clusters, self.first.clusters[side.unit])
            for side in (self.first, self.second)
        )

    @staticmethod
    def _with_groups(estimate: Estimate, values: ArrayLike, side: Side, partners: np.ndarray) -> Estimate:
        """Multiway clustering: add what one side's groups contribute beyond its conversations."""
        if len(np.unique(side.conversation_clusters)) == side.conversations:
            return estimate
        gaps = side.by_conversation(side.pick(values)) - partners[side.unit]
        grouped = sum_of_means([(1, gaps, side.conversation_clusters)])
        alone = sum_of_means([(1, gaps, np.arange(len(gaps)))])
        if math.isnan(grouped.se) or math.isnan(estimate.se):
            return Estimate(estimate.value)
        excess = max(grouped.se**2 - alone.se**2, 0)
        return Estimate(estimate.value, math.sqrt(estimate.se**2 + excess), min(estimate.df, grouped.df))


def _jointly(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    both = np.isfinite(a) & np.isfinite(b)
    return np.where(both, a, np.nan), np.where(both, b, np.nan)
