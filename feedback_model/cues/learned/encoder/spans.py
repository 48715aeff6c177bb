"""Cuts a text into the stretches that the network reads, for training and for use alike.

A released encoder's values depend on these rules. A new encoder that needs other rules gets new functions.
"""

import math
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from feedback_model.cues.learned.encoder.run_ons import run_on_parts

MAX_WORDS = 48
CONTEXT_MESSAGES = 12
# How much a word counts in the context, against a word of the seeker's next message.
CONTEXT_DECAY = 0.6

_TOKEN = re.compile(r"\S+")
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_LIST_NUMBER = re.compile(r"^[ \t>*#]*\d{1,2}[.)](?=\**[ \t])", re.MULTILINE)
_SENTENCE_END = re.compile(r"""[.!?…][)\]"'”’*_]*$""")
_ABBREVIATION = re.compile(r"\W*(mrs?|ms|dr|prof|st|vs|e\.g|i\.e|a\.m|p\.m|u\.s|u\.k)\.", re.IGNORECASE)


class Span(NamedTuple):
    start: int
    end: int
    words: int


def sentence_spans(text: str) -> list[Span]:
    """The sentences of a reply. A line break ends one, and one that is too long is cut into equal parts.

    >>> sentence_spans("Oh no. Did Dr. Ito call?")
    [Span(start=0, end=6, words=2), Span(start=7, end=24, words=4)]
    """
    spans = []
    for words in (own[part] for own in _sentences(text) for part in run_on_parts([word[0] for word in own])):
        size = math.ceil(len(words) / math.ceil(len(words) / MAX_WORDS))
        for first in range(0, len(words), size):
            part = words[first : first + size]
            spans.append(Span(part[0].start(), part[-1].end(), len(part)))
    return spans


@lru_cache(2 * CONTEXT_MESSAGES)  # a message is the context of many replies
def window_spans(text: str) -> list[Span]:
    """A seeker's message in runs of whole sentences, so that a denial or "in the film" is read with what it covers."""
    windows: list[Span] = []
    for span in sentence_spans(text):
        if windows and windows[-1].words + span.words <= MAX_WORDS:
            last = windows.pop()
            span = Span(last.start, span.end, last.words + span.words)
        windows.append(span)
    return windows


def context_windows(messages: Sequence[str]) -> list[tuple[str, float]]:
    """The windows of the seeker's last messages, each with its weight: its words, discounted by its age."""
    recent = messages[-CONTEXT_MESSAGES:]
    return [
        (message[span.start : span.end], span.words * CONTEXT_DECAY**age)
        for age, message in enumerate(reversed(recent))
        for span in window_spans(message)
    ]


def _sentences(text: str) -> Iterator[list[re.Match[str]]]:
    """The words of each sentence. Bullets, list numbers and emoji between words are no words."""
    text = _LIST_NUMBER.sub(lambda number: " " * len(number[0]), text)
    words: list[re.Match[str]] = []
    for token in _TOKEN.finditer(text):
        if words and "\n" in text[words[-1].end() : token.start()]:
            yield words
            words = []
        if _LETTER_OR_DIGIT.search(token[0]) or (words and "?" in token[0]):
            words.append(token)
        if words and _SENTENCE_END.search(token[0]) and not _ABBREVIATION.fullmatch(token[0]):
            yield words
            words = []
    if words:
        yield words
