"""What a model owes to chance: each cue's importance against shuffled ratings, and how accuracy grows with data."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import xgboost

from feedback_model.model.training.boosting import matrix
from feedback_model.model.training.metrics import estimate
from feedback_model.model.training.rated import SHARED, Rated
from feedback_model.stats.resampling import Resampler

Fit = Callable[[Rated], xgboost.Booster]

SHUFFLES = 19  # to beat them all is to pass at 5%
_SHAP_ROWS = 500
_SHARES = (0.25, 0.5)
_WEAKEST = 0.15  # the correlation to plan for, where the data shows less


def _shuffled(rated: Rated, random: np.random.Generator) -> Rated:
    """Ratings move within their source, a group at a time: those of one conversation are alike, and so are its cues."""
    groups = np.unique(rated.groups, return_inverse=True)[1]
    here, there = (np.lexsort((random.permutation(groups.max() + 1)[groups], rated.sources)) for _ in range(2))
    ratings = np.empty(len(rated))
    ratings[here] = rated.ratings[there]
    return replace(rated, ratings=ratings)


def importance_against_chance(rated: Rated, fit: Fit, seed: int) -> list[dict[str, Any]]:
    """Per cue, the mean |SHAP| with the real ratings and the highest with `shuffled` ones.

    A cue is `above_chance` if it also stands further above its own shuffled mean than any cue does in any shuffle,
    which allows for the number of cues.
    """
    random = np.random.default_rng(seed)
    sample = matrix(rated.cues.iloc[random.permutation(len(rated.cues))[:_SHAP_ROWS]])
    trials = [rated, *(_shuffled(rated, random) for _ in range(SHUFFLES))]
    sizes = np.array([np.abs(fit(each).predict(sample, pred_contribs=True)[:, :-1]).mean(axis=0) for each in trials])
    real, chance = sizes[0], sizes[1:]
    unit = chance.std(axis=0) + chance.std() + 1e-12
    leads = (sizes - chance.mean(axis=0)) / unit
    return [
        {"cue": name, "importance": float(size), "shuffled": float(most), "above_chance": bool(lead > leads[1:].max())}
        for name, size, most, lead in zip(rated.cues.columns, real, chance.max(axis=0), leads[0], strict=True)
    ]


def learning_curve(by_fold: dict[int, Rated], fit: Fit, held_out: np.ndarray, seed: int) -> list[dict[str, Any]]:
    """Held-out Pearson r within sources, for a part of the training groups and for all, which gave `held_out`."""
    whole = next(iter(by_fold.values()))
    random, resampler = np.random.default_rng(seed), Resampler(whole.groups, seed)
    orders = {fold: random.permutation(np.unique(whole.groups[whole.folds != fold])) for fold in by_fold}
    curve = []
    for share in (*_SHARES, 1):
        kept = {
            fold: np.isin(whole.groups, order[: int(np.ceil(share * len(order)))]) for fold, order in orders.items()
        }
        scores = held_out.copy()
        for fold, rated in by_fold.items() if share < 1 else ():
            held = rated.where(rated.folds == fold)
            scores[rated.folds == fold] = held.pooled(fit(rated.where(kept[fold])).predict(matrix(held.cues)))
        found = estimate(resampler.pearson(whole.centred(scores), whole.centred(whole.ratings)))
        curve.append({"ratings": round(float(np.mean([rows.sum() for rows in kept.values()]))), **found})
    return curve


def ratings_needed(pearson: float | None, ratings: int, groups: int) -> dict[str, float]:
    """About how many ratings would beat a constant four times in five, if the correlation `assumed` is the true one.

    The share of error saved is r squared, with a standard error near 2r / sqrt(n).
    """
    assumed = max(pearson or 0, _WEAKEST)
    needed = max((2 * 2.8 / assumed) ** 2 * (1 + SHARED * (min(ratings / groups, 20) - 1)), 2 * ratings)
    return {"ratings": int(float(f"{needed:.2g}")), "assumed": round(assumed, 2)}
