"""A logged call to OpenAI's Chat Completions: the request's `messages`, and the answer in the response's `choices`."""

from contextlib import suppress
from typing import Any

from feedback_model.readers.formats.chat import message_list, read_chat
from feedback_model.readers.io.json_stream import looks_like_json, parse_json
from feedback_model.readers.reading import Draft, Reading

_REQUESTS = (("request",), ("body",), ("request", "body"))
_RESPONSES = ((), ("response",), ("body",), ("response", "body"))


def _at(value: Any, *path: str) -> Any:
    """What lies under these names, or None. A table's cell has it as JSON text."""
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
        if isinstance(value, str) and looks_like_json(value):
            with suppress(ValueError):
                value = parse_json(value)
    return value


def _answer(record: dict[str, Any]) -> dict[str, Any] | None:
    for path in _RESPONSES:
        choices = _at(record, *path, "choices")
        if isinstance(choices, list) and choices and isinstance(message := _at(choices[0], "message"), dict):
            return {"role": "assistant", **message}
    return None


def _with_request(record: dict[str, Any]) -> dict[str, Any]:
    """The record with a nested request's fields as its own. A call that failed has a `response` but no answer."""
    if not message_list(record):
        for path in _REQUESTS:
            request = _at(record, *path)
            is_request = isinstance(request, dict) and isinstance(request.get("messages"), list)
            if is_request and ("response" in record or _answer(record)):
                return {name: value for name, value in record.items() if name != path[0]} | request
    return record


def has_messages(record: dict[str, Any]) -> bool:
    return bool(message_list(_with_request(record)))


def read_messages(record: dict[str, Any], place: str, reading: Reading) -> Draft | None:
    """A list of messages and, if the record is a call, its answer. Some logs have that in the list already."""
    answer, record = _answer(record), _with_request(record)
    key = message_list(record) or ""
    last = record[key][-1] if record[key] else None
    if answer and any(_at(last, name) != _at(answer, name) for name in ("role", "content")):
        record = {**record, key: [*record[key], answer]}
    return read_chat(record, place, reading)
