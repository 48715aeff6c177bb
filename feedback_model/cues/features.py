"""What the learned parts read of a batch: its tokens looked up in a vocabulary, its questions, and each row's fold."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from feedback_model.conversation import Conversation
from feedback_model.cues.exchanges import Exchanges
from feedback_model.cues.questioning import Questions, find_questions
from feedback_model.cues.text.tokens import Tokenizer
from feedback_model.cues.vocabulary import Terms, Vocabulary

FULL = -1  # the fold number of whatever was fitted on all the data
STRAY = 6.0  # ln(400): found in fewer than one in 400 of the vocabulary's texts


class Features(Exchanges):
    def __init__(self, conversations: Sequence[Conversation], tokenizer: Tokenizer, vocabulary: Vocabulary) -> None:
        super().__init__(conversations, tokenizer)
        self.vocabulary = vocabulary

    @cached_property
    def fold(self) -> np.ndarray:
        """Per row, the fold whose weights never saw it. Training sets this itself."""
        return np.full(self.rows, FULL)

    @cached_property
    def reply_terms(self) -> Terms:
        return Terms(self.reply, self.vocabulary)

    @cached_property
    def seeker_terms(self) -> Terms:
        return Terms(self.seeker, self.vocabulary)

    @cached_property
    def questions(self) -> Questions:
        return find_questions(self.reply)

    @cached_property
    def seeker_questions(self) -> Questions:
        return find_questions(self.seeker)

    @cached_property
    def stray(self) -> np.ndarray:
        """Distinct content tokens that are rare in support conversations, and new to this one."""
        unheard = self.reply.distinct_content & ~self.from_seeker & ~self.from_counselor
        return unheard & (self.reply_terms.rarity > STRAY)
