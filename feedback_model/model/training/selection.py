"""The smallest set of cues that keeps the accuracy.

Recursive elimination ranks the cues: fit, drop the third with the least mean |SHAP|, and fit again. Forward selection
then adds them back in that order, and stops at the first set whose held-out Pearson r is within `TOLERANCE` of the
r of all cues. A fold's held-out rows take no part in its ranking or in where it stops.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import xgboost

from feedback_model.model.training.metrics import estimate
from feedback_model.stats.estimates import pearson
from feedback_model.stats.resampling import Resampler

TOLERANCE = 0.005
SHAP_ROWS = 1000

Fit = Callable[[pd.DataFrame, np.ndarray], xgboost.Booster]


@dataclass(frozen=True)
class Selection:
    """What `select_cues` found.

    curve: `cues` (how many), and the held-out `pearson` with its 95% interval `low` to `high`; None where undefined.
    selected: the set chosen on all the data: the kept cues, then the others from the most important down.
    by_fold: for each fold, in the order of its label, the set chosen from its training part alone. Validate with
        these: `selected` has seen every rating, and so has the choice of a point on the curve.
    """

    curve: list[dict[str, float | None]]
    selected: list[str]
    by_fold: list[list[str]]


def select_cues(
    cues: pd.DataFrame,
    ratings: np.ndarray,
    groups: np.ndarray,
    folds: np.ndarray,
    *,
    fit: Fit,
    seed: int,
    keep: Sequence[str] = (),
) -> Selection:
    """Choose among the columns of `cues`. `ratings`, `groups` and `folds` have a value for each row.

    `fit` gets some rows and columns of `cues`, with their index, and those rows' ratings. Every set holds `keep`.
    Intervals resample whole groups. Seventy cues in five folds take about 150 fits, most of them on few columns.
    """
    if unknown := [name for name in keep if name not in cues.columns]:
        raise ValueError(f"cannot keep {unknown}: there is no such cue")
    search = _Search(cues, np.asarray(ratings, dtype=float), fit, list(dict.fromkeys(keep)), seed)
    codes, folds = pd.factorize(np.asarray(groups))[0], np.asarray(folds)
    predictions = np.empty((len(search.sizes), len(cues)))
    by_fold = []
    for fold in np.unique(folds):
        training, held_out = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        inner, check = _split(training, codes, seed)
        order = search.rank(inner)
        by_fold.append(order[: search.enough(search.forward(order, inner, check), check)])
        predictions[:, held_out] = search.forward(order, training, held_out)
    everything, resampler = np.arange(len(cues)), Resampler(codes, seed)
    curve = [
        {"cues": size, **_with_interval(resampler, predicted, search.ratings)}
        for size, predicted in zip(search.sizes, predictions, strict=True)
    ]
    return Selection(curve, search.rank(everything)[: search.enough(predictions, everything)], by_fold)


@dataclass(frozen=True)
class _Search:
    cues: pd.DataFrame
    ratings: np.ndarray
    fit: Fit
    keep: list[str]
    seed: int

    @property
    def sizes(self) -> list[int]:
        """Each set adds half again to the cues that are free to go: 1, 2, 3, 5, 8, 12, 18, ... and all."""
        free = self.cues.shape[1] - len(self.keep)
        added = [0 if self.keep else 1]
        while added[-1] < free:
            step = max(1, (added[-1] + 1) // 2)
            added.append(added[-1] + step if added[-1] + 1.5 * step <= free else free)
        return [len(self.keep) + count for count in added]

    def rank(self, rows: np.ndarray) -> list[str]:
        """Recursive elimination on `rows`: all cues, the last to be dropped first."""
        sample = np.random.default_rng(self.seed).permutation(rows)[:SHAP_ROWS]
        alive = [name for name in self.cues.columns if name not in self.keep]
        dropped: list[str] = []
        while alive:
            names = [*self.keep, *alive]
            shap = self._fit(names, rows).predict(self._matrix(names, sample), pred_contribs=True)
            importance = np.abs(shap[:, len(self.keep) : -1]).mean(axis=0)
            alive = [alive[index] for index in np.argsort(-importance, kind="stable")]
            survivors = 2 * len(alive) // 3 if len(alive) > 6 else 0
            alive, dropped = alive[:survivors], alive[survivors:] + dropped
        return [*self.keep, *dropped]

    def forward(self, order: list[str], training: np.ndarray, held_out: np.ndarray) -> np.ndarray:
        """Predictions [size, held-out row] from the first cues of `order`."""
        predictions = np.empty((len(self.sizes), len(held_out)))
        for index, size in enumerate(self.sizes if len(held_out) else []):
            predictions[index] = self._fit(order[:size], training).predict(self._matrix(order[:size], held_out))
        return predictions

    def enough(self, predictions: np.ndarray, rows: np.ndarray) -> int:
        """The first size that keeps the accuracy, or all cues if there is too little data to tell."""
        accuracy = [pearson(predicted, self.ratings[rows]) for predicted in predictions]
        kept = (size for size, r in zip(self.sizes, accuracy, strict=True) if r >= accuracy[-1] - TOLERANCE)
        return next(kept, self.sizes[-1])

    def _fit(self, names: list[str], rows: np.ndarray) -> xgboost.Booster:
        return self.fit(self._part(names, rows), self.ratings[rows])

    def _matrix(self, names: list[str], rows: np.ndarray) -> xgboost.DMatrix:
        return xgboost.DMatrix(self._part(names, rows))

    def _part(self, names: list[str], rows: np.ndarray) -> pd.DataFrame:
        return self.cues[names].iloc[rows]


def _split(rows: np.ndarray, groups: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Set aside a quarter of the groups, on which to decide where to stop."""
    present = np.random.default_rng(seed).permutation(np.unique(groups[rows]))
    aside = np.isin(groups[rows], present[: len(present) // 4])
    return rows[~aside], rows[aside]


def _with_interval(resampler: Resampler, predicted: np.ndarray, ratings: np.ndarray) -> dict[str, float | None]:
    found = estimate(resampler.pearson(predicted, ratings))
    return {"pearson": found["value"], "low": found["low"], "high": found["high"]}
