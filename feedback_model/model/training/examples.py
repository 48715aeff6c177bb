"""From conversations to what a model learns from: rated rows of cross-fitted cues, in folds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from feedback_model.conversation import Conversation
from feedback_model.cues.batch import Batch
from feedback_model.cues.catalogue import built_in
from feedback_model.cues.cue import Cue
from feedback_model.cues.features import FULL
from feedback_model.cues.language import Language
from feedback_model.cues.learned import seeker_wording
from feedback_model.cues.learned.part import Origin
from feedback_model.cues.learning import learn
from feedback_model.model import pooling, routing
from feedback_model.model.deductions import Deduction
from feedback_model.model.manifest import Rules
from feedback_model.model.prediction import Measured, measure_rows
from feedback_model.model.training.folds import assign_folds, find_groups
from feedback_model.model.training.rated import Rated, rating_weights
from feedback_model.model.training.rules import fit_limits, new_deductions, new_rules
from feedback_model.model.training.settings import Settings
from feedback_model.model.training.sources import Ratings, gather_ratings


@dataclass(frozen=True)
class Examples:
    """`batch` and `replies` cover every reply. `measured` and `rated` have the rows that were rated.

    `wording` has, for each fold, values of `seeker_wording` for those rows that owe nothing to that fold's ratings.
    """

    batch: Batch
    catalogue: Mapping[str, Cue]
    replies: pd.DataFrame
    limits: Mapping[str, float]
    rules: Rules
    deductions: tuple[Deduction, ...]
    ratings: Ratings
    measured: Measured
    rated: Rated
    wording: Mapping[int, np.ndarray]

    def seen_by(self, fold: int, names: Sequence[str]) -> Rated:
        """All the ratings, with these cues as the model that holds out `fold` may see them."""
        rated = self.rated.reading(names)
        if fold in self.wording and "seeker_wording" in names:
            return replace(rated, cues=rated.cues.assign(seeker_wording=self.wording[fold].astype(np.float32)))
        return rated

    def training(self, fold: int, names: Sequence[str]) -> Rated:
        return self.seen_by(fold, names).where(self.rated.folds != fold)


def _learn(
    batch: Batch, ratings: Ratings, origin: Origin, settings: Settings
) -> tuple[Language, dict[int, np.ndarray]]:
    """The language refitted on the real replies, and the nested values of `seeker_wording` for the rated rows."""
    real = Batch([replace(each, alternatives=[]) for each in batch.conversations], batch.language, {})
    real.fold = batch.fold[batch.real]
    if settings.target:
        return learn(real, seed=settings.seed, origin=origin), {}
    exchanges = batch.exchange[ratings.rows]
    means = pd.Series(ratings.values[ratings.unit]).groupby(exchanges).mean()
    values = means.reindex(range(real.rows)).to_numpy()
    language = learn(real, seed=settings.seed, origin=origin, ratings=values)
    # New text meets the mean of the folds, here as in the trees, and so is measured like a trained-on text.
    part = language.parts["seeker_wording"]
    by_fold = part.arrays[part.name][:FULL]
    part = replace(part, arrays={part.name: np.vstack([by_fold, by_fold.mean(axis=0)])})
    nested, places = seeker_wording.nested(real, values), np.searchsorted(means.index, exchanges)
    return language.with_parts(part), {fold: found[places] for fold, found in nested.items()}


def build_examples(
    conversations: Sequence[Conversation],
    language: Language,
    own_cues: Mapping[str, Cue],
    origin: Origin,
    settings: Settings,
) -> Examples:
    batch = Batch(conversations, language, {})
    ratings = gather_ratings(batch, settings)
    groups = find_groups(batch, ratings, settings.group)
    folds = assign_folds(groups, groups[ratings.owners], ratings.values, seed=settings.seed)
    batch.fold = folds[batch.conversation]
    language, wording = _learn(batch, ratings, origin, settings)
    batch.language = routing.remember(language, batch, ratings.rows)
    batch.catalogue = catalogue = {**built_in(language), **own_cues}

    replies = batch.table(catalogue)
    limits = fit_limits(replies)
    rules, muted = new_rules(catalogue, limits), bool(settings.target) and not settings.keep_seeker_words
    deductions = () if settings.plain else new_deductions(catalogue, ratings.scale, muted=muted)
    measured = measure_rows(replies, batch.fold, rules, deductions)
    if settings.target:
        whole = pooling.pool_measured(measured, batch, catalogue, settings.keep_seeker_words)
        measured, unit = (
            whole.take(np.searchsorted(pooling.last_rows(batch), ratings.last)),
            np.arange(len(ratings.last)),
        )
    else:
        measured, unit = measured.take(ratings.rows), ratings.unit
    owners = ratings.owners
    weights = rating_weights(owners, ratings.sources)
    rated = Rated(measured.cues, unit, ratings.values, ratings.sources, groups[owners], folds[owners], weights)
    return Examples(batch, catalogue, replies, limits, rules, deductions, ratings, measured, rated, wording)
