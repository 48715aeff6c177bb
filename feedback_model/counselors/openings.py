"""Openings: conversations that end with the seeker's message and wait for an answer."""

import csv
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from importlib.resources import files

import pandas as pd

from feedback_model.conversation import COUNSELOR, SEEKER, Conversation, Message
from feedback_model.counselors.contexts import TurnToAnswer
from feedback_model.errors import InputError
from feedback_model.llm.calls import OK
from feedback_model.notices import warn
from feedback_model.readers.inputs import Inputs, read_conversations
from feedback_model.readers.options import ReadOptions

HARD_OPENINGS = "hard-openings"
_KEY = ("system", "conversation_id", "turn", "source_system")


def is_hard_openings(inputs: Inputs) -> bool:
    """Whether the input is the built-in set's name. A file of that name comes first."""
    given = inputs[0] if isinstance(inputs, list | tuple) and len(inputs) == 1 else inputs
    return isinstance(given, str) and given == HARD_OPENINGS and not os.path.isfile(given)


def read_openings(inputs: Inputs, options: ReadOptions | None) -> list[Conversation]:
    if is_hard_openings(inputs):
        lines = files(__package__).joinpath(f"{HARD_OPENINGS}.csv").read_text(encoding="utf-8").splitlines()
        return [
            Conversation(
                HARD_OPENINGS, row["conversation_id"], [Message(SEEKER, row["text"], metadata={"kind": row["kind"]})]
            )
            for row in csv.DictReader(lines)
        ]
    conversations = list(read_conversations(inputs, options))
    waiting = [each for each in conversations if each.messages[-1].speaker == SEEKER]
    if not waiting:
        raise InputError(
            "no conversation ends with a seeker's message", fix="Leave out --openings to replay its turns."
        )
    if len({each.id for each in waiting}) < len(waiting):
        raise InputError("two openings have the same id", fix="Give each a conversation_id of its own.")
    if answered := len(conversations) - len(waiting):
        warn(f"Left out {answered:,} conversation(s) that end with the counselor's message.")
    return waiting


def opening_turns(openings: Iterable[Conversation]) -> Iterator[TurnToAnswer]:
    for opening in openings:
        awaited = replace(opening, messages=[*opening.messages, Message(COUNSELOR, "")])
        yield TurnToAnswer(awaited, awaited.replies()[-1])


def as_transcripts(replies: pd.DataFrame, turns: Sequence[TurnToAnswer]) -> pd.DataFrame:
    """The table of `replay_turns` as a row per message. How a reply was made, or why it failed, is on the last row.

    A failed reply is no message. Its conversation has an `ending` that names the fault, as a simulated one does.
    """
    openings = {turn.conversation.id: turn.conversation.messages[:-1] for turn in turns}
    rows = []
    for reply in replies.to_dict("records"):
        said = openings[reply["conversation_id"]]
        if reply["status"] == OK:
            said = [*said, Message(COUNSELOR, reply["text"], metadata=said[-1].metadata)]
        ending = "answered" if reply["status"] == OK else f"counselor_{reply['status']}"
        for message in said:
            own = {"conversation_id": reply["conversation_id"], "speaker": message.speaker, "text": message.text}
            own |= {"system": reply["system"], "ending": ending}
            rows.append(own | {name: value for name, value in message.metadata.items() if name not in {*own, *reply}})
        rows[-1] |= {str(name): value for name, value in reply.items() if name not in (*_KEY, "text")}
    counts = replies.select_dtypes("Int64").columns.difference(list(_KEY))
    return pd.DataFrame(rows).astype(dict.fromkeys(counts, "Int64"))
