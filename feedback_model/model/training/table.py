"""Fit trees to any table of cues, with nothing set: no deductions, trends or fixed directions."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from feedback_model.errors import InputError
from feedback_model.model.training.boosting import Recipe, matrix
from feedback_model.model.training.chance import importance_against_chance
from feedback_model.model.training.folds import FEWEST_GROUPS, assign_folds
from feedback_model.model.training.metrics import beats_constant, estimate
from feedback_model.model.training.rated import Rated
from feedback_model.stats.resampling import Resampler


@dataclass(frozen=True)
class TableFit:
    """`scores` and `shap` are held out. `importance` has `cue, importance, shuffled, above_chance`."""

    scores: np.ndarray
    shap: pd.DataFrame
    pearson: dict[str, float | None]
    has_learned: bool
    importance: pd.DataFrame


def fit_table(cues: pd.DataFrame, ratings: ArrayLike, groups: ArrayLike, *, seed: int = 0) -> TableFit:
    """`ratings` and `groups` have a value for each row of `cues`. A group's rows stay in one fold."""
    values, codes = np.asarray(ratings, dtype=float), pd.factorize(np.asarray(groups))[0]
    if codes.max(initial=0) + 1 < FEWEST_GROUPS:
        raise InputError(f"validation needs ratings in {FEWEST_GROUPS} groups", fix="Add rated conversations.")
    folds = assign_folds(codes, codes, values, seed=seed)
    rated = Rated(cues, np.arange(len(cues)), values, np.zeros(len(cues), dtype=int), codes, folds, np.ones(len(cues)))
    recipe, parts = Recipe(seed), np.empty((len(cues), cues.shape[1] + 1))
    for fold in np.unique(folds):
        training = rated.where(folds != fold)
        booster = recipe.fit(training, recipe.tune(training))
        parts[folds == fold] = booster.predict(matrix(cues[folds == fold]), pred_contribs=True)
    scores, resampler = values.mean() + parts[:, :-1].sum(axis=1), Resampler(codes, seed)
    learned, rounds = beats_constant(resampler, scores, values), recipe.tune(rated)
    importance = pd.DataFrame(importance_against_chance(rated, lambda each: recipe.fit(each, rounds), seed))
    return TableFit(
        scores,
        pd.DataFrame(parts[:, :-1], index=cues.index, columns=cues.columns),
        estimate(resampler.pearson(scores, values)),
        learned,
        importance.assign(above_chance=importance["above_chance"] & learned),
    )
