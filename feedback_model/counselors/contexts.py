"""Choose the turns to answer. Turns are ranked by a hash, so a larger sample reuses a smaller one's calls."""

import hashlib
import heapq
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from feedback_model.conversation import Conversation, Message, Reply

HELD_OUT_ONE_IN = 5


@dataclass(frozen=True)
class TurnToAnswer:
    """A reply in a real conversation, for another counselor to give."""

    conversation: Conversation
    reply: Reply

    def context(self) -> Conversation:
        """All that a counselor may see: what was said before the reply, without ratings, labels or metadata."""
        said = [Message(message.speaker, message.text) for message in self.conversation.messages[: self.reply.start]]
        return Conversation(self.conversation.system, self.conversation.id, said, self.conversation.source)


def real_turns(conversations: Iterable[Conversation]) -> Iterator[TurnToAnswer]:
    return (TurnToAnswer(each, reply) for each in conversations for reply in each.replies())


def choose_turns(
    turns: Iterable[TurnToAnswer], *, sample: int | None = None, limit: int | None = None, seed: int = 0
) -> list[TurnToAnswer]:
    """Every turn or a seeded `sample` of them, in input order, up to the first `limit`."""
    if sample is not None:
        ranked = ((_rank(seed, turn.conversation.id, turn.reply.turn), i, turn) for i, turn in enumerate(turns))
        turns = [turn for _, _, turn in sorted(heapq.nsmallest(sample, ranked), key=lambda entry: entry[1])]
    return list(islice(turns, limit))


def hold_out(conversations: Iterable[Conversation]) -> tuple[list[Conversation], list[Conversation]]:
    """Conversations to derive a prompt from, and about a fifth to test it on.

    The words alone decide, so the split is the same for any seed, order, ids or spacing, and copies stay together.
    """
    parts: tuple[list[Conversation], list[Conversation]] = ([], [])
    for conversation in conversations:
        parts[_rank("held out", fingerprint(conversation.messages)) % HELD_OUT_ONE_IN == 0].append(conversation)
    return parts


def one_turn_each(
    conversations: Iterable[Conversation], *, limit: int | None = None, seed: int = 0
) -> list[TurnToAnswer]:
    """A seeded turn, after the seeker has spoken, from each of `limit` conversations: no two share a context."""
    ranked = {}
    for conversation in conversations:
        words = fingerprint(conversation.messages)
        if replies := [reply for reply in conversation.replies() if reply.start > 0]:
            ranked[_rank(seed, words)] = TurnToAnswer(conversation, replies[_rank(seed, words, "turn") % len(replies)])
    return [ranked[rank] for rank in sorted(ranked)[:limit]]


def fingerprint(messages: Iterable[Message]) -> str:
    return re.sub(r"\W+", "", "".join(message.text for message in messages).casefold())


def _rank(*parts: object) -> int:
    return int.from_bytes(hashlib.sha256("\0".join(map(str, parts)).encode(errors="replace")).digest()[:8])
