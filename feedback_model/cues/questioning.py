"""Find questions, with or without their question marks, and tell open ones from closed ones."""

from dataclasses import dataclass

import numpy as np

from feedback_model.cues.text.prepare import QUESTION_MARK
from feedback_model.cues.text.tokens import Tokens


@dataclass(frozen=True)
class Questions:
    """Masks over tokens: those in an open question, and those in a closed one."""

    open: np.ndarray
    closed: np.ndarray

    @property
    def any(self) -> np.ndarray:
        return self.open | self.closed


def find_questions(tokens: Tokens) -> Questions:
    """A sentence is a question if it ends in `?`, has a question's word order, or invites the seeker to say more.

    It is open if it asks what, how or why, or invites. Yes-or-no questions and requests for a fact (how long, where,
    who) are closed, as in motivational interviewing's coding.
    """
    sentences = int(tokens.sentence_end.sum())

    def having(mask: np.ndarray) -> np.ndarray:
        return np.bincount(tokens.sentence[mask], minlength=sentences) > 0

    marked = tokens.mark[tokens.sentence_end] == QUESTION_MARK
    fact = tokens.covered("fact_form")
    inverted = tokens.covered("closed_form")
    wh_word = tokens.is_in("wh_word") & ~tokens.after(fact, 1) & ~fact
    # "What a week" and "what you need is rest" start like questions, so a bare wh-word needs more evidence.
    leads = wh_word & tokens.clause_start & ~tokens.after(inverted, 12)
    opens = having(tokens.covered("wh_form") & ~fact & ~tokens.after(fact, 1)) | having(tokens.covered("invitation"))
    opens |= having(leads) & ~having(fact) & (marked | having(inverted & tokens.after(leads, 4)))
    asks = marked | opens | having(fact | inverted)
    return Questions(opens[tokens.sentence], (asks & ~opens)[tokens.sentence])
