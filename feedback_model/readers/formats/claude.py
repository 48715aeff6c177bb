"""Claude's data export: conversations.json, with every retry and edit in one list of `chat_messages`."""

from typing import Any

from feedback_model.readers.formats.branches import kept_branch
from feedback_model.readers.formats.chat import message_rows, record_draft
from feedback_model.readers.reading import Draft, Reading

_NOT_SAID = ("text", "content", "attachments", "files", "files_v2")


def is_claude(record: dict[str, Any]) -> bool:
    messages = record.get("chat_messages")
    return (
        "uuid" in record and isinstance(messages, list) and all(isinstance(m, dict) and "sender" in m for m in messages)
    )


def read_claude(record: dict[str, Any], place: str, reading: Reading) -> Draft | None:
    messages = _without_retries(kept_branch(record["chat_messages"], record, place, reading), place, reading)
    fields = {name: value for name, value in record.items() if name not in ("uuid", "chat_messages")}
    rows = message_rows(list(map(_said, messages)), place, reading)
    return record_draft({"conversation_id": record["uuid"], **fields}, rows, place, reading)


def _without_retries(messages: list[Any], place: str, reading: Reading) -> list[Any]:
    """Older exports name no parents. There, an answer that another follows at once was retried."""
    kept: list[Any] = []
    for message in messages:
        if kept and message["sender"] == kept[-1]["sender"] == "assistant" and "parent_message_uuid" not in message:
            reading.note("answers that were retried, left out", place)
            kept.pop()
        kept.append(message)
    return kept


def _said(message: dict[str, Any]) -> dict[str, Any]:
    """`text` runs thinking and tools together with the answer, so it serves only where there are no blocks."""
    others = {name: value for name, value in message.items() if name not in _NOT_SAID}
    return {**others, "text": message.get("content") or message.get("text")}
