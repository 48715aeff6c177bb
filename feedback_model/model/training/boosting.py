"""Fit and tune the trees.

Where the signal is weak, as in ESConv, they grow in two phases. The first reads context and length. The second reads
what the counselor said, and the position, so it is credited only with what the first cannot explain; this also predicts
better. Where the signal is strong, that caution would hand a real cue's credit to length, so all cues compete at once.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xgboost

from feedback_model.cues.cue import Cue

LENGTH_FAMILIES = ("form", "earlier_length")
_STEP = 20
_MOST_ROUNDS = 400
_FEWEST_ROUNDS = (20, 40, 40)
_STRONG = 0.25  # the share of held-out variance explained


class Rounds(NamedTuple):
    """How many trees read context and length, the counselor's cues, and all cues."""

    context: int = 0
    counselor: int = 0
    together: int = 0


@dataclass(frozen=True)
class Recipe:
    """How trees are grown. `constrained` keeps each cue to the direction that the catalogue fixes for it."""

    catalogue: Mapping[str, Cue]
    seed: int
    constrained: bool = True

    def phases(self, names: Sequence[str]) -> tuple[np.ndarray, ...]:
        """Which columns each phase may read."""
        cues = [self.catalogue[name] for name in names]
        context = np.array([cue.group == "context" for cue in cues])
        length = np.array([cue.family in LENGTH_FAMILIES for cue in cues])
        position = np.array([cue.name == "position" for cue in cues])
        return context | length, ~context | position, np.ones(len(cues), dtype=bool)

    def start(self, cues: pd.DataFrame, ratings: np.ndarray) -> "Growing":
        parameters: dict[str, Any] = {
            "max_depth": 3,
            "eta": 0.05,
            "subsample": 0.7,
            "min_child_weight": float(np.clip(len(ratings) / 150, 3, 40)),
            "reg_lambda": float(np.clip(len(ratings) / 200, 1, 30)),
            "max_bin": 32,
            "base_score": float(ratings.mean()),
            "seed": self.seed,
            "nthread": 1,  # one thread gives the same trees on any machine, and is safe to fork after
        }
        if self.constrained:
            parameters["monotone_constraints"] = tuple(self.catalogue[name].direction for name in cues.columns)
        data = matrix(cues, ratings)
        return Growing(xgboost.Booster(parameters, [data]), data, self.phases(cues.columns))

    def fit(self, cues: pd.DataFrame, ratings: np.ndarray, rounds: Rounds) -> xgboost.Booster:
        growing = self.start(cues, ratings)
        for phase, count in enumerate(rounds):
            growing.grow(phase, count)
        return growing.booster

    def tune(self, cues: pd.DataFrame, ratings: np.ndarray, folds: np.ndarray) -> Rounds:
        """Choose the phases and their lengths by cross-validation within these rows."""
        rounds, error = self._search(cues, ratings, folds, (0, 1))
        if error < (1 - _STRONG) * len(ratings) * ratings.var():
            return self._search(cues, ratings, folds, (2,))[0]
        return rounds

    def _search(
        self, cues: pd.DataFrame, ratings: np.ndarray, folds: np.ndarray, phases: Sequence[int]
    ) -> tuple[Rounds, float]:
        """Grow trees on all splits in step, and end each phase when the held-out squared error stops falling."""
        held = [folds == fold for fold in np.unique(folds)]
        splits = [(self.start(cues[~rows], ratings[~rows]), matrix(cues[rows], ratings[rows]), rows) for rows in held]
        rounds = [0, 0, 0]
        for phase in phases:
            best = np.inf
            while rounds[phase] < _MOST_ROUNDS:
                error = 0.0
                for growing, check, rows in splits:
                    growing.grow(phase, _STEP)
                    error += float(((growing.booster.predict(check) - ratings[rows]) ** 2).sum())
                if error >= best and rounds[phase] >= _FEWEST_ROUNDS[phase]:
                    break
                best, rounds[phase] = error, rounds[phase] + _STEP
        return Rounds(*rounds), best


@dataclass
class Growing:
    booster: xgboost.Booster
    data: xgboost.DMatrix
    phases: tuple[np.ndarray, ...]

    def grow(self, phase: int, rounds: int) -> None:
        allowed = self.phases[phase]
        if not rounds or not allowed.any():
            return
        # Each tree draws half of the allowed columns; a column of weight 0 is not drawn.
        self.data.set_info(feature_weights=allowed.astype(float))
        self.booster.set_param({"colsample_bytree": min(1.0, (np.ceil(allowed.sum() / 2) + 0.01) / len(allowed))})
        done = self.booster.num_boosted_rounds()
        for number in range(done, done + rounds):
            self.booster.update(self.data, number)


def matrix(cues: pd.DataFrame, ratings: np.ndarray | None = None) -> xgboost.DMatrix:
    return xgboost.DMatrix(cues.to_numpy(np.float32), ratings, feature_names=list(cues.columns), nthread=1)
