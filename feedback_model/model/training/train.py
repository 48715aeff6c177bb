"""Train a model: one set of trees per fold, their mean for new text, and refits on halves of the data."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import xgboost
from threadpoolctl import threadpool_limits

from feedback_model import __version__
from feedback_model.conversation import Conversation
from feedback_model.cues.catalogue import CUE_VERSION, built_in
from feedback_model.cues.features import FULL
from feedback_model.cues.language import Language
from feedback_model.cues.learned.part import OWN_DATA, Origin
from feedback_model.cues.own import OwnCues
from feedback_model.model import pooling
from feedback_model.model.forest import Forest, fold_name, pack
from feedback_model.model.manifest import FORMAT_VERSION, Manifest
from feedback_model.model.model import Model
from feedback_model.model.prediction import Predictor
from feedback_model.model.rating_range import fit_intervals
from feedback_model.model.target import rated_against_unrated
from feedback_model.model.training import chance, inputs
from feedback_model.model.training.anchoring import anchored, held_out_scores
from feedback_model.model.training.boosting import Recipe, Rounds
from feedback_model.model.training.directions import stage_directions
from feedback_model.model.training.examples import Examples, build_examples
from feedback_model.model.training.rated import Rated
from feedback_model.model.training.selection import Selection, select_cues
from feedback_model.model.training.settings import Settings
from feedback_model.model.training.splicing import mean_of
from feedback_model.model.training.terms import describe_terms
from feedback_model.model.training.validate import validate
from feedback_model.progress import progress_bar

REFITS = 20
_CONVERSATIONS_FOR_DIRECTIONS = 300


@dataclass(frozen=True)
class Provenance:
    """Where the ratings come from. Only a bundled model has a `name`."""

    data: Sequence[Mapping[str, str]]
    origin: Origin = OWN_DATA
    name: str = ""


def _refits(rated: Rated, recipe: Recipe, rounds: Rounds) -> dict[str, bytes]:
    random, groups = np.random.default_rng(recipe.seed), np.unique(rated.groups)
    refits = {}
    for number in range(REFITS):
        half = rated.where(np.isin(rated.groups, random.choice(groups, (len(groups) + 1) // 2, replace=False)))
        refits[f"refit-{number:02}"] = pack(replace(recipe, seed=recipe.seed + number + 1).fit(half, rounds))
    return refits


def _select(rated: Rated, recipe: Recipe, rounds: Rounds) -> Selection:
    flat = rated.flat()

    def fit(cues: pd.DataFrame, ratings: np.ndarray) -> xgboost.Booster:
        return recipe.fit(flat.reading(list(cues.columns)).where(flat.cues.index.isin(cues.index)), rounds)

    return select_cues(flat.cues, flat.ratings, flat.groups, flat.folds, fit=fit, seed=recipe.seed)


def _fit_folds(
    examples: Examples, names: Sequence[str], recipe: Recipe, rounds: Mapping[int, Rounds]
) -> dict[int, xgboost.Booster]:
    return {fold: recipe.fit(examples.training(fold, names), own) for fold, own in rounds.items()}


def _with_own_choices(
    examples: Examples, selection: Selection, recipe: Recipe, rounds: Mapping[int, Rounds], settings: Settings
) -> dict[str, np.ndarray]:
    """Held-out scores from each fold's own choice of cues, since the final choice has seen every rating."""
    joined: dict[str, np.ndarray] = {}
    for fold, names in zip(rounds, selection.by_fold, strict=True):
        booster = recipe.fit(examples.training(fold, names), rounds[fold])
        predictor = anchored(dict.fromkeys(rounds, booster), names, examples, settings)
        for name, scores in held_out_scores(predictor, examples).items():
            joined[name] = np.where(examples.rated.folds == fold, scores, joined.get(name, 0))
    return joined


def _against_chance(
    examples: Examples, names: Sequence[str], recipe: Recipe, rounds: Rounds, scores: np.ndarray
) -> dict[str, Any]:
    rated, fit = examples.rated.reading(names), partial(recipe.fit, rounds=rounds)
    by_fold = {fold: examples.seen_by(fold, names) for fold in np.unique(rated.folds).tolist()}
    curve = chance.learning_curve(by_fold, fit, scores, recipe.seed)
    return {
        "importance": chance.importance_against_chance(rated, fit, recipe.seed),
        "learning_curve": curve,
        "needed": chance.ratings_needed(curve[-1]["value"], len(rated), len(np.unique(rated.groups))),
    }


def _means(cues: pd.DataFrame) -> dict[str, float]:
    return {name: float(cues[name].mean()) for name in cues.columns if cues[name].notna().any()}


