"""Turn replies into one row per conversation, for a model that learns from one rating per conversation."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from feedback_model.conversation import SEEKER, Conversation
from feedback_model.cues.batch import Batch
from feedback_model.cues.cue import Cue
from feedback_model.model.flags import join_flags
from feedback_model.model.prediction import Measured
from feedback_model.model.profile import stage_path
from feedback_model.model.scored import SKILL_COLUMNS, TECHNIQUE_COLUMNS


def _opening_only(conversation: Conversation) -> Conversation:
    messages, opened, over = [], False, False
    for message in conversation.messages:
        if message.speaker == SEEKER:
            messages.append(replace(message, text="") if over else message)
            opened = True
        else:
            messages.append(message)
            over = opened
    return replace(conversation, messages=messages)


def without_later_seeker_words(batch: Batch) -> Batch:
    """The same rows with the seeker silent after their first turn: "thanks, that helped" would give the rating away."""
    muted = Batch([_opening_only(each) for each in batch.conversations], batch.language, batch.catalogue)
    muted.fold = batch.fold
    return muted


def last_rows(batch: Batch) -> np.ndarray:
    """The row of each conversation's last reply."""
    return np.flatnonzero(np.diff(batch.conversation, append=-1) != 0)


def pool(table: pd.DataFrame, batch: Batch, catalogue: Mapping[str, Cue] | None = None) -> pd.DataFrame:
    """Each column's mean over a conversation's replies. Context cues, which accumulate, take their last value."""
    pooled = table.groupby(batch.conversation, sort=False).mean().reset_index(drop=True)
    for name in table.columns if catalogue else ():
        if catalogue and catalogue[name].group == "context" and not name.startswith("seeker_last"):
            pooled[name] = table[name].to_numpy()[last_rows(batch)]
    return pooled


def pool_measured(replies: Measured, batch: Batch, catalogue: Mapping[str, Cue], keep_seeker_words: bool) -> Measured:
    """A row per conversation. Its deductions are the mean of its replies'."""
    cues = replies.cues if keep_seeker_words else without_later_seeker_words(batch).table(replies.cues.columns)
    lost = pool(pd.DataFrame(replies.lost), batch).to_numpy()
    return replace(replies.take(last_rows(batch)), cues=pool(cues, batch, catalogue), lost=lost)


def pool_rows(rows: pd.DataFrame, raised: np.ndarray, batch: Batch) -> pd.DataFrame:
    """The last reply's row, with the whole conversation's flags, skills, technique and path."""
    pooled = rows.iloc[last_rows(batch)].reset_index(drop=True)
    groups = rows.assign(flagged=np.asarray(raised.any(axis=1))).groupby(batch.conversation, sort=False)
    means: Sequence[str] = ["words", *SKILL_COLUMNS, *TECHNIQUE_COLUMNS]
    return pooled.assign(
        **{name: groups[name].mean().to_numpy() for name in means},
        feedback=np.nan,
        flags=join_flags(pool(pd.DataFrame(raised), batch).to_numpy() > 0),
        replies=groups.size().to_numpy(),
        flagged_share=groups["flagged"].mean().to_numpy(),
        stage_path=groups["stage"].agg(stage_path).to_numpy(),
    )
