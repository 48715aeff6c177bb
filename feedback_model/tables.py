"""Conversations and their alternatives as the tables that `read` gives and `convert` writes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from feedback_model.conversation import Conversation

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = ("conversation_id", "speaker", "text", "feedback", "strategy", "system")
REPLY_COLUMNS = ("system", "conversation_id", "turn", "text", "source_system")


def to_table(conversations: Iterable[Conversation]) -> pd.DataFrame:
    """A row per message: `COLUMNS`, then the metadata. Metadata that has one of our names is `original_<name>`."""
    import pandas as pd

    rows = []
    extras = []
    for conversation in conversations:
        for message in conversation.messages:
            strategy = ";".join(message.strategies) or None
            rows.append(
                (conversation.id, message.speaker, message.text, message.feedback, strategy, conversation.system)
            )
            extras.append(message.metadata)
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
    return pd.concat([table, pd.DataFrame(columns)], axis=1) if columns else table


def to_reply_table(conversations: Iterable[Conversation]) -> pd.DataFrame:
    """A row per alternative, as `--replies` takes them."""
    import pandas as pd

    rows = [
        (alternative.system, conversation.id, alternative.turn, alternative.text, conversation.system)
        for conversation in conversations
        for alternative in conversation.alternatives
    ]
    return pd.DataFrame(rows, columns=list(REPLY_COLUMNS))
