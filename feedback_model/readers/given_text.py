"""One conversation that is handed over in memory: a list of messages, or pasted text."""

from collections.abc import Sequence
from typing import Any

from feedback_model.conversation import Conversation
from feedback_model.readers.detect import check_options
from feedback_model.readers.folders import read_file
from feedback_model.readers.given import as_json
from feedback_model.readers.io.source import Source, from_string
from feedback_model.readers.options import ReadOptions
from feedback_model.readers.reading import Reading
from feedback_model.readers.values import well_formed


def from_messages(messages: Sequence[Any], options: ReadOptions | None = None) -> Conversation:
    """The conversation in an OpenAI-style list, without its system and tool messages. Nothing is logged.

    >>> from_messages([{"role": "system", "content": "Be kind."}, {"role": "user", "content": "Hi."}]).messages[0].text
    'Hi.'
    """
    reading = Reading("messages", options)
    if not isinstance(messages, list | tuple):
        fix = 'Give a list such as [{"role": "user", "content": "..."}].'
        raise reading.error(f"this is a {type(messages).__name__}, not a list", fix=fix)
    return _only_one(as_json([{"messages": messages}]), reading)


def from_text(text: str, options: ReadOptions | None = None) -> Conversation:
    """The conversation in text of any format that a file may have. Nothing is logged.

    >>> [message.speaker for message in from_text("Client: I can't sleep.\\nTherapist: Since when?").messages]
    ['seeker', 'counselor']
    """
    return _only_one(from_string("pasted text", well_formed(text)), Reading("pasted text", options))


def _only_one(source: Source, reading: Reading) -> Conversation:
    check_options(reading.options)
    reading.is_only_file = True
    conversations = list(read_file(source, reading, system=source.name))
    if not conversations:
        raise reading.error("there is no message by a seeker or a counselor", fix="Add one.")
    if len(conversations) > 1:
        raise reading.error(f"there are {len(conversations):,} conversations", fix="Give one at a time.")
    return conversations[0]
