"""From conversations to what a model learns from: rated rows of cross-fitted cues, in folds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from feedback_model.conversation import Conversation
from feedback_model.cues.batch import Batch
from feedback_model.cues.cue import Cue
from feedback_model.cues.features import FULL
from feedback_model.cues.language import Language
from feedback_model.cues.learned import seeker_wording
from feedback_model.cues.learned.learning import learn
from feedback_model.errors import InputError
from feedback_model.model import pooling
from feedback_model.model.deductions import DEDUCTIONS, NEED_SEEKER, Deduction, deduct
from feedback_model.model.target import target_values
from feedback_model.model.training.folds import FEWEST_GROUPS, assign_folds, find_groups
from feedback_model.model.training.settings import Settings

FEWEST_RATINGS = 30
FEWEST_CONVERSATIONS = 5


@dataclass(frozen=True)
class Examples:
    """`batch` and `reply_cues` cover every reply. `units` and `lost` cover what is scored: replies or conversations.

    `rated` picks the units with a rating, and the arrays after it have an entry for each of those. `wording` has, for
    each fold, values of `seeker_wording` for the rated units that owe nothing to that fold's ratings.
    """

    batch: Batch
    reply_cues: pd.DataFrame
    deductions: tuple[Deduction, ...]
    scale: tuple[float, float]
    units: pd.DataFrame
    lost: pd.DataFrame
    rated: np.ndarray
    ratings: np.ndarray
    conversations: np.ndarray
    groups: np.ndarray
    folds: np.ndarray
    wording: Mapping[int, np.ndarray]

    def cues(self, names: Sequence[str], fold: int = FULL) -> pd.DataFrame:
        """The rated units' cues, as the model that holds out `fold` may see them."""
        cues = self.units.loc[self.rated, list(names)].reset_index(drop=True)
        if fold in self.wording and "seeker_wording" in names:
            cues["seeker_wording"] = self.wording[fold].astype(np.float32)
        return cues


def _check_enough(ratings: np.ndarray, owners: np.ndarray, groups: np.ndarray, settings: Settings, files: str) -> None:
    conversations = len(np.unique(owners))
    if len(ratings) < FEWEST_RATINGS or conversations < FEWEST_CONVERSATIONS:
        where = "a `feedback` column, or name a per-conversation column with --target"
        raise InputError(
            f"too few ratings to learn from: {len(ratings)} in {conversations} conversation(s), where training needs "
            f"at least {FEWEST_RATINGS} in {FEWEST_CONVERSATIONS}",
            file=files,
            fix=f"Add ratings in {f'the column {settings.target}' if settings.target else where}. "
            "`score` works without any, with the bundled model.",
        )
    if np.ptp(ratings) == 0:
        raise InputError(f"every rating is {ratings[0]:g}", file=files, fix="Train on ratings that differ.")
    if len(np.unique(groups)) < FEWEST_GROUPS:
        raise InputError(
            f"the ratings fall in {len(np.unique(groups))} group(s), and validation needs {FEWEST_GROUPS}",
            file=files,
            fix="Choose a --group column with more values, or leave it out.",
        )
    if settings.scale and not settings.scale[0] <= ratings.min() < ratings.max() <= settings.scale[1]:
        raise InputError(
            f"the ratings run from {ratings.min():g} to {ratings.max():g}, outside the scale given",
            file=files,
            fix="Correct the ratings, or --scale LOW HIGH.",
        )


def build_examples(
    conversations: Sequence[Conversation], language: Language, catalogue: Mapping[str, Cue], settings: Settings
) -> Examples:
    batch = Batch(conversations, language, catalogue)
    if settings.target:
        owners = batch.conversation[pooling.last_rows(batch)]
        values = target_values(conversations, settings.target)[owners]
    else:
        owners, values = batch.conversation, np.array([reply.feedback for reply in batch.replies], dtype=float)
    rated = ~np.isnan(values)
    ratings, owners = values[rated], owners[rated]
    groups = find_groups(conversations, settings.group)
    _check_enough(ratings, owners, groups[owners], settings, ", ".join(dict.fromkeys(c.source for c in conversations)))
    scale = settings.scale or (float(ratings.min()), float(ratings.max()))
    folds = assign_folds(groups, groups[owners], ratings, seed=settings.seed)

    batch.fold = folds[batch.conversation]
    batch.language = learn(batch, seed=settings.seed, ratings=None if settings.target else values)
    wording = {} if settings.target else seeker_wording.nested(batch, values)

    muted = bool(settings.target) and not settings.keep_seeker_words
    deductions = tuple(
        replace(rule, points=rule.points * (scale[1] - scale[0]) / 4)
        for rule in DEDUCTIONS
        if not settings.plain and not (muted and rule.cue in NEED_SEEKER)
    )
    units = reply_cues = batch.table(catalogue)
    lost = deduct(reply_cues, deductions)
    if settings.target:
        measured = pooling.without_later_seeker_words(batch).table(catalogue) if muted else reply_cues
        units, lost = pooling.pool(measured, batch, catalogue), pooling.pool(lost, batch)
    return Examples(
        batch,
        reply_cues,
        deductions,
        scale,
        units,
        lost,
        rated,
        ratings,
        owners,
        groups[owners],
        folds[owners],
        wording,
    )
