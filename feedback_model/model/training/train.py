"""Train a model: one set of trees per fold for validation, one on all the data, and refits on halves of it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd
import xgboost
from threadpoolctl import threadpool_limits

from feedback_model import __version__
from feedback_model.conversation import Conversation
from feedback_model.cues.catalogue import CUE_VERSION, built_in
from feedback_model.cues.cue import Cue
from feedback_model.cues.features import FULL
from feedback_model.cues.language import Language
from feedback_model.model import pooling
from feedback_model.model.forest import Forest, fold_name, pack
from feedback_model.model.model import Model
from feedback_model.model.rating_range import fit_intervals
from feedback_model.model.target import rated_against_unrated
from feedback_model.model.training.boosting import Recipe, Rounds, matrix
from feedback_model.model.training.directions import stage_directions
from feedback_model.model.training.examples import Examples, build_examples
from feedback_model.model.training.selection import Selection, select_cues
from feedback_model.model.training.settings import Settings
from feedback_model.model.training.validate import held_out_scores, validate
from feedback_model.progress import progress_bar

REFITS = 20
_CONVERSATIONS_FOR_DIRECTIONS = 300


def _candidates(catalogue: Mapping[str, Cue], settings: Settings) -> list[str]:
    """The cues that the trees may read."""

    def allowed(cue: Cue) -> bool:
        if settings.target and (cue.group == "history" or cue.name.startswith(("seeker_wording", "seeker_last_"))):
            return False
        # spaCy's and textstat's cues stay out even of a plain model, which must score alike in every release.
        return cue.input or (settings.plain and cue.family not in ("surface", "integrity"))

    return [name for name, cue in catalogue.items() if allowed(cue)]


def _refits(examples: Examples, cues: pd.DataFrame, recipe: Recipe, rounds: Rounds) -> dict[str, xgboost.Booster]:
    random, groups = np.random.default_rng(recipe.seed), np.unique(examples.groups)
    refits = {}
    for number in range(REFITS):
        rows = np.isin(examples.groups, random.choice(groups, (len(groups) + 1) // 2, replace=False))
        again = replace(recipe, seed=recipe.seed + number + 1)
        refits[f"refit-{number:02}"] = again.fit(cues[rows], examples.ratings[rows], rounds)
    return refits


def _select(examples: Examples, names: Sequence[str], recipe: Recipe, rounds: Rounds) -> Selection:
    return select_cues(
        examples.cues(names),
        examples.ratings,
        examples.groups,
        examples.folds,
        fit=lambda cues, ratings: recipe.fit(cues, ratings, rounds),
        seed=recipe.seed,
    )


def _manifest(examples: Examples, scores: np.ndarray, base_value: float, settings: Settings) -> dict[str, Any]:
    means = pd.DataFrame({"score": scores, "rating": examples.ratings}).groupby(examples.conversations).mean()
    return {
        "package_version": __version__,
        "xgboost_version": xgboost.__version__,
        "cue_version": CUE_VERSION,
        "wordlist_version": examples.batch.tokenizer.lists.version,
        "level": "conversation" if settings.target else "reply",
        **{key: getattr(settings, key) for key in ("seed", "target", "keep_seeker_words", "plain")},
        "scale": list(examples.scale),
        "base_value": base_value,
        "built_in_cues": list(built_in(examples.batch.language)),
        "language": asdict(examples.batch.language.listing),
        "deductions": [asdict(rule) for rule in examples.deductions],
        "mean_deductions": examples.lost[examples.rated].mean().tolist(),
        "limits": {
            name: max(float(examples.reply_cues[name].quantile(0.998)), low)
            for name, low in (("words", 60), ("stray_words", 8))
        },
        "intervals": asdict(fit_intervals(scores, examples.ratings, examples.scale)),
        "conversation_intervals": asdict(
            fit_intervals(means["score"].to_numpy(), means["rating"].to_numpy(), examples.scale)
        ),
    }


def _fit_folds(
    examples: Examples, names: Mapping[int, Sequence[str]], recipe: Recipe, rounds: Mapping[int, Rounds]
) -> dict[int, xgboost.Booster]:
    training = {fold: examples.folds != fold for fold in rounds}
    return {
        fold: recipe.fit(examples.cues(names[fold], fold)[rows], examples.ratings[rows], rounds[fold])
        for fold, rows in training.items()
    }


def _tune(examples: Examples, names: Sequence[str], recipe: Recipe, fold: int) -> Rounds:
    rows = examples.folds != fold
    return recipe.tune(examples.cues(names, fold)[rows], examples.ratings[rows], examples.folds[rows])


def train_model(
    conversations: Sequence[Conversation],
    language: Language,
    catalogue: Mapping[str, Cue],
    settings: Settings,
    provenance: Mapping[str, Any],
) -> Model:
    """`language` gives the word lists, and any learned cue that the data is too small to refit.

    `provenance` goes into the manifest: `data`, `dictionary` and `bundled`.
    """
    # The fits are small: more threads would only wait for each other, and make rounding depend on the machine.
    with threadpool_limits(1), progress_bar("Training", unit="steps", total=4) as bar:
        examples = build_examples(conversations, language, catalogue, settings)
        bar.update()

        recipe = Recipe(catalogue, settings.seed, constrained=not settings.plain)
        names = candidates = _candidates(catalogue, settings)
        folds = np.unique(examples.folds).tolist()
        rounds = {fold: _tune(examples, candidates, recipe, fold) for fold in (*folds, FULL)}
        fold_rounds = {fold: rounds[fold] for fold in folds}
        wanted = settings.select or settings.selection_curve
        selection = _select(examples, candidates, recipe, rounds[FULL]) if wanted else None
        if selection and settings.select:
            names = [name for name in candidates if name in selection.selected]
        validated = boosters = _fit_folds(examples, dict.fromkeys(rounds, names), recipe, rounds)
        if selection and settings.select:
            # The final choice of cues has seen every rating, so accuracy comes from each fold's own choice.
            validated = _fit_folds(examples, dict(zip(folds, selection.by_fold, strict=True)), recipe, fold_rounds)
        bar.update()

        predictions = held_out_scores(examples, validated)
        metrics = validate(examples, predictions, candidates, recipe, fold_rounds, settings)
        metrics["selection"] = selection and {
            "curve": selection.curve,
            "selected": selection.selected,
            "used": settings.select,
        }
        if settings.target:
            whole = pooling.pool(examples.reply_cues, examples.batch, catalogue)
            metrics["rated_against_unrated"] = rated_against_unrated(whole, examples.rated)
        bar.update()

        cues = examples.cues(names)
        forest = {fold_name(fold): booster for fold, booster in boosters.items()}
        forest |= _refits(examples, cues, recipe, rounds[FULL])
        base_value = float(boosters[FULL].predict(matrix(cues[:1]), pred_contribs=True)[0, -1])
        fixed = {name: catalogue[name].direction for name in names if catalogue[name].direction and recipe.constrained}
        manifest: Any = {
            "format_version": 1,
            **_manifest(examples, predictions["model"], base_value, settings),
            **provenance,
        }
        manifest |= {"cues": names, "directions": fixed, "rounds": rounds[FULL]._asdict(), "metrics": metrics}
        model = Model(manifest, examples.batch.language, Forest({n: pack(b) for n, b in forest.items()}), catalogue)
        sample = conversations[:: max(1, len(conversations) // _CONVERSATIONS_FOR_DIRECTIONS)]
        metrics["directions"] = stage_directions(model, model.score(sample, explain=True, surface=False))
        manifest["checksum"] = model.checksum
    return model
