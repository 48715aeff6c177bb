"""The conversations that the viewer shows, with each reply explained."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from feedback_model.analysis.explanation.reply import ExplainedReply, Explainer, Passage
from feedback_model.analysis.explanation.shortlist import REPLIES, Pick
from feedback_model.conversation import SEEKER, Conversation, Reply
from feedback_model.model.model import Model
from feedback_model.model.scored import Scored

CHARACTERS = 3000
# Exchanges that are shown before a reply that was picked on its own.
LEAD_IN = 3


@dataclass(frozen=True)
class ShownReply:
    """A reply that only gives context has no `row` in the dataset, and is not `explained`."""

    system: str
    text: str
    row: int | None = None
    explained: ExplainedReply | None = None
    alternative: bool = False
    feedback: float | None = None


@dataclass(frozen=True)
class Exchange:
    """What the seeker said, then the real reply and its alternatives. `skipped` exchanges come just before it."""

    prompt: str
    turn: int
    replies: list[ShownReply]
    skipped: int


@dataclass(frozen=True)
class Excerpt:
    """`rows` are all of the conversation's in the dataset. `why` is empty if it is shown only for some of its replies.

    skipped: exchanges that are left out after the last one.
    """

    conversation: Conversation
    rows: np.ndarray
    why: list[str]
    exchanges: list[Exchange]
    skipped: int
    closing: str


def _cut(text: str) -> str:
    return text if len(text) <= CHARACTERS else f"{text[:CHARACTERS]} [… {len(text) - CHARACTERS:,} more characters]"


def _cut_passages(reply: ExplainedReply) -> ExplainedReply:
    if len(reply.text) <= CHARACTERS:
        return reply
    starts = np.cumsum([0, *(len(passage.text) for passage in reply.passages)])
    kept = [
        replace(passage, text=passage.text[: CHARACTERS - start])
        for passage, start in zip(reply.passages, starts, strict=False)
        if start < CHARACTERS
    ]
    return replace(reply, passages=[*kept, Passage(_cut(reply.text)[CHARACTERS:])])


def _turns_to_explain(pick: Pick, scored: Scored) -> set[int]:
    """Those that were picked. Of a whole conversation `REPLIES` more, first those with a flag or an alternative."""
    rows = scored.rows.iloc[pick.candidate.rows]
    picked = set(scored.rows["turn"].iloc[list(pick.rows)])
    notable = set(rows["turn"][rows["alternative"] | (rows["flags"] != "")])
    others = sorted(rows["turn"].unique(), key=lambda turn: turn not in notable)[:REPLIES] if pick.why else []
    return {int(turn) for turn in (*picked, *others)}


def _replies_to_show(replies: list[Reply], turns: set[int], model: Model) -> list[Reply]:
    lead_in = LEAD_IN if model.level == "reply" else REPLIES
    positions = {reply.position - back for reply in replies if reply.turn in turns for back in range(lead_in + 1)}
    return [reply for reply in replies if reply.position in positions]


def _explained(explainer: Explainer, scored: Scored, row: int, at: int) -> ShownReply:
    record, explained = scored.rows.iloc[row], _cut_passages(explainer.explain(scored, row, at))
    feedback = None if np.isnan(record["feedback"]) else float(record["feedback"])
    return ShownReply(record["system"], explained.text, row, explained, bool(record["alternative"]), feedback)


def _excerpt(explainer: Explainer, scored: Scored, pick: Pick, turns: set[int], number: int) -> Excerpt:
    """Lay out the batch's conversation `number`."""
    batch, conversation, rows = explainer.batch, pick.candidate.conversation, pick.candidate.rows
    replies, row_turns = conversation.replies(), scored.rows["turn"].to_numpy()[rows]
    in_batch = np.flatnonzero(batch.conversation == number)
    exchanges, done = [], 0
    for reply in _replies_to_show(replies, turns, explainer.model):
        shown = [ShownReply(conversation.system, _cut(reply.text))]
        if reply.turn in turns:
            places = zip(
                rows[row_turns == reply.turn], in_batch[batch.position[in_batch] == reply.position], strict=True
            )
            shown = [_explained(explainer, scored, int(row), int(at)) for row, at in places]
        exchanges.append(Exchange(_cut(reply.prompt), reply.turn, shown, reply.position - done))
        done = reply.position + 1
    closing = [message.text for message in conversation.messages[replies[-1].turn :] if message.speaker == SEEKER]
    return Excerpt(conversation, rows, pick.why, exchanges, len(replies) - done, _cut("\n".join(closing)))


def _as_needed(conversation: Conversation, turns: set[int]) -> Conversation:
    """Without what no explanation reads, which would only take time to measure."""
    alternatives = [other for other in conversation.alternatives if other.turn in turns]
    return replace(conversation, messages=conversation.messages[: max(turns) + 1], alternatives=alternatives)


def build_excerpts(model: Model, scored: Scored, picks: Sequence[Pick]) -> list[Excerpt]:
    turns = [_turns_to_explain(pick, scored) for pick in picks]
    needed = [_as_needed(pick.candidate.conversation, own) for pick, own in zip(picks, turns, strict=True)]
    explainer = Explainer(model, model.batch(needed))
    return [_excerpt(explainer, scored, pick, turns[number], number) for number, pick in enumerate(picks)]
