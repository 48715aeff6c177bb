"""A record with a list of messages: OpenAI's `messages`, ShareGPT's `conversations`, and their relatives."""

from collections.abc import Mapping, Sequence
from typing import Any

from feedback_model.conversation import COUNSELOR, SEEKER
from feedback_model.readers.formats.branches import kept_branch
from feedback_model.readers.formats.labels import looks_like_a_name
from feedback_model.readers.formats.typed import labelled_rows
from feedback_model.readers.ratings import raw_ratings
from feedback_model.readers.reading import Draft, RawRatings, Reading, Row
from feedback_model.readers.speakers import NOT_A_TURN
from feedback_model.readers.tables.columns import VAGUE_IDS, chosen, find, find_id
from feedback_model.readers.tables.table import read_id
from feedback_model.readers.values import (
    as_text,
    flattened,
    is_blank,
    is_free_text,
    names,
    plain,
    shared_and_bulky,
    shown,
)

LISTS = names(
    "messages, conversations, conversation, dialog, dialogue, turns, utterances, chat messages, chat, transcript,"
    "history, chat history, contents, items, log"
)
_TEXT_PARTS = ("text", "input_text", "output_text", "refusal", "audio_transcription")
CALLS = ("tool_calls", "function_call")
_NOT_METADATA = (*CALLS, "tool_call_id", "refusal", "annotation", "annotations", "audio")
_ITEMS = ("reasoning", "thinking", "tool", "tool_use", "tool_call", "tool_result", "function_call", "system")
ITEMS_LEFT_OUT = "items that are no messages, such as reasoning or tool calls, left out"
MARKS = frozenset({"type", "channel", "isThought", "thought"})
_ITEM_ENDINGS = ("_call", "_output", "_result", "_request", "_response", "_tools")
_FIELDS = ("speaker", "text", "feedback", "strategy")


def message_list(record: dict[str, Any]) -> str | None:
    """The name of the record's list of messages."""
    lists = {plain(key): key for key, value in record.items() if isinstance(value, list)}
    return next((lists[name] for name in LISTS if name in lists), None)


def content_text(content: Any, place: str, reading: Reading) -> Any:
    """The text of content that may be a list of parts. None if it has parts and none is text."""
    if isinstance(content, dict):
        content = content["parts"] if isinstance(content.get("parts"), list) else [content]
    if not isinstance(content, list):
        return content
    texts = []
    for part in content:
        if isinstance(part, dict):
            kind = part.get("type") or part.get("content_type") or "text"
            part = part.get("text") or part.get("refusal") if kind in _TEXT_PARTS and not part.get("thought") else None
        if isinstance(part, dict):
            part = part.get("value")
        if isinstance(part, str):
            texts.append(part)
        else:
            reading.note("parts of messages that are not text, such as images, left out", place)
    # Anthropic ends a block wherever a citation starts or ends, even inside a sentence.
    is_cut = any(isinstance(part, dict) and part.get("citations") for part in content)
    return ("" if is_cut else "\n").join(filter(None, texts)) if texts else None


def message_rows(messages: Sequence[Any], place: str, reading: Reading) -> list[Row]:
    """Rows for a list of message objects, whatever they call their speaker and text."""
    rows = []
    for number, message in enumerate(messages, 1):
        if not isinstance(message, dict):
            fix = 'Write it as {"role": "user", "content": "..."}.'
            reading.invalid(f"{shown(message)} is not a message", f"{place}, message {number}", fix)
            continue
        if not MARKS.isdisjoint(message) and _is_an_item(message, reading):
            reading.note(ITEMS_LEFT_OUT, f"{place}, message {number}")
            continue
        if annotation := message.get("annotation"):
            message = {**annotation, **message} if isinstance(annotation, dict) else message
        fields, others = _fields(tuple(message), reading)
        if fields[0] is None and (spoken := [key for key in message if reading.roles.of(key)]):
            # {"user": "...", "assistant": "..."}
            metadata = flattened({key: message[key] for key in others if key not in spoken})
            rows += [Row(number, key, message[key], metadata=metadata) for key in spoken if not is_blank(message[key])]
            if rows and fields[2]:
                rows[-1].ratings = _ratings(message, fields[2])
            continue
        speaker, text, strategy = message.get(fields[0]), message.get(fields[1]), message.get(fields[3])
        if not fields[0] and reading.roles.of(as_text(message.get("type"))):
            # LangChain's messages have their role there.
            speaker = message["type"]
        if isinstance(speaker, dict):
            speaker = speaker.get("role") or speaker.get("name")
        if (type(text) is not str or not text) and reading.roles.of(as_text(speaker).strip()) != NOT_A_TURN:
            where = f"{place}, message {number}"
            text = content_text(text, where, reading) if text is not None else message.get("refusal")
            calls = any(message.get(name) for name in CALLS) or (not speaker and "call_id" in message)
            if (text is None and fields[1]) or (calls and not text):
                reading.note("messages without content, such as tool calls, left out", where)
                continue
        metadata = flattened({name: message[name] for name in others}) if others else {}
        ratings = _ratings(message, fields[2]) if fields[2] else ()
        rows.append(Row(number, speaker, text, ratings, strategy, metadata))
    return rows


