"""A record with a list of messages: OpenAI's `messages`, ShareGPT's `conversations`, and their relatives."""

from collections.abc import Sequence
from typing import Any

from feedback_model.readers.formats.typed import labelled_rows
from feedback_model.readers.ratings import raw_ratings
from feedback_model.readers.reading import Draft, RawRatings, Reading, Row
from feedback_model.readers.speakers import NOT_A_TURN
from feedback_model.readers.tables.columns import chosen, find, find_id
from feedback_model.readers.tables.table import read_id
from feedback_model.readers.values import as_text, flattened, is_blank, names, plain, shown

LISTS = names(
    "messages, conversations, conversation, dialog, dialogue, turns, utterances, chat messages, chat, transcript,"
    "history, chat history, contents, items, log"
)
_TEXT_PARTS = ("text", "input_text", "output_text", "refusal", "audio_transcription")
CALLS = ("tool_calls", "function_call")
_NOT_METADATA = (*CALLS, "tool_call_id", "refusal", "annotation", "annotations", "audio")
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
    return "\n".join(filter(None, texts)) if texts else None


def message_rows(messages: Sequence[Any], place: str, reading: Reading) -> list[Row]:
    """Rows for a list of message objects, whatever they call their speaker and text."""
    rows = []
    for number, message in enumerate(messages, 1):
        if not isinstance(message, dict):
            fix = 'Write it as {"role": "user", "content": "..."}.'
            reading.invalid(f"{shown(message)} is not a message", f"{place}, message {number}", fix)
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
        rows.append(Row(number, speaker, text, _ratings(message, fields[2]), strategy, metadata))
    return rows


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
        if fields[1] is None and "parts" in keys:
            fields[1] = "parts"
        taken = (*fields, *fields[2], *_NOT_METADATA)
        reading.shapes[keys] = fields, [key for key in keys if key not in taken]
    return reading.shapes[keys]


def is_prompt(system: str) -> bool:
    """In ShareGPT and in Anthropic's requests, `system` holds the system prompt rather than a name."""
    return len(system.split()) > 4 or system.endswith((".", "!", "}]"))


def record_draft(fields: dict[str, Any], rows: list[Row], place: str, reading: Reading) -> Draft | None:
    """A draft whose id, system and shared metadata come from a record's other fields. None if its id is invalid."""
    shared = flattened(fields)
    identifier = read_id(shared.pop(find_id(list(shared), reading) or "", None), place, reading)
    if identifier is None:
        return None
    system = as_text(shared.pop(find("system", list(shared), reading) or "", None)).strip()
    if "system" not in reading.options.columns and is_prompt(system):
        reading.note("system prompts, which are not turns, left out", place)
        system = ""
    for row in rows:
        row.metadata = {**shared, **row.metadata} if row.metadata else shared
    return Draft(rows, f"{place}, message", identifier, system)


def _style(message: dict[str, Any] | str) -> str:
    if isinstance(message, str):
        return "labelled lines, as in ESC-Eval"
    return "in ShareGPT's style" if "from" in message else "in OpenAI's style" if "role" in message else "objects"


def read_chat(record: dict[str, Any], place: str, reading: Reading) -> Draft | None:
    key = message_list(record) or ""
    fields = {name: value for name, value in record.items() if name not in (key, "tools", "functions")}
    messages = [message for message in record[key] if not is_blank(message)]
    if messages and isinstance(first := messages[0], dict | str):
        reading.remark(f"the messages are {_style(first)}")
    if all(isinstance(message, str) for message in messages):
        return record_draft(fields, labelled_rows(messages, f"{place}, message", reading), place, reading)
    return record_draft(fields, message_rows(messages, place, reading), place, reading)
