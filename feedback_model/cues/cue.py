"""What a catalogue entry is, and the two commonest kinds of cue."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from feedback_model.cues.batch import Batch
from feedback_model.cues.evidence import Span, marked, token_spans
from feedback_model.cues.exchanges import ratio
from feedback_model.cues.language import Language
from feedback_model.cues.plain import Plain, plain_words

Measure = Callable[[Batch], np.ndarray]
Evidence = Callable[[Batch], list[list[Span]]]
NO_WORDS = "the reply has no words"
OWN_LIST = "this project's word list"
HILL = "Hill's helping skills"


@dataclass(frozen=True)
class Cue:
    """One named, documented measurement of a reply.

    measure: a value per row of a batch, NaN where `undefined` says.
    group: `reply`, `history` (the counselor's earlier replies) or `context`.
    marks: a mask of the reply's tokens behind the value, for highlighting.
    evidence, shortfall: for a cue that reads sentences, those that raise it and those that lower it.
    input: whether a new model's trees read it. The rest are only reported, since they can be gamed or depend on typing.
    direction: 1 or -1 where theory fixes which way the score may move with it.
    more, less: what a counselor can do to raise or lower it, if anything.
    needs: the learned parts that it reads.
    made_of: the cue of which it is a share or an earlier value, and whose plain words it takes.
    since: the first text version whose word lists can measure it.
    """

    name: str
    label: str
    definition: str
    measure: Measure
    family: str
    unit: str
    group: str = "reply"
    source: str = "this project"
    undefined: str = "never"
    marks: Measure | None = None
    input: bool = False
    direction: int = 0
    more: str = ""
    less: str = ""
    needs: tuple[str, ...] = ()
    made_of: str = ""
    since: int = 1
    evidence: Evidence | None = None
    shortfall: Evidence | None = None

    @property
    def plain(self) -> Plain:
        return plain_words(self.name, self.label, self.definition, self.made_of)

    def suits(self, language: Language) -> bool:
        """Whether a model with this language can measure it."""
        return self.since <= language.text_version and all(part in language.parts for part in self.needs)

    def spans(self, batch: Batch, *, low: bool) -> list[list[Span]]:
        """What `Batch.evidence` gives."""
        if batch.rows and self.suits(batch.language):
            if sentences := self.shortfall if low else self.evidence:
                return sentences(batch)
            if self.marks and not low:
                return marked(batch, batch.once(token_spans), batch.once(self.marks))
        return [[] for _ in range(batch.rows)]


def rate(name: str, label: str, what: str, *, wordlist: str = "", **details: Any) -> Cue:
    """Matches of a word list per 100 words."""
    wordlist = wordlist or name
    return Cue(
        name,
        label,
        f"{what}, per 100 words.",
        lambda batch: 100 * ratio(batch.reply.count(wordlist), batch.reply.words),
        unit="per 100 words",
        undefined=NO_WORDS,
        marks=lambda batch: batch.reply.covered(wordlist),
        **{"source": OWN_LIST, **details},
    )


def presence(name: str, label: str, what: str, *, wordlist: str = "", **details: Any) -> Cue:
    """Whether the reply has a match of a word list. Saying it twice counts no more than saying it once."""
    wordlist = wordlist or name
    return Cue(
        name,
        label,
        f"1 if the reply has {what}, else 0.",
        lambda batch: (batch.reply.count(wordlist) > 0).astype(float),
        unit="0 or 1",
        marks=lambda batch: batch.reply.covered(wordlist),
        **{"source": OWN_LIST, **details},
    )


def share(name: str, label: str, what: str, marks: Measure, **details: Any) -> Cue:
    """The share of a reply's tokens that a mask picks."""
    return Cue(
        name,
        label,
        f"The share of the reply's tokens {what}.",
        lambda batch: ratio(batch.reply.total(batch.once(marks)), batch.reply.lengths),
        unit="share",
        undefined=NO_WORDS,
        marks=marks,
        **details,
    )


def count(name: str, label: str, definition: str, marks: Measure, *, unit: str = "words", **details: Any) -> Cue:
    """The number of a reply's tokens that a mask picks."""
    return Cue(
        name, label, definition, lambda batch: batch.reply.total(batch.once(marks)), unit=unit, marks=marks, **details
    )
