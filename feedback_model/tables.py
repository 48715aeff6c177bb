"""Conversations and their alternatives as the tables that `read` gives and `convert` writes."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING

from feedback_model.conversation import Conversation, Rating

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = ("conversation_id", "speaker", "text", "feedback", "strategy", "system")
REPLY_COLUMNS = ("system", "conversation_id", "turn", "text", "source_system")
# Each rater's rating, as JSON, where `feedback` is their mean or the rater is known.
EACH_RATING = "feedback_ratings"


def to_table(conversations: Iterable[Conversation]) -> pd.DataFrame:
    """A row per message: `COLUMNS`, then the metadata. Metadata that has one of our names is `original_<name>`."""
    import pandas as pd

    rows = []
    extras = []
    ratings = []
    for conversation in conversations:
        for message in conversation.messages:
            strategy = ";".join(message.strategies) or None
            rows.append(
                (conversation.id, message.speaker, message.text, message.feedback, strategy, conversation.system)
            )
            extras.append(message.metadata)
            ratings.append(_listed(message.ratings))
    table = pd.DataFrame(rows, columns=list(COLUMNS)).astype({"feedback": float})
    names = dict.fromkeys(name for extra in extras for name in extra)
    columns = {}
    for name in names:
        label = name
        while label in COLUMNS or (label != name and label in names):
            label = f"original_{label}"
        values = [extra.get(name) for extra in extras]
        # Beside a gap or a fraction, pandas would round a long integer to a float.
        exact = any(type(value) is int and abs(value) > 2**53 for value in values)
        columns[label] = pd.Series(values, dtype=object if exact else None)
    if any(ratings):
        columns[EACH_RATING] = pd.Series(ratings)
    return pd.concat([table, pd.DataFrame(columns)], axis=1) if columns else table


def to_reply_table(conversations: Iterable[Conversation]) -> pd.DataFrame:
    """A row per alternative, as `--replies` takes them."""
    import pandas as pd

    pairs = [(other, conversation) for conversation in conversations for other in conversation.alternatives]
    rows = [
        (other.system, conversation.id, other.turn, other.text, conversation.system) for other, conversation in pairs
    ]
    table = pd.DataFrame(rows, columns=list(REPLY_COLUMNS))
    if any(other.feedback is not None for other, _ in pairs):
        table["feedback"] = pd.Series([other.feedback for other, _ in pairs], dtype=float)
    if any(other.ratings for other, _ in pairs):
        table[EACH_RATING] = [_listed(other.ratings) for other, _ in pairs]
    return table


def _listed(ratings: tuple[Rating, ...]) -> str | None:
    if not ratings:
        return None
    return json.dumps([{"rater": rating.rater, "value": rating.value} for rating in ratings], ensure_ascii=False)
