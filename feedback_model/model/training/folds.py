"""Split conversations into folds, keeping together whatever could leak from one to another."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from feedback_model.conversation import SEEKER, Conversation
from feedback_model.cues.text.prepare import written_words
from feedback_model.errors import InputError

FOLDS = 5
FEWEST_GROUPS = 3


def find_groups(conversations: Sequence[Conversation], column: str | None) -> np.ndarray:
    """A number per conversation: that of its value in `column`, or its own. Copies of one conversation share theirs."""
    if column is None:
        heard = [" ".join(m.text for m in each.messages if m.speaker == SEEKER) for each in conversations]
        copies = pd.factorize(np.array([" ".join(written_words(text[:2000])) for text in heard], dtype=object))[0]
        # Where many seekers follow one script, equal text does not mean a copy.
        return copies if copies.max() >= len(copies) / 3 and copies.max() >= 2 * FOLDS else np.arange(len(copies))
    values = []
    for each in conversations:
        known = {"system": each.system, "conversation_id": each.id, **each.metadata}
        if column not in known:
            raise InputError(
                f"there is no value for --group {column}",
                file=each.source,
                place=f"conversation {each.id}",
                fix=f"Fill it in, or choose one of: {', '.join(known)}.",
            )
        values.append(str(known[column]))
    return pd.factorize(np.array(values, dtype=object))[0]


def assign_folds(groups: np.ndarray, rated_groups: np.ndarray, ratings: np.ndarray, *, seed: int) -> np.ndarray:
    """A fold for each of `groups`. Groups are dealt out in order of mean rating, so that folds have like means."""
    random = np.random.default_rng(seed)
    means = pd.Series(ratings).groupby(rated_groups).mean().reindex(random.permutation(groups.max() + 1))
    count = min(FOLDS, int(means.notna().sum()))
    order = means.sort_values(kind="stable").index.to_numpy()
    fold = np.empty(len(order), dtype=int)
    fold[order] = np.concatenate([random.permutation(count) for _ in range(0, len(order), count)])[: len(order)]
    return fold[groups]
