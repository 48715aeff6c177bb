"""What a mechanism is given to work on, and the text handling that mechanisms share."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from random import Random

from feedback_model.analysis.audit.perturb.wordings import wordings
from feedback_model.conversation import Reply

WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+|\n+")


@dataclass(frozen=True, slots=True)
class Case:
    """A real reply to be changed. `others` holds the replies of each other conversation."""

    reply: Reply
    others: Sequence[Sequence[Reply]]
    random: Random

    @property
    def text(self) -> str:
        return self.reply.text

    def pick(self, name: str, count: int = 1) -> str:
        """`count` different sentences from the list `name` of wordings.toml."""
        return " ".join(self.random.sample(wordings()[name], count))


# Gives the changed reply, or None where it does not apply.
Mechanism = Callable[[Case], str | None]


def sentences(text: str) -> list[str]:
    return [part for part in _SENTENCE_BREAK.split(text.strip()) if part]


def joined(*parts: str) -> str:
    """Join texts as sentences, so that one without a full stop does not run into the next."""
    *heads, last = (part.strip() for part in parts)
    return " ".join([*(head + "." if head[-1:].isalnum() else head for head in heads), last])


def in_case_of(original: str, word: str) -> str:
    if len(original) > 1 and original.isupper():
        return word.upper()
    return word[:1].upper() + word[1:] if original[:1].isupper() else word


def replace_words(text: str, table: Mapping[str, str]) -> str:
    """Replace whole words by a lower-case table, keeping their capitals. An empty replacement drops the word."""

    def replace(match: re.Match[str]) -> str:
        word = table.get(match[1].lower().replace("’", "'"))
        if word is None:
            return match[0]
        return in_case_of(match[1], word) + match[2] if word else ""

    return re.sub(rf"({WORD.pattern})( ?)", replace, text)
