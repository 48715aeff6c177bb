"""What the loaders share: reading a pinned table, and making a conversation of alternating turns."""

from collections.abc import Iterable
from itertools import cycle
from pathlib import Path
from typing import Any

import pandas as pd

from feedback_model.conversation import COUNSELOR, SEEKER, Conversation, Message
from feedback_model.errors import InputError

# The EmpatheticDialogues emotions that are unpleasant. Welivita and EmpatheticExchanges draw on that corpus.
UNHAPPY = frozenset(
    {"afraid", "angry", "annoyed", "anxious", "apprehensive", "ashamed", "devastated", "disappointed", "disgusted"}
    | {"embarrassed", "furious", "guilty", "jealous", "lonely", "sad", "terrified"}
)


def read_records(path: Path, columns: list[str], *, header: bool = True) -> list[dict[Any, Any]]:
    """The named columns of a corpus's CSV file, as text. Without a `header`, they name its first columns."""
    layout: dict[str, Any] = {"usecols": columns} if header else {"names": columns, "usecols": range(len(columns))}
    try:
        return pd.read_csv(path, dtype=str, keep_default_na=False, **layout).to_dict("records")
    except ValueError as error:
        fix = "Delete it, and fetch it again with `feedback-model download`."
        raise InputError(f"this is not the corpus's file ({error})", file=path, fix=fix) from None


def alternating(
    system: str, name: str, turns: Iterable[str], *, feedback: float | None = None, **metadata: Any
) -> Conversation:
    """A conversation that the seeker opens. `feedback` rates its last reply."""
    messages = [
        Message(speaker, text.replace("_comma_", ",").strip(), metadata=metadata)
        for speaker, text in zip(cycle((SEEKER, COUNSELOR)), turns, strict=False)
    ]
    if feedback is not None:
        messages[-1].feedback = feedback
    return Conversation(system, name, messages)


def with_metadata(conversation: Conversation, **metadata: Any) -> Conversation:
    """The conversation, with more of the metadata that holds for all of it."""
    first = conversation.messages[0]
    first.metadata = {**first.metadata, **metadata}
    return conversation
