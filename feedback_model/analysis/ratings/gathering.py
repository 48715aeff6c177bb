"""The ratings of a stream of conversations, each with its scored row, its rater and the prompt that it answers."""

import hashlib
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from feedback_model.analysis.metadata import first_value
from feedback_model.analysis.ratings.scales import without_outliers
from feedback_model.analysis.settings import Settings
from feedback_model.conversation import Conversation, Rating, Reply, ratings_of
from feedback_model.errors import InputError
from feedback_model.model.target import target_values
from feedback_model.notices import warn
from feedback_model.readers.values import plain

# The replies whose text is kept, to choose examples from.
_QUOTED, _CHARACTERS = 4000, 1500
# Conversations that open with "hi" have no prompt in common. Fewer words count only where the seeker says no more.
_PROMPT_WORDS = 5


class ReplyKey(NamedTuple):
    """A reply within its conversation. `alternative` names an alternative's system, and is None for the real reply."""

    alternative: str | None
    turn: int


def reply_keys(rows: pd.DataFrame) -> list[ReplyKey]:
    columns = (rows[name].tolist() for name in ("alternative", "system", "turn"))
    return [ReplyKey(system if alternative else None, turn) for alternative, system, turn in zip(*columns, strict=True)]


class Quoted(NamedTuple):
    lot: int
    prompt: str
    text: str


@dataclass(frozen=True)
class Ratings:
    """`level` is `reply` or `conversation`. `quoted` has the text of a sample of the scored rows, if text is allowed.

    table: a row per rating. `row` is the scored row, or for a conversation its last real one. `rater` is a code, -1
        where unknown, and `prompt` a number that ratings share when the same words were answered.
    left_out: a sentence on the ratings that were too far from the others to count, if any.
    """

    name: str
    level: str
    table: pd.DataFrame
    quoted: Mapping[int, Quoted] = field(default_factory=dict)
    left_out: str = ""

    def by_row(self, rows: int) -> np.ndarray:
        """The mean rating of each scored row, or NaN."""
        return self.table.groupby("row")["value"].mean().reindex(range(rows)).to_numpy()

    def take(self, rows: np.ndarray) -> "Ratings":
        """The ratings of these scored rows, which are numbered from 0 again."""
        renumbered = {old: new for new, old in enumerate(rows.tolist())}
        table = self.table[self.table["row"].isin(renumbered)]
        quoted = {renumbered[row]: said for row, said in self.quoted.items() if row in renumbered}
        return replace(self, table=table.assign(row=table["row"].map(renumbered)), quoted=quoted)


def _given(conversation: Conversation) -> Iterator[tuple[ReplyKey, Rating]]:
    for reply in conversation.replies():
        yield from ((ReplyKey(None, reply.turn), rating) for rating in reply.ratings)
    for other in conversation.alternatives:
        yield from ((ReplyKey(other.system, other.turn), rating) for rating in ratings_of(other))


def _prompts(conversation: Conversation) -> Iterator[tuple[Reply, int, bool]]:
    """Each reply, a number for all that was said before it, and whether that is enough to call it a prompt."""
    said, words = hashlib.sha256(), 0
    replies = conversation.replies()
    needed = min(_PROMPT_WORDS, sum(len(reply.prompt.split()) for reply in replies)) or 1
    for reply in replies:
        heard = reply.prompt.casefold().split()
        said.update(repr(heard).encode())
        words += len(heard)
        known = said.copy()
        if words < needed:
            known.update(repr((conversation.system, conversation.id)).encode())
        yield reply, int.from_bytes(known.digest()[:7]), words >= needed
        # Chatbots greet in their own ways before they hear the same opener.
        if words:
            said.update(repr(reply.text.casefold().split()).encode())


