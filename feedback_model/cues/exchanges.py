"""A batch of conversations laid out for measuring: a row per reply or alternative, and what came before each."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from feedback_model.conversation import Conversation, Reply
from feedback_model.cues.text.tokens import Tokenizer, Tokens, combine
from feedback_model.errors import InputError

NEVER = np.iinfo(np.int64).max


def ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """Divide, with NaN where the denominator is 0."""
    return np.divide(numerator, denominator, out=np.full(np.shape(numerator), np.nan), where=denominator > 0)


def first_position(seen: np.ndarray, positions: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """For each wanted key, the position at which it was first seen, or `NEVER`."""
    # Hashing is several times as fast as sorting and searching. Codes count up in order of first appearance.
    codes = pd.factorize(np.concatenate([seen, wanted]))[0]
    first = np.full(len(codes), NEVER)
    fresh = np.flatnonzero(np.diff(np.maximum.accumulate(codes[: len(seen)]), prepend=-1))
    first[: len(fresh)] = positions[fresh]
    return first[codes[len(seen) :]]


class Exchanges:
    """An exchange is what the seeker said and the real reply to it. A row is that reply or one of its alternatives.

    `reply` has a text per row and `seeker` a text per exchange. Only real replies become history, and nothing here
    looks past a row's own exchange.
    """

    def __init__(self, conversations: Sequence[Conversation], tokenizer: Tokenizer) -> None:
        self.conversations = conversations
        self.tokenizer = tokenizer
        self.replies: list[Reply] = []
        self.texts: list[str] = []
        self.systems: list[str] = []
        owners, exchange = [], []
        for number, conversation in enumerate(conversations):
            others: dict[int, list[tuple[str, str]]] = {}
            for alternative in conversation.alternatives:
                others.setdefault(alternative.turn, []).append((alternative.system, alternative.text))
            for reply in conversation.replies():
                for system, text in [(conversation.system, reply.text), *others.pop(reply.turn, ())]:
                    self.systems.append(system)
                    self.texts.append(text)
                    exchange.append(len(self.replies))
                self.replies.append(reply)
                owners.append(number)
            if others:
                raise InputError(
                    f"an alternative names turn {min(others)}, where no reply ends",
                    file=conversation.source,
                    place=f"conversation {conversation.id}",
                    fix="Use the turns that `score` prints.",
                )
        self.rows = len(self.texts)
        self.exchange = np.array(exchange, dtype=np.int64)
        self.real = np.diff(self.exchange, prepend=-1) > 0
        self.conversation = np.array(owners, dtype=np.int64)[self.exchange]
        self.position = np.array([reply.position for reply in self.replies], dtype=np.int64)[self.exchange]
        self.reply = Tokens(self.texts, tokenizer)
        self.seeker = Tokens([reply.prompt for reply in self.replies], tokenizer)

    @cached_property
    def _blocks(self) -> list[np.ndarray]:
        """Matrices of exchange numbers with a row per conversation of about one length, filled up with -1."""
        starts = np.flatnonzero(self.position[self.real] == 0)
        lengths = np.diff(starts, append=len(self.replies))
        sizes = np.frexp(lengths)[1] // 3
        blocks = []
        for alike in (sizes == size for size in np.unique(sizes)):
            steps = np.arange(lengths[alike].max())
            blocks.append(np.where(steps < lengths[alike, None], starts[alike, None] + steps, -1))
        return blocks

    def _running(self, values: np.ndarray) -> np.ndarray:
        # Summed within each conversation, so that rounding cannot depend on what else is in the batch.
        totals = np.empty((len(values) + 1, *values.shape[1:]))  # the filling lands in the spare last row
        for block in self._blocks:
            totals[block] = np.nancumsum(values[block], axis=1, dtype=float)
        return np.where(np.isnan(values), np.nan, totals[:-1])

    def seeker_last(self, values: np.ndarray) -> np.ndarray:
        """From a value per seeker text: for each row, the value of the text that it answers."""
        return values[self.exchange]

    def seeker_so_far(self, values: np.ndarray) -> np.ndarray:
        """From a value per seeker text: for each row, the sum over all that the seeker has said."""
        return self._running(values)[self.exchange]

    def previous(self, values: np.ndarray) -> np.ndarray:
        """From a value per row: that of the real reply before, or NaN."""
        return np.where(self.position > 0, values[self.real][self.exchange - 1], np.nan)

    def earlier(self, values: np.ndarray) -> np.ndarray:
        """From a value per row: the sum over the real replies before. NaN counts as 0."""
        sums = self._running(np.nan_to_num(values[self.real]))[self.exchange - 1]
        sums[self.position == 0] = 0
        return sums

    def earlier_mean(self, values: np.ndarray) -> np.ndarray:
        """From a value per row: the mean over the real replies before on which it is defined."""
        return ratio(self.earlier(values), self.earlier(~np.isnan(values)))

    def said_by_counselor(self, rows: np.ndarray, keys: np.ndarray) -> np.ndarray:
        """For keys found in the given rows: whether an earlier real reply of the conversation had the same key."""
        keys, real = combine(self.conversation[rows], keys), self.real[rows]
        return first_position(keys[real], self.position[rows][real], keys) < self.position[rows]

    def said_just_now(
        self, seeker_texts: np.ndarray, seen: np.ndarray, rows: np.ndarray, keys: np.ndarray
    ) -> np.ndarray:
        """For keys found in the given rows: whether the seeker text that the row answers has the same key."""
        return first_position(combine(seeker_texts, seen), seeker_texts, combine(self.exchange[rows], keys)) < NEVER

    def _content_mask(self, values: np.ndarray) -> np.ndarray:
        mask = np.zeros(self.reply.size, dtype=bool)
        mask[self.reply.distinct_content] = values
        return mask

    @cached_property
    def _content(self) -> tuple[np.ndarray, np.ndarray]:
        return self.reply.owner[self.reply.distinct_content], self.reply.stem[self.reply.distinct_content]

    @cached_property
    def from_last_message(self) -> np.ndarray:
        """The reply's distinct content tokens that the seeker has just used."""
        own = self.seeker.distinct_content
        return self._content_mask(self.said_just_now(self.seeker.owner[own], self.seeker.stem[own], *self._content))

    @cached_property
    def from_seeker(self) -> np.ndarray:
        """The reply's distinct content tokens that the seeker has used at any time so far."""
        own = self.seeker.distinct_content
        heard_in = np.flatnonzero(self.real)[self.seeker.owner[own]]
        rows, stems = self._content
        seen = combine(self.conversation[heard_in], self.seeker.stem[own])
        first = first_position(seen, self.position[heard_in], combine(self.conversation[rows], stems))
        return self._content_mask(first <= self.position[rows])

    @cached_property
    def from_counselor(self) -> np.ndarray:
        """The reply's distinct content tokens that the counselor used in an earlier reply."""
        return self._content_mask(self.said_by_counselor(*self._content))

    @cached_property
    def only_acknowledges(self) -> np.ndarray:
        """Rows such as "mm-hmm" or "okay, right", with which a listener lets the seeker go on."""
        return (self.reply.total(~self.reply.covered("acknowledgement")) == 0) & (self.reply.words > 0)
