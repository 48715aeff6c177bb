"""A batch of conversations being measured. Whatever several cues need is worked out here, once."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from feedback_model.conversation import MOVES, Conversation
from feedback_model.cues import repetition
from feedback_model.cues.exchanges import Exchanges
from feedback_model.cues.language import Language
from feedback_model.cues.learned import fingerprints, move_classifier, relevance, seeker_wording
from feedback_model.cues.learned.vocabulary import Terms
from feedback_model.cues.questioning import Questions, find_questions

if TYPE_CHECKING:
    from feedback_model.cues.cue import Cue

STRAY = 6.0  # ln(400): found in fewer than one in 400 of ESConv's texts


class Batch(Exchanges):
    """`batch["name"]` is a cue's value on every row."""

    def __init__(
        self, conversations: Sequence[Conversation], language: Language, catalogue: Mapping[str, "Cue"]
    ) -> None:
        super().__init__(conversations, language.tokenizer)
        self.language = language
        self.catalogue = catalogue
        self._values: dict[object, np.ndarray] = {}

    def __getitem__(self, name: str) -> np.ndarray:
        return self.once(self.catalogue[name].measure)

    def once(self, work: Callable[["Batch"], np.ndarray]) -> np.ndarray:
        """The result of `work` on this batch, computed on first use."""
        if work not in self._values:
            self._values[work] = work(self)
        return self._values[work]

    def table(self, names: Iterable[str]) -> pd.DataFrame:
        """The named cues, in the single precision in which the trees read them."""
        names = list(names)
        values = np.empty((len(names), self.rows), dtype=np.float32)
        if self.rows:
            for index, name in enumerate(names):
                values[index] = self[name]
        return pd.DataFrame(values.T, columns=names)

    @cached_property
    def fold(self) -> np.ndarray:
        """Per row, the fold whose weights never saw it. Training sets this itself."""
        return fingerprints.route(self, self.language.fingerprints, self.language.folds)

    @cached_property
    def reply_terms(self) -> Terms:
        return Terms(self.reply, self.language.vocabulary)

    @cached_property
    def seeker_terms(self) -> Terms:
        return Terms(self.seeker, self.language.vocabulary)

    @cached_property
    def questions(self) -> Questions:
        return find_questions(self.reply)

    @cached_property
    def seeker_questions(self) -> Questions:
        return find_questions(self.seeker)

    @cached_property
    def said_before(self) -> np.ndarray:
        """Tokens in a sentence or a run that an earlier reply holds."""
        return self.once(repetition.earlier_sentences) | repetition.earlier_runs(self)

    @cached_property
    def stray(self) -> np.ndarray:
        """Distinct content tokens that are rare in support conversations, and new to this one."""
        unheard = self.reply.distinct_content & ~self.from_seeker & ~self.from_counselor
        return unheard & (self.reply_terms.rarity > STRAY)

    def by_fold(self, part: str) -> Iterable[tuple[np.ndarray, np.ndarray]]:
        """For each fold in the batch, a mask of its rows and its weights of a learned part."""
        return ((self.fold == fold, self.language.fitted(part, fold)) for fold in np.unique(self.fold))

    @cached_property
    def moves(self) -> np.ndarray:
        """A probability per row and move. NaN for a reply without words."""
        inputs = move_classifier.features(self)
        moves = np.empty((self.rows, len(MOVES)))
        for rows, weights in self.by_fold("moves"):
            moves[rows] = move_classifier.predict(inputs[rows], weights)
        moves[self.reply.words == 0] = np.nan
        return moves

    @cached_property
    def relevance_evidence(self) -> np.ndarray:
        contexts = relevance.contexts(self)
        associated = np.empty(self.rows)
        for rows, factors in self.by_fold("association"):
            associated[rows] = relevance.association(
                contexts[self.exchange[rows]], self.reply_terms.word_bag[rows], factors
            )
        return relevance.evidence(self, associated)

    @cached_property
    def seeker_wording(self) -> np.ndarray:
        memory, values = seeker_wording.memory(self), np.empty(self.rows)
        for rows, weights in self.by_fold("seeker_wording"):
            values[rows] = memory[rows] @ (self.seeker_terms.bag @ weights[:-1]) + weights[-1]
        return values
