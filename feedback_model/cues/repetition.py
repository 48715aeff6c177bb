"""Find the tokens of a reply that were said before. Each function gives a mask over the replies' tokens."""

import numpy as np

from feedback_model.cues.exchanges import Exchanges
from feedback_model.cues.text.tokens import Tokens, combine

_RUN = 5


def _span_keys(tokens: Tokens, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The start, length and key of each stretch of tokens that begins where `starts` holds."""
    start = np.flatnonzero(starts)
    placed = combine(tokens.stem, np.arange(tokens.size) - tokens.since(starts))
    keys = np.add.reduceat(combine(placed, tokens.stem), start) if len(start) else placed
    return start, np.diff(start, append=tokens.size), keys


def _sentences(tokens: Tokens) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return _span_keys(tokens, np.roll(tokens.sentence_end, 1))


def _again(owner: np.ndarray, keys: np.ndarray) -> np.ndarray:
    again = np.ones(len(keys), dtype=bool)
    again[np.unique(combine(owner, keys), return_index=True)[1]] = False
    return again


def within_reply(batch: Exchanges) -> np.ndarray:
    """A run of five tokens or a sentence that the same text already holds; or one phrase over and over."""
    tokens = batch.reply
    start, keys = tokens.ngrams(_RUN)
    mask = tokens.cover(start[_again(tokens.owner[start], keys)], _RUN)
    start, length, keys = _sentences(tokens)
    again = _again(tokens.owner[start], keys)
    mask |= tokens.cover(start[again], length[again])
    for period in range(1, _RUN):
        later = tokens.offset >= period
        differs = tokens.total(later & (tokens.stem != np.roll(tokens.stem, period)))
        mask |= later & ((differs == 0) & (tokens.lengths >= 2 * period))[tokens.owner]
    return mask


def _earlier_spans(batch: Exchanges, spans: tuple[np.ndarray, np.ndarray, np.ndarray], shortest: int) -> np.ndarray:
    start, length, keys = spans
    again = batch.said_by_counselor(batch.reply.owner[start], keys) & (length >= shortest)
    return batch.reply.cover(start[again], length[again])


def earlier_sentences(batch: Exchanges) -> np.ndarray:
    """A whole sentence of three or more tokens, or a whole reply of two or more, that the counselor has said before."""
    whole = _span_keys(batch.reply, batch.reply.first)
    reused = _earlier_spans(batch, _sentences(batch.reply), 3) | _earlier_spans(batch, whole, 2)
    return reused & ~batch.only_acknowledges[batch.reply.owner]


def earlier_runs(batch: Exchanges) -> np.ndarray:
    """A run of five tokens that one of the counselor's earlier replies holds."""
    start, keys = batch.reply.ngrams(_RUN)
    return batch.reply.cover(start[batch.said_by_counselor(batch.reply.owner[start], keys)], _RUN)


def echo(batch: Exchanges) -> np.ndarray:
    """A run of five tokens copied from what the seeker has just said."""
    start, keys = batch.reply.ngrams(_RUN)
    heard, heard_keys = batch.seeker.ngrams(_RUN)
    copied = batch.said_just_now(batch.seeker.owner[heard], heard_keys, batch.reply.owner[start], keys)
    return batch.reply.cover(start[copied], _RUN)