class RatingCollector:
    """`target` names a column that rates whole conversations. With `whole`, the model scores those, not replies."""

    def __init__(self, settings: Settings, target: str | None, *, whole: bool) -> None:
        self.settings, self.target, self.whole = settings, target, whole
        self.found: list[tuple[int, float, str | None, int, str]] = []
        self.quoted: dict[int, Quoted] = {}
        self.columns: dict[str, None] = {}

    def add(self, conversation: Conversation, rows: Mapping[ReplyKey, int]) -> None:
        """`rows` gives the scored row of each of the conversation's replies and alternatives."""
        given = list(_given(conversation))
        by_conversation = self.target is not None or self.whole
        overall = self._overall(conversation, [rating for _, rating in given]) if by_conversation else []
        if not overall and (by_conversation or not given):
            return
        prompts = list(_prompts(conversation))
        rater = next(filter(None, (first_value(conversation, name) for name in self.settings.raters)), None)
        if overall:
            opening = next((prompt for _, prompt, enough in prompts if enough), prompts[0][1])
            last = rows[ReplyKey(None, prompts[-1][0].turn)]
            self.found += [(last, value, rater, opening, conversation.system) for value in overall]
            quoted = [ReplyKey(None, reply.turn) for reply, _, _ in prompts if not self.whole]
        else:
            at_turn = {reply.turn: prompt for reply, prompt, _ in prompts}
            self.found += [
                (rows[key], it.value, it.rater or rater, at_turn[key.turn], key.alternative or conversation.system)
                for key, it in given
            ]
            quoted = [key for key, _ in given]
        if self.settings.text:
            self._quote(conversation, prompts, {key: rows[key] for key in quoted})

    def _overall(self, conversation: Conversation, ratings: list[Rating]) -> list[float]:
        """The values whose mean rates the conversation."""
        if self.target is None:
            return [rating.value for rating in ratings]
        columns = dict.fromkeys(conversation.metadata)
        self.columns.update(columns)
        if plain(self.target) not in map(plain, columns):
            return []
        value = float(target_values([conversation], self.target)[0])
        return [] if math.isnan(value) else [value]

    def _quote(
        self, conversation: Conversation, prompts: list[tuple[Reply, int, bool]], rows: Mapping[ReplyKey, int]
    ) -> None:
        replies = {reply.turn: (reply, lot) for reply, lot, _ in prompts}
        others = {ReplyKey(other.system, other.turn): other.text for other in conversation.alternatives}
        for key, row in rows.items():
            reply, lot = replies[key.turn]
            if len(text := others.get(key, reply.text)) <= _CHARACTERS:
                self.quoted[row] = Quoted(lot, reply.prompt[-_CHARACTERS:], text)
        if len(self.quoted) > 2 * _QUOTED:
            self.quoted = self._sample()

    def _sample(self) -> dict[int, Quoted]:
        return dict(sorted(self.quoted.items(), key=lambda item: item[1])[:_QUOTED])

    def ratings(self) -> Ratings | None:
        if not self.found:
            if self.settings.target is not None:
                columns = ", ".join(list(self.columns)[:40]) or "(no other columns)"
                raise InputError(
                    f"no conversation has a value for --target {self.settings.target}",
                    fix=f"Join it with --metadata FILE, or choose one of: {columns}.",
                )
            if self.settings.raters:
                warn(
                    "--rater is not used: the input has no ratings. Name them with --column feedback=NAME or --target."
                )
            return None
        table = pd.DataFrame(self.found, columns=["row", "value", "rater", "prompt", "system"])
        table, left_out = without_outliers(table)
        level = "conversation" if self.target is not None or self.whole else "reply"
        if level == "conversation":
            table = table.assign(value=table.groupby("row")["value"].transform("mean")).drop_duplicates("row")
        table = table.drop(columns="system").reset_index(drop=True)
        table["rater"] = pd.factorize(table["rater"])[0]
        if self.settings.raters and (table["rater"] < 0).all():
            raise InputError(
                f"no rating has a rater in the column {self.settings.raters[0]!r}",
                fix="Name the column that says who rated, or leave out --rater.",
            )
        return Ratings(self.target or "feedback", level, table, self._sample(), left_out)
