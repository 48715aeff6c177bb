"""Held-out accuracy: the model against its baselines, and what each family of cues adds."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import xgboost

from feedback_model.cues.learned import move_classifier
from feedback_model.model.rating_range import coverage
from feedback_model.model.training.boosting import Recipe, Rounds, matrix
from feedback_model.model.training.examples import Examples
from feedback_model.model.training.metrics import accuracy_table, estimate, macro_f1
from feedback_model.model.training.settings import Settings
from feedback_model.stats.resampling import Resampler

_FAMILY_ROUNDS = Rounds(counselor=40)


def held_out(examples: Examples, predict: Callable[[int, np.ndarray], np.ndarray]) -> np.ndarray:
    """Join each fold's predictions. `predict(fold, training)` gives them for the rows outside the mask `training`."""
    joined = np.empty(len(examples.ratings))
    for fold in np.unique(examples.folds):
        joined[examples.folds == fold] = predict(int(fold), examples.folds != fold)
    return joined


def _regressor(name: str, seed: int) -> Any:
    from sklearn.compose import TransformedTargetRegressor
    from sklearn.ensemble import RandomForestRegressor
    from sklearn.impute import SimpleImputer
    from sklearn.linear_model import RidgeCV
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVR

    regressor = {
        "ridge": RidgeCV(np.logspace(0, 5, 11)),
        "random_forest": RandomForestRegressor(200, min_samples_leaf=10, max_features="sqrt", random_state=seed),
        "svr": TransformedTargetRegressor(SVR(C=0.3, epsilon=0.5), transformer=StandardScaler()),
    }[name]
    return make_pipeline(SimpleImputer(strategy="median", keep_empty_features=True), StandardScaler(), regressor)


def _baseline(examples: Examples, names: Sequence[str], kind: str, seed: int) -> np.ndarray:
    def predict(fold: int, training: np.ndarray) -> np.ndarray:
        cues = examples.cues(names, fold).to_numpy(float)
        return np.asarray(
            _regressor(kind, seed).fit(cues[training], examples.ratings[training]).predict(cues[~training])
        )

    return held_out(examples, predict)


def _context_then_families(
    examples: Examples, inputs: Sequence[str], recipe: Recipe, rounds: Mapping[int, Rounds]
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Predictions from context and raw length; then with trees added that read the position and one family, or all."""
    catalogue = recipe.catalogue
    context = [*(name for name in inputs if catalogue[name].group == "context"), "words"]
    families = {"counselor": [name for name in inputs if catalogue[name].group != "context"]}
    for name, cue in catalogue.items():
        if cue.group != "context" and examples.units[name].notna().any():
            families.setdefault(cue.family, []).append(name)
    base, added = np.empty(len(examples.ratings)), {family: np.empty(len(examples.ratings)) for family in families}
    for fold, tuned in rounds.items():
        training = examples.folds != fold
        cues = examples.cues(context, fold)
        first = Rounds(context=tuned.context or tuned.together)
        expected = recipe.fit(cues[training], examples.ratings[training], first).predict(matrix(cues))
        base[~training] = expected[~training]
        for family, names in families.items():
            cues = examples.cues([*([name for name in names if name in inputs] or names), "position"])
            booster = recipe.fit(cues[training], (examples.ratings - expected)[training], _FAMILY_ROUNDS)
            added[family][~training] = base[~training] + booster.predict(matrix(cues[~training]))
    return base, added


def _move_accuracy(examples: Examples, seed: int) -> dict[str, Any] | None:
    batch = examples.batch
    shares = move_classifier.labels(batch)
    single = (shares.max(axis=1) > 0.999) & (batch.reply.words > 0)
    if not batch.language.parts["moves"].cross_fitted or not single.any():
        return None
    resampler = Resampler(batch.conversation[single], seed)
    result = estimate(macro_f1(resampler, batch.moves[single].argmax(axis=1), shares[single].argmax(axis=1)))
    return {"macro_f1": result.pop("value"), **result, "n": int(single.sum())}


def held_out_scores(examples: Examples, boosters: Mapping[int, xgboost.Booster]) -> dict[str, np.ndarray]:
    """Each rated row's score from the trees of the fold that held it out, with and without any deductions."""

    def predict(fold: int, training: np.ndarray) -> np.ndarray:
        return boosters[fold].predict(matrix(examples.cues(boosters[fold].feature_names or [], fold)[~training]))

    trees = held_out(examples, predict)
    lost = examples.lost[examples.rated].sum(axis=1).to_numpy()
    scores = {"model": trees - (lost - lost.mean())}
    if examples.deductions:
        scores["model_without_deductions"] = trees
    return {name: np.clip(values, *examples.scale) for name, values in scores.items()}


def validate(
    examples: Examples,
    predictions: Mapping[str, np.ndarray],
    inputs: Sequence[str],
    recipe: Recipe,
    rounds: Mapping[int, Rounds],
    settings: Settings,
) -> dict[str, Any]:
    """The manifest's metrics. `predictions` has the held-out scores of `model`, and of any variants of it."""
    ratings, scores = examples.ratings, predictions["model"]
    context, families = _context_then_families(examples, inputs, recipe, rounds)
    constant = held_out(examples, lambda fold, training: np.full((~training).sum(), ratings[training].mean()))
    rivals = {"context_and_length": context}
    rivals |= {kind: _baseline(examples, inputs, kind, settings.seed) for kind in ("ridge", *settings.baselines)}
    resampler = Resampler(examples.groups, settings.seed)

    def lead(first: np.ndarray, second: np.ndarray) -> dict[str, float | None]:
        return estimate(resampler.pearson(first, ratings) - resampler.pearson(second, ratings))

    gains = [{"family": family, **lead(added, context)} for family, added in families.items()]
    saved = estimate(resampler.mean((constant - ratings) ** 2 - (scores - ratings) ** 2))
    sources = np.array([conversation.source for conversation in examples.batch.conversations])[examples.conversations]
    everyone = {**predictions, "constant": constant, **rivals}
    return {
        "ratings": len(ratings),
        "conversations": len(np.unique(examples.conversations)),
        "folds": len(rounds),
        "group": settings.group,
        "groups": len(np.unique(examples.groups)),
        "beats_constant": bool((saved["low"] or 0) > 0),
        "coverage": coverage(scores, ratings, examples.folds, examples.scale),
        "accuracy": accuracy_table(everyone, ratings, examples.groups, sources, settings.seed),
        "gains": [{"family": gain.pop("family"), "gain": gain.pop("value"), **gain} for gain in gains],
        "leads": [{"predictor": name, **lead(scores, rival)} for name, rival in rivals.items()],
        "moves": _move_accuracy(examples, settings.seed),
    }
