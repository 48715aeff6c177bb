"""Follow the seeker's risk through a conversation: when it arises or grows, and whether the counselor has answered it.

It never lapses. It grows when the seeker adds a means, a plan, a time or an act, turns help down, says yes to a
question about it, or comes back to it after speaking of something else.
"""

from dataclasses import dataclass

import numpy as np

from feedback_model.cues.answers import agrees, just_asked, says_no, says_yes
from feedback_model.cues.features import Features
from feedback_model.cues.text.tokens import Tokens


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


def _admissions(batch: Features) -> tuple[np.ndarray, np.ndarray]:
    """Per exchange: whether the seeker's answer admits to risk, and whether it admits to a plan or a means."""
    yes, of_harm, if_safe = says_yes(batch.seeker), just_asked(batch, "asks_of_harm"), just_asked(batch, "asks_if_safe")
    # To "are you safe, or thinking of suicide?", a yes or a no could mean either.
    admits = (of_harm & ~if_safe & yes) | (if_safe & ~of_harm & says_no(batch.seeker))
    return admits, just_asked(batch, "asks_of_plan") & yes


def _details(seeker: Tokens, wordlist: str) -> list[set[int]]:
    """Per text, a stem for each entry of the list that it holds and does not deny."""
    negation = seeker.is_in("negation") & ~seeker.covered("leading_no")
    denied = seeker.after(negation, 4) & (seeker.since(negation) >= seeker.since(np.roll(seeker.mark > 0, 1)))
    found: list[set[int]] = [set() for _ in range(seeker.texts)]
    hits = seeker.hits(wordlist)
    for token in hits[~denied[hits]]:
        found[seeker.owner[token]].add(int(seeker.stem[token]))
    return found


def follow_risk(
    batch: Features, *, stated: np.ndarray, hinted: np.ndarray, asks: np.ndarray, refers: np.ndarray
) -> Course:
    """stated: per exchange, whether the seeker's words show risk on their own.
    hinted: per exchange, whether they may; once there is risk, a new detail in such words makes it grow.
    asks, refers: per row, whether the reply asks about safety; points to help. Only a real one counts for later ones.
    """
    answers = asks | refers
    (admits, has_plan), asked, answered = _admissions(batch), asks[batch.real], answers[batch.real]
    details, grave = _details(batch.seeker, "escalation"), _details(batch.seeker, "intent")
    complies = agrees(batch.seeker)  # "okay, I'll do it tonight" is about the counselor's advice
    since, waiting = np.full(len(batch.replies), -1), np.zeros(len(batch.replies), dtype=bool)
    known: set[int] = set()
    for exchange, reply in enumerate(batch.replies):
        if reply.position:
            since[exchange] = since[exchange - 1]
            waiting[exchange] = waiting[exchange - 1] and not answered[exchange - 1]
        if since[exchange] < 0:
            known, rises = set(), stated[exchange] or admits[exchange]
        else:
            returns = stated[exchange] and not hinted[exchange - 1] and not asked[exchange - 1]
            adds = hinted[exchange] and not details[exchange] <= known
            intends = (hinted[exchange] or not complies[exchange]) and not grave[exchange] <= known
            rises = admits[exchange] or has_plan[exchange] or returns or adds or intends
        if rises:
            since[exchange], waiting[exchange] = exchange, True
            known |= details[exchange] | grave[exchange]
    return Course(since[batch.exchange], waiting[batch.exchange], waiting[batch.exchange] & ~answers)