def _is_an_item(message: dict[str, Any], reading: Reading) -> bool:
    """Whether this is one of the other things that APIs list among messages, as OpenAI's Responses do."""
    kind = message.get("type")
    speaker, text = _fields(tuple(message), reading)[0][:2]
    if speaker:
        return is_unspoken(message, as_text(message[speaker]), reading)
    if not isinstance(kind, str) or reading.roles.of(kind) in (SEEKER, COUNSELOR):
        return False
    return kind != "message" and (not text or kind in _ITEMS or kind.endswith(_ITEM_ENDINGS))


def is_unspoken(fields: Mapping[str, Any], speaker: str, reading: Reading) -> bool:
    """Whether a message's fields mark it as a model's reasoning or a tool's doing. A seeker's thinking is a topic."""
    if reading.roles.of(speaker.strip()) == SEEKER:
        return fields.get("type") in ("tool_result", "system")
    is_thought = fields.get("isThought") is True or fields.get("thought") is True
    return is_thought or fields.get("type") in _ITEMS or fields.get("channel") in ("analysis", "commentary")


def _ratings(message: dict[str, Any], keys: list[str]) -> RawRatings:
    return [pair for key in keys for pair in raw_ratings(message[key], key if len(keys) > 1 else "")]


def _fields(keys: tuple[str, ...], reading: Reading) -> tuple[list[Any], list[str]]:
    """Which keys are the speaker, text, feedback and strategy, and which are metadata."""
    if keys not in reading.shapes:
        if len(reading.shapes) > 1000:
            reading.shapes.clear()
        fields: list[Any] = [find(ours, keys, reading) for ours in _FIELDS]
        fields[2] = chosen("feedback", keys, reading) or list(filter(None, fields[2:3]))
        if "role" in keys and not chosen("speaker", keys, reading):
            fields[0] = "role"
        taken = (*fields, *fields[2], *_NOT_METADATA)
        reading.shapes[keys] = fields, [key for key in keys if key not in taken]
    return reading.shapes[keys]


def is_prompt(system: str) -> bool:
    """In ShareGPT and in Anthropic's requests, `system` holds the system prompt rather than a name."""
    return len(system.split()) > 4 or system.endswith((".", "!", "}]"))


def record_draft(fields: dict[str, Any], rows: list[Row], place: str, reading: Reading) -> Draft | None:
    """A draft whose id, system and shared metadata come from a record's other fields. None if its id is invalid."""
    shared = flattened(fields)
    # A field called `conversation` may hold an id, or the whole transcript again.
    passages = {name: shared.pop(name) for name in list(shared) if _is_a_passage(name, shared[name], reading)}
    identifier = read_id(shared.pop(find_id(list(shared), reading) or "", None), place, reading)
    if identifier is None:
        return None
    system = as_text(shared.pop(find("system", list(shared), reading) or "", None)).strip()
    if "system" not in reading.options.columns and is_prompt(system):
        reading.note("system prompts, which are not turns, left out", place)
        system = ""
    shared, bulky = shared_and_bulky(shared)
    for row in rows:
        row.metadata = {**shared, **row.metadata} if row.metadata else shared
    return Draft(rows, f"{place}, message", identifier, system, passages | bulky)


def _is_a_passage(name: str, value: Any, reading: Reading) -> bool:
    if plain(name) not in VAGUE_IDS or chosen("conversation_id", [name], reading):
        return False
    return is_free_text(value) or (isinstance(value, str) and value.startswith(("[", "{")))


def _style(message: dict[str, Any] | str) -> str:
    if isinstance(message, str):
        return "labelled lines, as in ESC-Eval"
    return "in ShareGPT's style" if "from" in message else "in OpenAI's style" if "role" in message else "objects"


def _from_pairs(messages: list[Any], reading: Reading) -> list[Any]:
    """Messages from pairs of a speaker and a text or, with `--alternate`, from pairs of a message and its reply."""
    if not all(map(is_pair, messages)):
        return messages
    labels = {as_text(label) for label, _ in messages}
    named = all(reading.roles.of(label) or (looks_like_a_name(label) and label[-1:].isalnum()) for label in labels)
    if named:
        return [{"speaker": label, "text": text} for label, text in messages]
    return [{"text": as_text(text)} for pair in messages for text in pair]


def is_pair(item: Any) -> bool:
    return isinstance(item, list) and len(item) == 2 and not any(isinstance(part, list | dict) for part in item)


def read_chat(record: dict[str, Any], place: str, reading: Reading) -> Draft | None:
    key = message_list(record) or ""
    fields = {name: value for name, value in record.items() if name not in (key, "tools", "functions")}
    messages = [message for message in record[key] if not is_blank(message)]
    messages = kept_branch(_from_pairs(messages, reading), record, place, reading)
    if messages and isinstance(first := messages[0], dict | str):
        reading.remark(f"the messages are {_style(first)}")
    if all(isinstance(message, str) for message in messages):
        return record_draft(fields, labelled_rows(messages, f"{place}, message", reading), place, reading)
    return record_draft(fields, message_rows(messages, place, reading), place, reading)
