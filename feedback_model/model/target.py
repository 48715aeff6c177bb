"""Columns with one value per conversation: read a rating or a group, and compare rated conversations with the rest."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from feedback_model.conversation import Conversation
from feedback_model.errors import InputError
from feedback_model.readers.values import is_missing, parse_rating, plain, shown

_COMPARED = ("position", "words", "seeker_words", "seeker_tone", "seeker_distress", "question_rate", "move_suggestion")


def _value(conversation: Conversation, column: str) -> float:
    def refuse(problem: str, fix: str) -> InputError:
        return InputError(problem, file=conversation.source, place=f"conversation {conversation.id}", fix=fix)

    found = set()
    for cell in dict.fromkeys(
        message.metadata[column] for message in conversation.messages if column in message.metadata
    ):
        try:
            found.add(parse_rating(cell))
        except ValueError:
            raise refuse(f"{column} is {shown(cell)}, not a number", "Write it as 4, or leave it empty.") from None
    ratings = sorted(value for value in found if value is not None)
    if len(ratings) > 1:
        raise refuse(
            f"{column} has several values ({ratings[0]:g}, {ratings[1]:g})",
            f"--target needs one per conversation. For ratings of replies, drop it and use --column feedback={column}.",
        )
    return ratings[0] if ratings else np.nan


def target_values(conversations: Sequence[Conversation], target: str, *, option: str = "--target") -> np.ndarray:
    """Each conversation's rating, or NaN."""
    columns = list(dict.fromkeys(name for conversation in conversations for name in conversation.metadata))
    matching = [target] if target in columns else [name for name in columns if plain(name) == plain(target)]
    if not matching:
        raise InputError(
            f"no conversation has a value for {option} {target}",
            file=conversations[0].source,
            fix=f"Join it with --metadata FILE, or choose one of: {', '.join(columns) or '(no other columns)'}.",
        )
    return np.array([_value(conversation, matching[0]) for conversation in conversations])


def possible_targets(conversations: Sequence[Conversation]) -> list[str]:
    """The columns that hold one number per conversation, and not the same one for all."""
    usable = []
    for name in dict.fromkeys(name for conversation in conversations for name in conversation.metadata):
        try:
            values = pd.Series([_value(conversation, name) for conversation in conversations])
        except (InputError, TypeError):  # TypeError: the cells hold nested data
            continue
        if values.nunique() > 1:
            usable.append(name)
    return usable


def column_values(conversations: Sequence[Conversation], column: str, *, option: str) -> list[str]:
    """Each conversation's value of a column, or an empty string. `input` is the name of its file or folder."""
    known = [
        {"system": each.system, "conversation_id": each.id, "input": each.source, **each.metadata}
        for each in conversations
    ]
    if not any(column in each for each in known):
        raise InputError(
            f"there is no value for {option} {column}",
            file=conversations[0].source,
            fix=f"Fill it in, or choose one of: {', '.join(dict.fromkeys(name for each in known for name in each))}.",
        )
    return ["" if is_missing(each.get(column)) else str(each[column]) for each in known]


def rated_against_unrated(cues: pd.DataFrame, rated: np.ndarray) -> dict[str, Any]:
    """Means of a few cues on each side, and their difference in standard deviations of all conversations."""
    differences = []
    for name in filter(cues.__contains__, _COMPARED):
        values = cues[name].astype(float)
        first, second = values[rated].mean(), values[~rated].mean()
        if np.isfinite(first - second):
            gap = (first - second) / (values.std() or 1)
            differences.append({"cue": name, "rated": float(first), "unrated": float(second), "difference": float(gap)})
    return {"rated": int(rated.sum()), "unrated": int((~rated).sum()), "differences": differences}
