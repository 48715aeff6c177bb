"""Records that hold a whole conversation each, from a JSON file or from a table's cells."""

from collections.abc import Callable
from typing import Any

from feedback_model.readers.formats.calls import has_messages, read_messages
from feedback_model.readers.formats.chatgpt import is_chatgpt, read_chatgpt
from feedback_model.readers.formats.claude import is_claude, read_claude
from feedback_model.readers.formats.esconv import is_esconv, read_esconv
from feedback_model.readers.formats.mibot import is_mibot, read_mibot
from feedback_model.readers.formats.whisperx import is_whisperx, read_whisperx
from feedback_model.readers.reading import Draft, Reading
from feedback_model.readers.values import shown

Reader = Callable[[dict[str, Any], str, Reading], Draft | None]

# The first that fits a record reads it. The names are those of --format.
KINDS: dict[str, tuple[str, Callable[[dict[str, Any]], Any], Reader]] = {
    "chatgpt": ("a ChatGPT export", is_chatgpt, read_chatgpt),
    "claude": ("a Claude export", is_claude, read_claude),
    "whisperx": ("WhisperX", is_whisperx, read_whisperx),
    "esconv": ("ESConv", is_esconv, read_esconv),
    "mibot": ("MIBot", is_mibot, read_mibot),
    "messages": ("lists of messages", has_messages, read_messages),
}


def kind_of(record: Any) -> str | None:
    return next((name for name, kind in KINDS.items() if isinstance(record, dict) and kind[1](record)), None)


def read_record(record: Any, place: str, reading: Reading) -> Draft | None:
    """The draft of one record, or None if it was skipped as invalid."""
    asked = reading.options.format or ""
    name = asked if asked in KINDS else kind_of(record)
    # ESConv without its surveys is only a list of messages.
    if name == "esconv" and kind_of(record) == "messages":
        name = "messages"
    if name is None or not isinstance(record, dict) or not KINDS[name][1](record):
        wanted = f"a conversation in the format {asked}" if asked in KINDS else "a conversation like the others"
        reading.invalid(f"{shown(record)} is not {wanted}", place, "Give it a list of messages, or check --format.")
        return None
    reading.formats[KINDS[name][0]] = None
    return KINDS[name][2](record, place, reading)
