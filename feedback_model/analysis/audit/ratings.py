"""How the score, technique and the skills agree with ratings that seekers really gave."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from feedback_model.model.scored import SKILL_COLUMNS
from feedback_model.stats.estimates import resampled, spearman

CONVERSATION = ["system", "conversation_id"]
MEASURES = ["score", *SKILL_COLUMNS, "technique"]
_LISTED = 20


def conversation_means(rows: pd.DataFrame) -> pd.DataFrame:
    """A row per conversation: the means of each measure and of the feedback, and the flagged share."""
    measured = rows[[*CONVERSATION, *MEASURES, "feedback"]].assign(flagged_share=rows["flags"] != "")
    return measured.groupby(CONVERSATION, sort=False).mean().reset_index()


def rating_agreement(rows: pd.DataFrame, ratings: pd.DataFrame, *, whole: bool = False, seed: int = 0) -> pd.DataFrame:
    """Spearman's correlation of each measure with the per-reply feedback, and with each per-conversation rating.

    `ratings` has the columns `system, conversation_id, rating, value`.
    """
    rated = [] if whole else [("feedback", "reply", rows.assign(value=rows["feedback"]))]
    rated += [(name, "conversation", part) for name, part in _rated_conversations(rows, ratings)]
    found = []
    for name, level, part in rated:
        for measure in MEASURES:
            both = part.dropna(subset=["value", measure])
            if len(both):
                clusters = both.groupby(CONVERSATION).ngroup()
                estimate = resampled(spearman, both["value"], both[measure], clusters, seed=seed)
                found.append((name, level, measure, len(both), clusters.nunique(), *estimate))
    return pd.DataFrame(found, columns=["rating", "level", "measure", "n", "conversations", "spearman", "low", "high"])


def disagreements(rows: pd.DataFrame, ratings: pd.DataFrame) -> pd.DataFrame:
    """For each rating, the conversations where the seeker and the model are furthest apart.

    `gap` is the score minus the rating, each in its own standard deviations, since their scales and spreads differ.
    """
    columns = ["rating", *CONVERSATION, "value", "score", "gap", "flagged_share"]
    parts = []
    for name, part in _rated_conversations(rows, ratings):
        gaps = part.assign(rating=name, gap=_standardized(part["score"]) - _standardized(part["value"]))
        parts.append(gaps.sort_values("gap", key=np.abs, ascending=False, kind="stable").head(_LISTED)[columns])
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=columns)


def _rated_conversations(rows: pd.DataFrame, ratings: pd.DataFrame) -> Sequence[tuple[str, pd.DataFrame]]:
    means = conversation_means(rows)
    parts = [("feedback", means.assign(value=means["feedback"]))]
    parts += [(str(name), means.merge(part, on=CONVERSATION)) for name, part in ratings.groupby("rating", sort=False)]
    return [(name, rated) for name, part in parts if len(rated := part.dropna(subset="value"))]


def _standardized(values: pd.Series) -> pd.Series:
    spread = values.std()
    return (values - values.mean()) / spread if spread > 0 else values * 0.0