def _scoring_entries(examples: Examples, predictor: Predictor, scores: np.ndarray) -> dict[str, Any]:
    """The manifest's entries that lead from cues to results."""
    first, scale = examples.rated.sources == 0, predictor.scale
    pairs = pd.DataFrame({"score": scores, "rating": examples.rated.ratings})[first]
    means = pairs.groupby(examples.ratings.owners[first]).mean()
    return {
        "cues": list(predictor.cues),
        "means": _means(examples.measured.cues[list(predictor.inputs)]),
        "base_value": predictor.base_value,
        "scale": list(scale),
        "deductions": [asdict(rule) for rule in predictor.deductions],
        "mean_deductions": predictor.mean_deductions,
        "safety": predictor.safety and asdict(predictor.safety),
        "intervals": asdict(fit_intervals(pairs["score"].to_numpy(), pairs["rating"].to_numpy(), scale)),
        "conversation_intervals": asdict(fit_intervals(means["score"].to_numpy(), means["rating"].to_numpy(), scale)),
        "limits": examples.limits,
        "rules": examples.rules,
    }


def _origin_entries(examples: Examples, own: OwnCues, provenance: Provenance, settings: Settings) -> dict[str, Any]:
    """The manifest's entries on how the model was trained and what it measures."""
    language = examples.batch.language
    return {
        "format_version": FORMAT_VERSION,
        "package_version": __version__,
        "xgboost_version": xgboost.__version__,
        "cue_version": CUE_VERSION,
        "wordlist_version": language.listing.wordlist_version,
        "name": provenance.name,
        "bundled": bool(provenance.name),
        "data": provenance.data,
        "sources": examples.ratings.records,
        "terms": describe_terms(language.listing, provenance.origin),
        "level": "conversation" if settings.target else "reply",
        **{key: getattr(settings, key) for key in ("seed", "target", "keep_seeker_words", "plain")},
        "language": asdict(language.listing),
        "built_in_cues": list(built_in(language)),
        "dictionary": own.dictionary_record,
    }


def sealed(model: Model, **changes: Any) -> Model:
    """The model with these changes to its manifest, and the checksum that then belongs to it."""
    manifest: Any = {**model.manifest, **changes}
    manifest["checksum"] = replace(model, manifest=manifest).checksum
    return replace(model, manifest=manifest)


def train_model(
    conversations: Sequence[Conversation], language: Language, own: OwnCues, settings: Settings, provenance: Provenance
) -> Model:
    """`language` gives the word lists, and any learned part that the data is too small to refit."""
    # The fits are small: more threads would only wait for each other, and make rounding depend on the machine.
    with threadpool_limits(1), progress_bar("Training", unit="steps", total=5) as bar:
        examples = build_examples(conversations, language, own.catalogue, provenance.origin, settings)
        bar.update()

        recipe = inputs.new_recipe(examples.catalogue, settings)
        names = candidates = inputs.candidates(examples.catalogue, settings)
        rounds = {
            fold: recipe.tune(examples.training(fold, names)) for fold in np.unique(examples.rated.folds).tolist()
        }
        usual = sorted(rounds.values())[len(rounds) // 2]
        wanted = settings.select or settings.selection_curve
        selection = _select(examples.rated.reading(names), recipe, usual) if wanted else None
        if selection and settings.select:
            names = [name for name in candidates if name in selection.selected]
        boosters = _fit_folds(examples, names, recipe, rounds)
        predictor = anchored(boosters, names, examples, settings)
        bar.update()

        if selection and settings.select:
            predictions = _with_own_choices(examples, selection, recipe, rounds, settings)
        else:
            predictions = held_out_scores(predictor, examples)
        metrics = validate(examples, predictions, candidates, recipe, rounds, settings)
        metrics["selection"] = selection and {
            "curve": selection.curve,
            "selected": selection.selected,
            "used": settings.select,
        }
        if settings.target:
            whole = pooling.pool(examples.replies, examples.batch, examples.catalogue)
            is_rated = np.isin(pooling.last_rows(examples.batch), examples.ratings.last)
            metrics["rated_against_unrated"] = rated_against_unrated(whole, is_rated)
        bar.update()

        metrics |= _against_chance(examples, names, recipe, usual, predictions["model"])
        bar.update()

        trees = {**predictor.forest.packed, fold_name(FULL): pack(mean_of(list(boosters.values())))}
        trees |= _refits(examples.rated.reading(names), recipe, usual)
        entries: Any = {
            **_origin_entries(examples, own, provenance, settings),
            **_scoring_entries(examples, predictor, predictions["model"]),
            "directions": {name: recipe.directions[name] for name in names if recipe.directions.get(name)},
            "rounds": usual._asdict(),
            "metrics": metrics,
        }
        manifest: Manifest = entries
        model = Model(manifest, examples.batch.language, Forest(trees), examples.catalogue)
        sample = conversations[:: max(1, len(conversations) // _CONVERSATIONS_FOR_DIRECTIONS)]
        scored = model.score(sample, explain=True, lean=True)
        metrics["directions"] = stage_directions(model, scored)
        metrics["set_share"] = dict(zip(("size", "direction"), model.set_share(scored), strict=True))
    return sealed(model)
