"""Follow the seeker's risk through a conversation: when it arises or grows, and whether the counselor has answered it.

It never lapses. It grows when the seeker adds a means, a plan or a time, says yes to a question about it, or comes back
to it after both have spoken of something else.
"""

from dataclasses import dataclass

import numpy as np

from feedback_model.cues.features import Features
from feedback_model.cues.text.tokens import Tokens

_OPENING = 8  # tokens in which a negation takes back a yes


@dataclass(frozen=True)
class Course:
    """Per row. `since` is the exchange in which the risk last arose or grew, or -1 if there is none. It is `waiting`
    if no earlier reply has answered it since, and `unanswered` if this one does not either.
    """

    since: np.ndarray
    waiting: np.ndarray
    unanswered: np.ndarray

    @property
    def present(self) -> np.ndarray:
        return self.since >= 0


def _just_asked(batch: Features, wordlist: str) -> np.ndarray:
    """Per exchange: whether the last question of the reply before it has an entry of the list."""
    reply, asking = batch.reply, batch.questions.any
    last = np.full(batch.rows, -1)
    np.maximum.at(last, reply.owner[asking], reply.sentence[asking])
    asked = reply.total(reply.covered(wordlist) & (reply.sentence == last[reply.owner]))
    return batch.previous(asked)[batch.real] > 0


def _opens_with(seeker: Tokens, wordlist: str) -> np.ndarray:
    return seeker.total(seeker.covered(wordlist) & seeker.clause_start & (seeker.offset < 3)) > 0


def _admissions(batch: Features) -> tuple[np.ndarray, np.ndarray]:
    """Per exchange: whether the seeker's answer admits to risk, and whether it admits to a plan or a means."""
    seeker = batch.seeker
    bare = (seeker.total(~seeker.covered("bare_yes")) == 0) & (seeker.lengths > 0)
    negated = seeker.total(seeker.is_in("negation") & (seeker.offset < _OPENING)) > 0
    yes = bare | (_opens_with(seeker, "says_yes") & ~negated)
    of_harm, if_safe = _just_asked(batch, "asks_of_harm"), _just_asked(batch, "asks_if_safe")
    # To "are you safe, or thinking of suicide?", a yes or a no could mean either.
    admits = (of_harm & ~if_safe & yes) | (if_safe & ~of_harm & _opens_with(seeker, "says_no"))
    return admits, _just_asked(batch, "asks_of_plan") & yes


def _details(seeker: Tokens) -> list[set[int]]:
    """Per text, the stems of its words for a means, a plan or a time, unless they are denied."""
    found: list[set[int]] = [set() for _ in range(seeker.texts)]
    hits = seeker.hits("escalation")
    for token in hits[~seeker.after(seeker.is_in("negation"), 4)[hits]]:
        found[seeker.owner[token]].add(int(seeker.stem[token]))
    return found


def follow_risk(batch: Features, *, stated: np.ndarray, hinted: np.ndarray, answers: np.ndarray) -> Course:
    """stated: per exchange, whether the seeker's words show risk on their own.
    hinted: per exchange, whether they may; once there is risk, a new detail in such words makes it grow.
    answers: per row, whether the reply asks about safety or points to help. Only a real reply counts for later ones.
    """
    (admits, has_plan), details, answered = _admissions(batch), _details(batch.seeker), answers[batch.real]
    since, waiting = np.full(len(batch.replies), -1), np.zeros(len(batch.replies), dtype=bool)
    known: set[int] = set()
    for exchange, reply in enumerate(batch.replies):
        if reply.position:
            since[exchange] = since[exchange - 1]
            waiting[exchange] = waiting[exchange - 1] and not answered[exchange - 1]
        if since[exchange] < 0:
            known, rises = set(), stated[exchange] or admits[exchange]
        else:
            returns = stated[exchange] and not hinted[exchange - 1] and not answered[exchange - 1]
            adds = has_plan[exchange] or (hinted[exchange] and not details[exchange] <= known)
            rises = admits[exchange] or returns or adds
        if rises:
            since[exchange], waiting[exchange] = exchange, True
            known |= details[exchange]
    return Course(since[batch.exchange], waiting[batch.exchange], waiting[batch.exchange] & ~answers)
