"""The conversations that the transcript viewer shows, and the words behind each reply's score."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from feedback_model.conversation import SEEKER, Conversation
from feedback_model.model.model import Model
from feedback_model.model.scored import Scored

# Limits that keep the page quick.
CONVERSATIONS = 120
REPLIES = 40
CHARACTERS = 3000
_REASONS = {"reply": 3, "history": 1, "context": 1}
# The largest contributions often have no words of their own, so the next few are searched too.
_SEARCHED = 8


@dataclass(frozen=True)
class Passage:
    """A piece of a reply. `cue` names the cue that it is evidence for, and `contribution` is that cue's."""

    text: str
    cue: str = ""
    contribution: float = 0.0


@dataclass(frozen=True)
class Reason:
    cue: str
    label: str
    value: float
    contribution: float


@dataclass(frozen=True)
class ShownReply:
    """`score` is None where a model of whole conversations gives none. `reasons` are by cue group."""

    system: str
    passages: list[Passage]
    alternative: bool = False
    score: float | None = None
    feedback: float | None = None
    flags: Sequence[str] = ()
    reasons: dict[str, list[Reason]] = field(default_factory=dict)


@dataclass(frozen=True)
class Exchange:
    """What the seeker said, then the real reply and its alternatives."""

    prompt: str
    turn: int
    replies: list[ShownReply]


@dataclass(frozen=True)
class Excerpt:
    system: str
    id: str
    why: list[str]
    score: float
    flagged_share: float
    exchanges: list[Exchange]
    omitted: int
    closing: str


@dataclass(frozen=True)
class Candidate:
    """A conversation, with the dataset's number for its first row, its own mean score and flagged share."""

    conversation: Conversation
    rows: np.ndarray
    score: float
    flagged_share: float
    lot: float


def draw_lot(conversation: Conversation, seed: int) -> float:
    """A random number from 0 to 1 that depends on neither the order of the input nor its batches."""
    key = repr((seed, conversation.system, conversation.id)).encode()
    return int.from_bytes(hashlib.sha256(key).digest()[:6]) / 2**48


def select(candidates: Sequence[Candidate], quota: int) -> list[tuple[Candidate, list[str]]]:
    """At most `quota` of one system's conversations, each with the reasons for showing it.

    A sixth each are the lowest, the highest and the most flagged, and the rest are random. Conversations that have
    alternatives come first in each.
    """
    if len(candidates) <= quota:
        return [(candidate, []) for candidate in candidates]
    answered = [candidate for candidate in candidates if candidate.conversation.alternatives]
    pool = answered if len(answered) >= quota else candidates
    flagged = [candidate for candidate in pool if candidate.flagged_share]
    share = quota // 6
    picks = {
        "lowest": sorted(pool, key=lambda it: (it.score, it.lot))[:share],
        "highest": sorted(pool, key=lambda it: (-it.score, it.lot))[:share],
        "most flagged": sorted(flagged, key=lambda it: (-it.flagged_share, it.lot))[:share],
        "random": sorted(pool, key=lambda it: (not it.conversation.alternatives, it.lot))[: quota - 3 * share],
    }
    reasons = [[why for why, picked in picks.items() if any(it is other for other in picked)] for it in candidates]
    return [(candidate, why) for candidate, why in zip(candidates, reasons, strict=True) if why]


def _cut(text: str) -> str:
    return text if len(text) <= CHARACTERS else f"{text[:CHARACTERS]} [… {len(text) - CHARACTERS:,} more characters]"


def highlight(text: str, evidence: Iterable[tuple[str, float, Iterable[tuple[int, int]]]]) -> list[Passage]:
    """Split `text` by `(cue, contribution, spans)`. Where spans overlap, the earlier cue keeps the words."""
    shown = _cut(text)
    owners = np.zeros(len(shown), dtype=int)
    marks = [("", 0.0)]
    for cue, contribution, spans in evidence:
        for start, stop in spans:
            span = owners[start : min(stop, CHARACTERS)]
            span[span == 0] = len(marks)
        marks.append((cue, contribution))
    starts = np.flatnonzero(np.diff(owners, prepend=-1))
    stops = [*starts[1:], len(shown)]
    return [Passage(shown[start:stop], *marks[owners[start]]) for start, stop in zip(starts, stops, strict=False)]


