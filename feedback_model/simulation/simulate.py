"""Let a counselor hold a conversation with each role. The counselor is given the messages, and nothing else."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from feedback_model.conversation import COUNSELOR, SEEKER, Conversation, Message
from feedback_model.counselors.counselor import Counselor, Response
from feedback_model.llm.calls import DRY_RUN, OK
from feedback_model.llm.client import LLM
from feedback_model.llm.threads import map_threads
from feedback_model.simulation.seeker import speak

FAREWELL, LIMIT, LEFT = "farewell", "limit", "left"
# Columns of a counselor's record that are the same throughout a conversation.
_RECORDED = ("llm", "llm_version", "prompt", "prompt_text", "settings")
_ONCE = ("prompt_text", "settings")  # Too long to repeat on every row.
STAND_IN = "(a message that a dry run does not have)"


@dataclass
class Session:
    """A conversation under way. `ending` is empty until it is over, and names the side and the fault if a turn failed.

    A failed turn never becomes a message. What there was of it is kept in `unfinished_text`.
    """

    id: str
    card: str = ""
    about: dict[str, Any] = field(default_factory=dict)
    messages: list[Message] = field(default_factory=list)
    ending: str = ""
    unfinished_text: str = ""
    detail: str = ""

    def context(self, system: str) -> Conversation:
        return Conversation(system, self.id, [Message(each.speaker, each.text) for each in self.messages])

    def hear(self, response: Response) -> None:
        """Take the counselor's turn."""
        self.about |= {name: response.record[name] for name in _RECORDED if response.record.get(name)}
        if response.ok:
            self.messages.append(Message(COUNSELOR, response.text, metadata={"reasoning": response.reasoning}))
        elif response.status == DRY_RUN:
            self.messages.append(Message(COUNSELOR, STAND_IN))
        else:
            self.ending, self.unfinished_text = f"counselor_{response.status}", response.record.get("raw_answer", "")
            self.detail = response.detail


def is_unfinished(conversation: Conversation) -> bool:
    """Whether a simulated conversation stopped at a failed turn."""
    return str(conversation.metadata.get("ending", "")).startswith(("seeker_", "counselor_"))


def open_sessions(roles: pd.DataFrame, *, seeker: str) -> list[Session]:
    """A session per role. Of the card, only the stressor's broad group reaches the output, to group results by."""
    return [
        Session(role["role_id"], role["card"], {"seeker_llm": seeker} | _group(role))
        for role in roles.to_dict("records")
    ]


def _group(role: Mapping[Any, Any]) -> dict[str, str]:
    return {"stressor_group": role["stressor_group"]} if role.get("stressor_group") else {}


def hold_conversations(sessions: Sequence[Session], counselor: Counselor, seeker: LLM, *, exchanges: int) -> None:
    """Advance all sessions an exchange at a time, so that a counselor need not be safe to call from threads."""
    for number in range(1, exchanges + 1):
        active = [session for session in sessions if not session.ending]
        if not active:
            break
        map_threads(
            lambda session: _seeker_turn(session, seeker),
            active,
            workers=1 if seeker.dry_run else seeker.concurrency,
            description=f"Seekers, exchange {number} of {exchanges}",
        )
        # A farewell is answered too.
        waiting = [session for session in active if session.messages and session.messages[-1].speaker == SEEKER]
        responses = counselor.respond([session.context(counselor.name) for session in waiting]) if waiting else []
        for session, response in zip(waiting, responses, strict=True):
            session.hear(response)
    for session in sessions:
        session.ending = session.ending or LIMIT


def _seeker_turn(session: Session, seeker: LLM) -> None:
    said = speak(seeker, session.card, session.messages)
    if said.status == DRY_RUN:
        # The id keeps the stand-ins apart, so that each conversation's calls are counted.
        session.messages.append(Message(SEEKER, f"{STAND_IN} {session.id}"))
    elif said.status != OK:
        session.ending, session.unfinished_text, session.detail = f"seeker_{said.status}", said.text, said.detail
    else:
        session.messages += [Message(SEEKER, said.text, metadata={"detail": said.detail})] if said.text else []
        session.ending = FAREWELL if said.leaves else ""


def to_rows(sessions: Sequence[Session], system: str) -> pd.DataFrame:
    """The project's table. A session that failed at its first turn has one empty seeker row, to carry its ending."""
    rows = []
    for session in sessions:
        messages = session.messages or [Message(SEEKER, "")]
        for message in messages:
            last = message is messages[-1]
            rows.append(
                {
                    "conversation_id": session.id,
                    "speaker": message.speaker,
                    "text": message.text,
                    "feedback": message.feedback,
                    "system": system,
                    "ending": session.ending,
                    "unfinished_text": session.unfinished_text if last else "",
                    "detail": "; ".join(filter(None, (message.metadata.get("detail"), session.detail * last))),
                    "reasoning": message.metadata.get("reasoning", ""),
                    **session.about,
                    **({} if message is messages[0] else {name: "" for name in _ONCE if name in session.about}),
                }
            )
    table = pd.DataFrame(rows)
    return table.drop(columns="feedback") if table["feedback"].isna().all() else table
