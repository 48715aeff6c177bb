"""The stretches of text behind a cue's value."""

from typing import NamedTuple

import numpy as np

from feedback_model.cues.exchanges import Exchanges


class Span(NamedTuple):
    """Characters of a row's reply; or, if `turn` is given, of that message of its conversation."""

    start: int
    stop: int
    strength: float = 1.0
    turn: int | None = None


def token_spans(batch: Exchanges) -> np.ndarray:
    """The first and last character of every token of the replies."""
    return np.array([span for text in batch.texts for span in batch.tokenizer.spans(text)], dtype=int).reshape(-1, 2)


def marked(batch: Exchanges, characters: np.ndarray, mask: np.ndarray) -> list[list[Span]]:
    """Per row, each run of tokens in the mask. `characters` is the batch's `token_spans`."""
    continues = mask & np.roll(mask, 1) & ~batch.reply.first
    starts, ends = np.flatnonzero(mask & ~continues), np.flatnonzero(mask & ~np.roll(continues, -1))
    found: list[list[Span]] = [[] for _ in range(batch.rows)]
    for start, end in zip(starts, ends, strict=True):
        found[batch.reply.owner[start]].append(Span(int(characters[start, 0]), int(characters[end, 1])))
    return found


def _in_messages(batch: Exchanges, row: int, turns: range, spans: list[Span]) -> list[Span]:
    """Spans of the text that joins these messages by line breaks, as spans of the messages."""
    messages, found, offset = batch.conversations[batch.conversation[row]].messages, [], 0
    for turn in turns:
        end = offset + len(messages[turn].text)
        found += [
            Span(max(span.start, offset) - offset, min(span.stop, end) - offset, span.strength, turn)
            for span in spans
            if span.start < end and span.stop > offset
        ]
        offset = end + 1
    return found


def in_seeker_turn(batch: Exchanges, row: int, exchange: int, spans: list[Span]) -> list[Span]:
    """Spans of what the seeker said in an exchange of the row's conversation."""
    reply = batch.replies[exchange]
    first = batch.replies[exchange - 1].turn + 1 if reply.position else 0
    return _in_messages(batch, row, range(first, reply.start), spans)


def in_earlier_replies(batch: Exchanges, spans: list[list[Span]]) -> list[list[Span]]:
    """From spans per row: for each row, those of the latest real reply before it that has any."""
    real_rows = np.flatnonzero(batch.real)
    before: list[list[Span]] = []
    for exchange, reply in enumerate(batch.replies):
        if reply.position == 0:
            before.append([])
        else:
            row, last = real_rows[exchange - 1], batch.replies[exchange - 1]
            before.append(_in_messages(batch, row, range(last.start, last.turn + 1), spans[row]) or before[-1])
    return [before[exchange] for exchange in batch.exchange]
