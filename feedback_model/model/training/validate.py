"""Held-out accuracy within sources: the model against its baselines, and what each family of cues adds."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from feedback_model.cues.learned import move_classifier
from feedback_model.model.rating_range import coverage
from feedback_model.model.training.boosting import Recipe, Rounds, matrix
from feedback_model.model.training.examples import Examples
from feedback_model.model.training.metrics import accuracy_table, beats_constant, estimate, macro_f1
from feedback_model.model.training.rated import Rated
from feedback_model.model.training.settings import Settings
from feedback_model.stats.resampling import Resampler

_FAMILY_ROUNDS = Rounds(30)
_MOST_INPUTS = 12  # with more files than this, a table for each would bury the rest


def levelled(rated: Rated, scores: np.ndarray) -> np.ndarray:
    """Scores moved to each source's own mean rating. No model predicts a source's level."""
    return rated.centred(scores) + rated.ratings - rated.centred(rated.ratings)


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
    scores = np.empty(len(examples.rated))
    for fold in np.unique(examples.rated.folds):
        rated = examples.seen_by(fold, names).flat()
        cues, held = (rated.cues - rated.cues.groupby(rated.sources).transform("mean")).to_numpy(), rated.folds == fold
        scores[held] = _regressor(kind, seed).fit(cues[~held], rated.ratings[~held]).predict(cues[held])
    return levelled(examples.rated, scores)


def _context_then_families(
    examples: Examples, inputs: Sequence[str], recipe: Recipe, rounds: Mapping[int, Rounds]
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Predictions from context and raw length; then with trees added that read the position and one family, or all."""
    catalogue, everything = examples.catalogue, examples.rated.flat()
    context = [*(name for name in inputs if catalogue[name].group == "context"), "words"]
    families = {"counselor": [name for name in inputs if catalogue[name].group != "context"]}
    for name, cue in catalogue.items():
        if cue.group != "context" and everything.cues[name].notna().any():
            families.setdefault(cue.family, []).append(name)
    base, added = np.empty(len(everything)), {family: np.empty(len(everything)) for family in families}
    for fold, tuned in rounds.items():
        held, rated = everything.folds == fold, examples.seen_by(fold, context).flat()
        expected = recipe.fit(rated.where(~held), Rounds(tuned.trees)).predict(matrix(rated.cues))
        base[held], rest = expected[held], replace(everything, ratings=everything.ratings - expected)
        for family, names in families.items():
            rated = rest.reading([*([name for name in names if name in inputs] or names), "position"])
            booster = recipe.fit(rated.where(~held), _FAMILY_ROUNDS)
            added[family][held] = base[held] + booster.predict(matrix(rated.cues[held]))
    return levelled(everything, base), {family: levelled(everything, scores) for family, scores in added.items()}


def _move_accuracy(examples: Examples, seed: int) -> dict[str, Any] | None:
    batch, part = examples.batch, examples.batch.language.parts.get("moves")
    if part is None or not part.cross_fitted:
        return None
    shares = move_classifier.labels(batch)
    single = (shares.max(axis=1) > 0.999) & (batch.reply.words > 0) & batch.real
    if not single.any():
        return None
    resampler = Resampler(batch.conversation[single], seed)
    result = estimate(macro_f1(resampler, batch.moves[single].argmax(axis=1), shares[single].argmax(axis=1)))
    return {"macro_f1": result.pop("value"), **result, "n": int(single.sum())}


def _subsets(examples: Examples, inputs: np.ndarray) -> dict[str, np.ndarray]:
    """All ratings, then each source's and each input's, where these differ."""
    subsets = {"overall": np.ones(len(inputs), dtype=bool)}
    named = [(record["name"], examples.rated.sources == n) for n, record in enumerate(examples.ratings.records)]
    names = list(dict.fromkeys(inputs))
    for name, rows in [*named, *((name, inputs == name) for name in names if len(names) <= _MOST_INPUTS)]:
        if not any(np.array_equal(rows, other) for other in subsets.values()):
            subsets.setdefault(name, rows)
    return subsets


def validate(
    examples: Examples,
    predictions: Mapping[str, np.ndarray],
    inputs: Sequence[str],
    recipe: Recipe,
    rounds: Mapping[int, Rounds],
    settings: Settings,
) -> dict[str, Any]:
    """The manifest's metrics. `predictions` has the held-out scores of `model`, and of any variants of it."""
    rated, scores = examples.rated, predictions["model"]
    ratings, first = rated.ratings, rated.sources == 0
    context, families = _context_then_families(examples, inputs, recipe, rounds)
    rivals = {"context_and_length": context}
    rivals |= {kind: _baseline(examples, inputs, kind, settings.seed) for kind in ("ridge", *settings.baselines)}
    resampler = Resampler(rated.groups, settings.seed)

    def lead(first: np.ndarray, second: np.ndarray) -> dict[str, float | None]:
        return estimate(resampler.pearson(first, ratings) - resampler.pearson(second, ratings))

    gains = [{"family": family, **lead(added, context)} for family, added in families.items()]
    files = np.array([each.source for each in examples.batch.conversations])[examples.ratings.owners]
    by_file = replace(rated, sources=np.unique(files, return_inverse=True)[1])
    everyone = {**predictions, "constant": np.full(len(ratings), ratings.mean()), **rivals}
    return {
        "ratings": len(ratings),
        "conversations": len(np.unique(examples.ratings.owners)),
        "folds": len(rounds),
        "group": settings.group,
        "groups": len(np.unique(rated.groups)),
        "beats_constant": beats_constant(resampler, scores, ratings),
        "within_inputs": estimate(resampler.pearson(by_file.centred(scores), by_file.centred(ratings))),
        "coverage": coverage(scores[first], ratings[first], rated.folds[first], examples.ratings.scale),
        "accuracy": accuracy_table(everyone, ratings, rated.groups, _subsets(examples, files), settings.seed),
        "gains": [{"family": gain.pop("family"), "gain": gain.pop("value"), **gain} for gain in gains],
        "leads": [{"predictor": name, **lead(scores, rival)} for name, rival in rivals.items()],
        "moves": _move_accuracy(examples, settings.seed),
    }
