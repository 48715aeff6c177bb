"""The association of each of many measures with one outcome, holding other things equal.

Each is a linear regression on one measure and the controls. The controls are taken out of both sides first (Frisch,
Waugh and Lovell), so that thousands of prompts or raters can each have their own mean at little cost.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.linalg import splu

from feedback_model.stats.intervals import Estimate, cluster_slope, crossed

# A measure of which the controls leave less than this share of the variance cannot be told from them.
_LEFT = 1e-4
# Lets factors overlap, as raters nested in systems do. Each overlap shows as a pivot of about this size.
_RIDGE = 1e-9
# The values that are worked on together, which bounds the memory.
_CELLS = 10_000_000
# Chosen on shuffled ratings (benchmarks/calibration.py): 1 wastes much power, and no limit lets rare cues through.
_DF_FACTOR = 3


@dataclass(frozen=True)
class Controls:
    """What is held equal. `numbers` enter as straight lines, and each code of a factor has its own mean."""

    numbers: Sequence[np.ndarray] = ()
    factors: Sequence[np.ndarray] = ()

    def __add__(self, other: "Controls") -> "Controls":
        return Controls([*self.numbers, *other.numbers], [*self.factors, *other.factors])

    def take(self, rows: np.ndarray) -> "Controls":
        return Controls([each[rows] for each in self.numbers], [each[rows] for each in self.factors])


def standardized(values: np.ndarray) -> np.ndarray:
    """Each column less its mean, in its own standard deviations. A constant column becomes zeros."""
    varies = np.ptp(values, axis=0) > 0
    return (values - values.mean(axis=0)) / np.where(varies, values.std(axis=0), np.inf)


def residuals(values: np.ndarray, controls: Controls) -> tuple[np.ndarray, int]:
    """What a regression on the controls leaves of each column, and how many parameters it took."""
    rows, width = values.shape
    numbers = [standardized(each) for each in controls.numbers]
    left, parameters = _less_means(np.column_stack([values, *numbers]), controls.factors or [np.zeros(rows)])
    left, lines = left[:, :width], left[:, width:]
    lines = lines[:, (lines**2).mean(axis=0) > _LEFT]
    slopes, _, rank, _ = np.linalg.lstsq(lines, left, rcond=1e-6)
    return left - lines @ slopes, parameters + int(rank)


def _less_means(values: np.ndarray, factors: Sequence[np.ndarray]) -> tuple[np.ndarray, int]:
    ones, rows = np.ones(len(values)), np.arange(len(values))
    dummies = sparse.hstack([sparse.csc_array((ones, (rows, pd.factorize(each)[0]))) for each in factors])
    gram = dummies.T @ dummies + _RIDGE * sparse.identity(dummies.shape[1])
    solver = splu(sparse.csc_array(gram), diag_pivot_thresh=0, options={"SymmetricMode": True})
    rank = int((np.abs(solver.U.diagonal()) > 1e-3).sum())
    return values - dummies @ solver.solve(dummies.T @ values), rank


def associations(
    measures: np.ndarray, outcome: np.ndarray, controls: Controls, clusterings: Sequence[np.ndarray]
) -> list[Estimate]:
    """For each column of `measures`, standard deviations of the outcome per standard deviation of the measure.

    A column uses the rows on which it is defined. Rows may be alike within any cluster of `clusterings`, which are
    codes; the first is the main one, such as the conversation.

    >>> x = np.array([[1.0], [2], [3], [4]])
    >>> round(associations(x, np.array([1.0, 3, 2, 4]), Controls(), [np.arange(4)])[0].value, 2)
    0.8
    """
    defined = np.isfinite(measures)
    at_once = max(_CELLS // max(len(outcome), 1), 1)
    alike: dict[tuple[bytes, int], list[int]] = {}
    for column in range(measures.shape[1]):
        alike.setdefault((np.packbits(defined[:, column]).tobytes(), column // at_once), []).append(column)
    found = [Estimate(math.nan)] * measures.shape[1]
    for columns in alike.values():
        rows = np.flatnonzero(defined[:, columns[0]])
        if len(rows) > 2 and np.ptp(outcome[rows]) > 0:
            both = standardized(np.column_stack([outcome[rows], measures[:, columns][rows]]))
            slopes = _slopes(both, controls.take(rows), [each[rows] for each in clusterings])
            for column, slope in zip(columns, slopes, strict=True):
                found[column] = slope
    return found


@dataclass(frozen=True)
class _Clustering:
    """`inflation` gives back the variance that the fit took from the residuals: none for means nested in a cluster."""

    codes: np.ndarray
    inflation: float

    @classmethod
    def of(cls, labels: np.ndarray, controls: Controls, freedom: int) -> "_Clustering":
        codes = pd.factorize(labels)[0]
        sizes = [(len(np.unique(each)), len(np.unique(crossed(each, codes)))) for each in controls.factors]
        nested = max((levels for levels, cells in sizes if levels == cells), default=1)
        return cls(codes, math.sqrt(max((len(codes) - nested - 1) / freedom, 1)))

    def slope(self, x: np.ndarray, y: np.ndarray) -> Estimate:
        found = cluster_slope(x, y, np.ones(len(x)), self.codes)
        return Estimate(found.value, found.se * self.inflation, found.df)


def _not_below_classical(clustered: Estimate, x: np.ndarray, y: np.ndarray, freedom: int) -> Estimate:
    """The classical error, widened by whatever the clustered one has beyond it.

    The clustered error alone is far too small for a rare measure whose few rows happen to agree. The classical one is
    too bold when those few meet a rare rating, so the degrees of freedom stay tied to the clusters that count.
    """
    se = math.sqrt(np.square(y - clustered.value * x).sum() / freedom / (x @ x))
    classical = Estimate(clustered.value, se, freedom)
    found = classical.also_clustered(clustered, classical)
    return Estimate(found.value, found.se, min(found.df, _DF_FACTOR * clustered.df))


def _slopes(both: np.ndarray, controls: Controls, clusterings: Sequence[np.ndarray]) -> list[Estimate]:
    """The slope of the first column on each of the others."""
    left, parameters = residuals(both, controls)
    y, freedom = left[:, 0], len(left) - parameters - 1
    if freedom < 2:
        return [Estimate(math.nan)] * (left.shape[1] - 1)
    main, *others = (_Clustering.of(each, controls, freedom) for each in clusterings)
    cells = [_Clustering.of(crossed(main.codes, other.codes), controls, freedom) for other in others]
    found = []
    for x in np.ascontiguousarray(left[:, 1:].T):
        estimate = main.slope(x, y) if x @ x > _LEFT * len(x) else Estimate(math.nan)
        if not math.isnan(estimate.se):
            estimate = _not_below_classical(estimate, x, y, freedom)
            for other, cell in zip(others, cells, strict=True):
                estimate = estimate.also_clustered(other.slope(x, y), cell.slope(x, y))
        found.append(estimate)
    return found
