"""Score and explain one reply, and rewordings of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from feedback_model.analysis.explanation.reply import ExplainedReply, explain_last, explain_reply, with_rewordings
from feedback_model.analysis.explanation.rewording import Change, changes
from feedback_model.conversation import Conversation
from feedback_model.errors import InputError
from feedback_model.model.model import Model
from feedback_model.model.store import ModelSource, PathLike, load_model
from feedback_model.readers.given_text import from_messages
from feedback_model.readers.inputs import Inputs, read_conversations
from feedback_model.readers.options import ReadOptions
from feedback_model.readers.values import listing


@dataclass(frozen=True)
class Explanation:
    """What `explain` gives: `replies` are a reply and its rewordings, and `changes` has an entry for each rewording."""

    prompt: str
    replies: list[ExplainedReply]
    changes: list[Change]


def score_reply(
    messages: Sequence[Any],
    *,
    model: ModelSource = None,
    dictionary: PathLike | None = None,
    options: ReadOptions | None = None,
) -> ExplainedReply:
    """Score and explain the last reply of an OpenAI-style list of messages.

    The result has `text, score, technique, risk, flags, base_value` and `contributions`, which maps each cue to its
    points. In a service or a reward function, open a model of your own once, with `load_model`, and pass that.

    >>> reply = score_reply([{"role": "user", "content": "I lost my job."}, {"role": "assistant", "content": "Oh no."}])
    >>> round(reply.base_value + sum(reply.contributions.values()) - reply.score, 3) == 0
    True
    """
    return explain_reply(_reply_model(model, dictionary), from_messages(messages, options))[0]


def explain(
    inputs: Inputs,
    *,
    id: str | None = None,
    turn: int | None = None,
    system: str | None = None,
    rewordings: str | Sequence[str] = (),
    model: ModelSource = None,
    dictionary: PathLike | None = None,
    options: ReadOptions | None = None,
) -> Explanation:
    """Explain one reply, and what each of `rewordings` would change in its place.

    inputs: transcripts, or a list of messages, as `score` takes them.
    id, system: which conversation, where there are several. `system` may also name one of its alternatives.
    turn: where the reply ends, as in `score`'s table. The default is the last reply.

    >>> talk = [{"role": "user", "content": "My dog died."}, {"role": "assistant", "content": "Get a new one."}]
    >>> explain(talk, rewordings=["You must miss him terribly."]).changes[0].technique > 0
    True
    """
    loaded = _reply_model(model, dictionary)
    conversation = _find(inputs, None if id is None else str(id), system, options)
    texts = [_as_read(text, options) for text in ([rewordings] if isinstance(rewordings, str) else rewordings)]
    if system not in (None, conversation.system):
        conversation, turn = _with_alternative(conversation, str(system), turn), None
    so_far = with_rewordings(conversation, turn, texts)
    replies, scored = explain_last(loaded, so_far)
    return Explanation(so_far.replies()[-1].prompt, replies, changes(loaded, scored, replies))


def _reply_model(model: ModelSource, dictionary: PathLike | None) -> Model:
    loaded = load_model(model, dictionary=dictionary)
    if loaded.level != "reply":
        problem = "this model learned from one rating per conversation, so it cannot explain a single reply"
        raise InputError(problem, fix="Leave out --model, or give one that was trained on rated replies.")
    return loaded


def _as_read(text: str, options: ReadOptions | None) -> str:
    """A rewording loses markup and reasoning as a file's reply does, so that the same text gets the same score."""
    if not text.strip():
        raise InputError("a reply is empty", fix="Give each reply some text.")
    raw = ReadOptions(raw_text=bool(options and options.raw_text))
    return from_messages([{"role": "assistant", "content": text}], raw).messages[0].text


def _find(inputs: Inputs, name: str | None, system: str | None, options: ReadOptions | None) -> Conversation:
    ids: dict[str, None] = {}
    systems: dict[str, None] = {}
    found: list[Conversation] = []
    for conversation in read_conversations(inputs, options):
        ids[conversation.id] = None
        if name in (None, conversation.id):
            own = dict.fromkeys([conversation.system, *(each.system for each in conversation.alternatives)])
            systems |= own
            if (system is None or system in own) and len(found) < 2:
                found.append(conversation)
    some = listing(list(islice(ids, 10)))
    if not systems:
        raise InputError(f"there is no conversation {name!r}", fix=f"Give --id one such as {some}.")
    if not found:
        raise InputError(f"there is no system {system!r}", fix=f"Give --system one of {listing(list(systems))}.")
    if len(found) > 1 and name is None and len(ids) > 1:
        raise InputError(f"there are {len(ids):,} conversations", fix=f"Choose one with --id, such as {some}.")
    if len(found) > 1:
        fix = f"Choose one with --system: {listing(list(systems))}."
        raise InputError(f"several systems have a conversation {found[0].id!r}", fix=fix)
    return found[0]


def _with_alternative(conversation: Conversation, system: str, turn: int | None) -> Conversation:
    """The conversation as it would have been up to the end of an alternative, which is then its last reply."""
    texts = {each.turn: each.text for each in conversation.alternatives if each.system == system}
    turn = max(texts) if turn is None else turn
    if turn not in texts:
        raise InputError(f"{system} has no reply at turn {turn}", fix=f"Give --turn one of {sorted(texts)}.")
    start = next(reply.start for reply in conversation.replies() if reply.turn == turn)
    messages = [*conversation.messages[:start], replace(conversation.messages[turn], text=texts[turn])]
    return replace(conversation, messages=messages, alternatives=[])