def _reasons(model: Model, scored: Scored, row: int) -> dict[str, list[Reason]]:
    """Each cue group's contributions to one score, largest first."""
    assert scored.shap is not None
    measured = scored.cues.iloc[row]
    reasons: dict[str, list[Reason]] = {group: [] for group in _REASONS}
    for name, contribution in sorted(scored.shap.iloc[row].items(), key=lambda item: -abs(item[1])):
        if abs(contribution) >= 0.0005:
            cue = model.catalogue[name]
            reasons[cue.group].append(Reason(name, cue.label, float(measured[name]), float(contribution)))
    return reasons


def _is_due_to_words(model: Model, reason: Reason) -> bool:
    """False where the words help and the score is lower for having too few of them, or the reverse."""
    rule = next((rule for rule in model.deductions if rule.cue == reason.cue), None)
    direction = model.manifest["directions"].get(reason.cue, 0) if rule is None else rule.start - rule.full
    return direction * reason.contribution >= 0


def _shown(model: Model, scored: Scored, row: int, conversation: Conversation, text: str) -> ShownReply:
    record, reasons = scored.rows.iloc[row], _reasons(model, scored, row)
    spans = {}
    if model.level == "reply":
        names = [reason.cue for reason in reasons["reply"][:_SEARCHED] if _is_due_to_words(model, reason)]
        spans = model.evidence(conversation, int(record["turn"]), names, text=text if record["alternative"] else None)
    marked = [reason for reason in reasons["reply"] if spans.get(reason.cue)][: _REASONS["reply"]]
    return ShownReply(
        system=record["system"],
        passages=highlight(text, [(reason.label, reason.contribution, spans[reason.cue]) for reason in marked]),
        alternative=bool(record["alternative"]),
        score=float(record["score"]),
        feedback=None if np.isnan(record["feedback"]) else float(record["feedback"]),
        flags=[flag for flag in record["flags"].split(";") if flag],
        reasons={
            group: [reason for rank, reason in enumerate(ranked) if rank < _REASONS[group] or reason in marked]
            for group, ranked in reasons.items()
        },
    )


def build_excerpt(model: Model, scored: Scored, candidate: Candidate, why: list[str]) -> Excerpt:
    """Lay out a conversation. Of a long one, replies with a flag or an alternative are kept first."""
    conversation = candidate.conversation
    rows = scored.rows.iloc[candidate.rows]
    at_turn: dict[int, list[int]] = {}
    for row, turn in zip(candidate.rows, rows["turn"], strict=True):
        at_turn.setdefault(int(turn), []).append(int(row))
    notable = set(rows["turn"][rows["alternative"] | (rows["flags"] != "") | (model.level != "reply")])
    replies = conversation.replies()
    kept = sorted(sorted(replies, key=lambda reply: reply.turn not in notable)[:REPLIES], key=lambda reply: reply.turn)
    exchanges = []
    for reply in kept:
        texts = [reply.text, *(other.text for other in conversation.alternatives if other.turn == reply.turn)]
        shown = [
            _shown(model, scored, row, conversation, text)
            for row, text in zip(at_turn.get(reply.turn, ()), texts, strict=False)
        ]
        unscored = ShownReply(conversation.system, [Passage(_cut(reply.text))])
        exchanges.append(Exchange(_cut(reply.prompt), reply.turn, shown or [unscored]))
    closing = [message.text for message in conversation.messages[replies[-1].turn :] if message.speaker == SEEKER]
    return Excerpt(
        system=conversation.system,
        id=conversation.id,
        why=why,
        score=candidate.score,
        flagged_share=candidate.flagged_share,
        exchanges=exchanges,
        omitted=len(replies) - len(kept),
        closing=_cut("\n".join(closing)),
    )
