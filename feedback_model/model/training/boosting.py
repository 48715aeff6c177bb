"""Fit and tune the trees. They give a rating's distance from its source's mean, so no source's level is learned.

Where the signal is weak, as in the public corpora, the trends come first, so that a reply gets the credit for its own
content, and the trees fit the remainder. Where it is strong, that would hand a real cue's credit to length, so all
cues compete at once.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xgboost

from feedback_model.model.training.rated import Rated
from feedback_model.model.training.splicing import trees_of, with_trees
from feedback_model.model.training.trends import Trend, fit_slopes, staircase

_STEP = 20
_MOST_TREES = 300
_PATIENCE = 40  # trees without a gain
_STRONG = 0.25  # the share of held-out variance explained
_MANY_RATINGS = 4000  # enough for one more level in a tree
# Beyond these, a probability differs more with spelling and style than with meaning, so no tree may split there.
_TELLING = (0.1, 0.9)


class Rounds(NamedTuple):
    """How many trees are grown, and whether the trends come before them."""

    trees: int
    trends: bool = False


@dataclass(frozen=True)
class Recipe:
    """How trees are grown. `directions` keeps a cue to one sign. `probabilities` names the encoder's cues."""

    seed: int
    directions: Mapping[str, int] = field(default_factory=dict)
    trends: Mapping[str, Trend] = field(default_factory=dict)
    probabilities: Collection[str] = ()

    def fit(self, rated: Rated, rounds: Rounds) -> xgboost.Booster:
        growing = _Growing(self, rated, with_trends=rounds.trends)
        growing.grow(rounds.trees)
        return growing.finished()

    def tune(self, rated: Rated) -> Rounds:
        """Choose the rounds by cross-validation within these ratings."""
        if self.trends:
            rounds, error = self._search(rated, with_trends=True)
            if error >= (1 - _STRONG) * rated.weights @ rated.centred(rated.ratings) ** 2:
                return rounds
        return self._search(rated, with_trends=False)[0]

    def _search(self, rated: Rated, *, with_trends: bool) -> tuple[Rounds, float]:
        """Grow trees on all splits in step, until the held-out squared error stops falling."""
        splits = []
        for fold in np.unique(rated.folds):
            growing = _Growing(self, rated.where(rated.folds != fold), with_trends=with_trends)
            held = rated.where(rated.folds == fold)
            check = _unnamed(held.cues)
            splits.append((growing, held, check, growing.trend_values(check)))
        grown, trees, best = 0, 0, np.inf
        while grown < min(trees + _PATIENCE, _MOST_TREES):
            error = 0.0
            for growing, held, check, trends in splits:
                growing.grow(_STEP)
                predicted = held.pooled(trends + growing.booster.predict(check))
                error += float(held.weights @ held.centred(predicted - held.ratings) ** 2)
            grown += _STEP
            if error < best:
                best, trees = error, grown
        return Rounds(trees, with_trends), best


class _Growing:
    def __init__(self, recipe: Recipe, rated: Rated, *, with_trends: bool) -> None:
        names = list(rated.cues.columns)
        parameters: dict[str, Any] = {
            "max_depth": 4 if len(rated) >= _MANY_RATINGS else 3,
            "eta": 0.07,
            "subsample": 0.7,
            "colsample_bytree": 0.5,
            "min_child_weight": float(np.clip(len(rated) / 150, 3, 20)),
            "reg_lambda": float(np.clip(len(rated) / 200, 1, 30)),
            "max_bin": 32,
            "base_score": 0.0,
            "monotone_constraints": tuple(recipe.directions.get(name, 0) for name in names),
            "seed": recipe.seed,
            "nthread": 1,  # one thread gives the same trees on any machine, and is safe to fork after
        }
        telling = {name: rated.cues[name].clip(*_TELLING) for name in names if name in recipe.probabilities}
        self.rated, self.data = rated, _unnamed(rated.cues.assign(**telling))
        self.booster = xgboost.Booster(parameters, [self.data])
        trends = {name: trend for name, trend in recipe.trends.items() if name in names and with_trends}
        slopes = fit_slopes(rated, trends, recipe.directions) if trends else {}
        self.stairs = [
            staircase(trends[name], slope, rated.cues[name].to_numpy(float), names.index(name), len(names))
            for name, slope in slopes.items()
            if slope
        ]
        self.trends = self.trend_values(_unnamed(rated.cues))

    def trend_values(self, data: xgboost.DMatrix) -> np.ndarray:
        return with_trees(self.booster, self.stairs).predict(data) if self.stairs else np.zeros(data.num_row())

    def grow(self, trees: int) -> None:
        rated, done = self.rated, self.booster.num_boosted_rounds()
        shares = (rated.weights / rated.sizes)[rated.unit]
        for number in range(done, done + trees):
            # Squared error within the sources. The replies of a conversation share its error.
            predicted = rated.pooled(self.trends + self.booster.predict(self.data))
            errors = rated.centred(predicted - rated.ratings)
            self.booster.boost(self.data, number, grad=errors[rated.unit] * shares, hess=shares)

    def finished(self) -> xgboost.Booster:
        booster = with_trees(self.booster, [*self.stairs, *trees_of(self.booster)]) if self.stairs else self.booster
        booster.feature_names = list(self.rated.cues.columns)
        return booster


def _unnamed(cues: pd.DataFrame) -> xgboost.DMatrix:
    """XGBoost compares names at every round, which takes longer than growing a small tree."""
    return xgboost.DMatrix(cues.to_numpy(np.float32), nthread=1)


def matrix(cues: pd.DataFrame) -> xgboost.DMatrix:
    return xgboost.DMatrix(cues.to_numpy(np.float32), feature_names=list(cues.columns), nthread=1)
