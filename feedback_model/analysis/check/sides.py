"""Read a baseline and a candidate, and find what pairs them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from feedback_model.conversation import SEEKER, Conversation
from feedback_model.errors import InputError
from feedback_model.readers.given import as_inputs
from feedback_model.readers.inputs import Inputs, count_failed_replies, read_conversations
from feedback_model.readers.options import ReadOptions

BASELINE, CANDIDATE = "baseline", "candidate"


@dataclass(frozen=True)
class Sides:
    """Conversations in which the two are called `BASELINE` and `CANDIDATE`. `failed` counts their failed calls."""

    conversations: Sequence[Conversation]
    failed: Mapping[str, int]

    def of(self, system: str) -> list[Conversation]:
        return [each for each in self.conversations if each.system == system]

    def share_openings(self) -> bool:
        """Whether both have the same ids, and under each id the same first message of the seeker."""
        first, second = ({each.id: _opening(each) for each in self.of(side)} for side in (BASELINE, CANDIDATE))
        return bool(first) and first == second

    def say_the_same(self) -> bool:
        first, second = ([it.text for each in self.of(side) for it in each.messages] for side in (BASELINE, CANDIDATE))
        return bool(first) and first == second

    def exchange(self, source_system: str, conversation_id: str, turn: int, system: str) -> tuple[str, str]:
        """What the seeker said, and what `system` replied."""
        conversation = self._by_key[source_system, conversation_id]
        reply = next(each for each in conversation.replies() if each.turn == turn)
        offered = (each.text for each in conversation.alternatives if (each.system, each.turn) == (system, turn))
        return reply.prompt, next(offered, reply.text)

    @cached_property
    def _by_key(self) -> dict[tuple[str, str], Conversation]:
        return {(each.system, each.id): each for each in self.conversations}


def _opening(conversation: Conversation) -> str:
    return next((message.text for message in conversation.messages if message.speaker == SEEKER), "")


def read_sides(given: Mapping[str, Inputs], contexts: Inputs | None, options: ReadOptions | None) -> Sides:
    """`given` holds each side's transcripts or, with `contexts`, its table of replies to those."""
    if contexts is not None:
        return _replies(given, contexts, options)
    sides = {side: _transcripts(side, inputs, options) for side, inputs in given.items()}
    failed = {side: sum(map(_lacks_its_reply, conversations)) for side, conversations in sides.items()}
    return Sides([each for conversations in sides.values() for each in conversations], failed)


def _replies(given: Mapping[str, Inputs], contexts: Inputs, options: ReadOptions | None) -> Sides:
    # The contexts' own system may well be called baseline, so the names are kept apart until all is read.
    sides = {f"the {side}'s replies": side for side in given}
    tables = {name: [each.value for each in as_inputs(given[side])] for name, side in sides.items()}
    conversations = []
    for each in read_conversations(contexts, options, replies=tables):
        if offered := [replace(it, system=sides[it.system]) for it in each.alternatives if it.system in sides]:
            conversations.append(replace(each, system=f"contexts: {each.system}", alternatives=offered))
    for side, inputs in given.items():
        if not any(other.system == side for each in conversations for other in each.alternatives):
            raise _no_reply(side, inputs)
    return Sides(conversations, {sides[name]: count for name, count in count_failed_replies(tables).items()})


def _transcripts(side: str, inputs: Inputs, options: ReadOptions | None) -> list[Conversation]:
    try:
        conversations = list(read_conversations(inputs, options))
    except InputError as error:
        if "source_system" not in error.message:
            raise
        fix = "Name the conversations that it answers with --contexts."
        raise InputError("this is a table of replies, not transcripts", file=error.file, fix=fix) from None
    if len(systems := list(dict.fromkeys(each.system for each in conversations))) > 1:
        problem = f"the {side} holds {len(systems)} systems ({', '.join(systems[:5])})"
        fix = "Give each side a file of one system. If these are all one chatbot, say so with NAME=path."
        raise InputError(problem, file=_label(inputs), fix=fix)
    if not any(each.replies() for each in conversations):
        raise _no_reply(side, inputs)
    return [replace(each, system=side, alternatives=[]) for each in conversations]


def _lacks_its_reply(conversation: Conversation) -> bool:
    """`replay` and `simulate` record a failed call in the column `ending`."""
    return str(conversation.metadata.get("ending", "")).startswith("counselor_")


def _no_reply(side: str, inputs: Inputs) -> InputError:
    return InputError(
        f"the {side} has no reply to check", file=_label(inputs), fix="See how it is read with `convert`."
    )


def _label(inputs: Inputs) -> str:
    return ", ".join(each.label for each in as_inputs(inputs))
