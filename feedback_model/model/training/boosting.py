"""Fit and tune the trees. They give a rating's distance from its source's mean, so no source's level is learned.

Where the signal is weak, as in the public corpora, they grow in phases. The trends come first, so that a reply gets the
credit for its own content. The next trees read context and length. The last read what the counselor said, and the
position, and are credited only with the remainder. Where the signal is strong, that caution would hand a real cue's
credit to its neighbours, so all cues compete at once.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xgboost

from feedback_model.model.training.rated import Rated
from feedback_model.model.training.splicing import trees_of, with_trees
from feedback_model.model.training.trends import Trend, fit_slopes, staircase

_STEP = 20
_MOST_ROUNDS = 400
_FEWEST_ROUNDS = (20, 40, 40)
_STRONG = 0.25  # the share of held-out variance explained


class Rounds(NamedTuple):
    """How many trees read context and length, the counselor's cues, and all cues. The last kind has no trends."""

    context: int = 0
    counselor: int = 0
    together: int = 0


@dataclass(frozen=True)
class Recipe:
    """How trees are grown. `directions` keeps a cue to one sign. `context` and `counselor` name each phase's cues."""

    seed: int
    context: frozenset[str] = frozenset()
    counselor: frozenset[str] = frozenset()
    directions: Mapping[str, int] = field(default_factory=dict)
    trends: Mapping[str, Trend] = field(default_factory=dict)

    def fit(self, rated: Rated, rounds: Rounds) -> xgboost.Booster:
        growing = _Growing(self, rated, with_trends=not rounds.together)
        for phase, count in enumerate(rounds):
            growing.grow(phase, count)
        return growing.finished()

    def tune(self, rated: Rated) -> Rounds:
        """Choose the phases and their lengths by cross-validation within these ratings."""
        if self.counselor:
            rounds, error = self._search(rated, (0, 1))
            if error >= (1 - _STRONG) * (rated.centred(rated.ratings) ** 2).sum():
                return rounds
        return self._search(rated, (2,))[0]

    def _search(self, rated: Rated, phases: Sequence[int]) -> tuple[Rounds, float]:
        """Grow trees on all splits in step, and end each phase when the held-out squared error stops falling."""
        splits = []
        for fold in np.unique(rated.folds):
            growing = _Growing(self, rated.where(rated.folds != fold), with_trends=2 not in phases)
            held = rated.where(rated.folds == fold)
            check = _unnamed(held.cues)
            splits.append((growing, held, check, growing.trend_values(check)))
        rounds = [0, 0, 0]
        for phase in phases:
            best = np.inf
            while rounds[phase] < _MOST_ROUNDS:
                error = 0.0
                for growing, held, check, trends in splits:
                    growing.grow(phase, _STEP)
                    predicted = held.pooled(trends + growing.booster.predict(check))
                    error += float((held.centred(predicted - held.ratings) ** 2).sum())
                if error >= best and rounds[phase] >= _FEWEST_ROUNDS[phase]:
                    break
                best, rounds[phase] = error, rounds[phase] + _STEP
        return Rounds(*rounds), best


class _Growing:
    def __init__(self, recipe: Recipe, rated: Rated, *, with_trends: bool) -> None:
        names = rated.cues.columns
        parameters: dict[str, Any] = {
            "max_depth": 3,
            "eta": 0.05,
            "subsample": 0.7,
            "min_child_weight": float(np.clip(len(rated) / 150, 3, 40)),
            "reg_lambda": float(np.clip(len(rated) / 200, 1, 30)),
            "max_bin": 32,
            "base_score": 0.0,
            "monotone_constraints": tuple(recipe.directions.get(name, 0) for name in names),
            "seed": recipe.seed,
            "nthread": 1,  # one thread gives the same trees on any machine, and is safe to fork after
        }
        self.rated, self.data = rated, _unnamed(rated.cues)
        self.booster = xgboost.Booster(parameters, [self.data])
        self.phases = names.isin(recipe.context), names.isin(recipe.counselor), np.ones(len(names), dtype=bool)
        trends = {name: trend for name, trend in recipe.trends.items() if name in names and with_trends}
        slopes = fit_slopes(rated, trends, recipe.directions) if trends else {}
        self.stairs = [
            staircase(trends[name], slope, rated.cues[name].to_numpy(float), list(names).index(name), len(names))
            for name, slope in slopes.items()
            if slope
        ]
        self.trends = self.trend_values(self.data)

    def trend_values(self, data: xgboost.DMatrix) -> np.ndarray:
        return with_trees(self.booster, self.stairs).predict(data) if self.stairs else np.zeros(data.num_row())

    def grow(self, phase: int, rounds: int) -> None:
        allowed, rated = self.phases[phase], self.rated
        if not rounds or not allowed.any():
            return
        # Each tree draws half of the allowed columns; a column of weight 0 is not drawn.
        self.data.set_info(feature_weights=allowed.astype(float))
        self.booster.set_param({"colsample_bytree": min(1.0, (np.ceil(allowed.sum() / 2) + 0.01) / len(allowed))})
        done, shares = self.booster.num_boosted_rounds(), 1 / rated.sizes[rated.unit]
        for number in range(done, done + rounds):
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
