"""What the counselor has just asked, and whether the seeker says yes or no to it. Each function is per exchange."""

import numpy as np

from feedback_model.cues.features import Features
from feedback_model.cues.text.tokens import Tokens

_OPENING = 8  # tokens in which a message gives its answer


def just_asked(batch: Features, wordlist: str) -> np.ndarray:
    """Whether the list has an entry in the last question of the reply before that a yes could answer."""
    reply, sentences = batch.reply, batch.reply.sentence
    others = np.isin(sentences, sentences[reply.covered("no_yes_or_no")])
    about = np.isin(sentences, sentences[reply.covered(wordlist)]) & batch.questions.any
    asking = about | (batch.questions.closed & ~others)
    last = np.full(batch.rows, -1)
    np.maximum.at(last, reply.owner[asking], sentences[asking])
    of_the_seeker = ~np.isin(sentences, sentences[reply.covered("asks_of_another")])
    return batch.previous(reply.total(about & of_the_seeker & (sentences == last[reply.owner])))[batch.real] > 0


def _opens_with(seeker: Tokens, wordlist: str, reach: int = _OPENING) -> np.ndarray:
    return seeker.total(seeker.covered(wordlist) & seeker.clause_start & (seeker.offset < reach)) > 0


def says_yes(seeker: Tokens) -> np.ndarray:
    bare = (seeker.total(~seeker.covered("bare_yes")) == 0) & (seeker.lengths > 0)
    taken_back = seeker.total(seeker.covered("takes_back") & (seeker.offset < _OPENING)) > 0
    return bare | (_opens_with(seeker, "says_yes") & ~taken_back)


def says_no(seeker: Tokens) -> np.ndarray:
    return _opens_with(seeker, "says_no", 3)


def agrees(seeker: Tokens) -> np.ndarray:
    return says_yes(seeker) | (_opens_with(seeker, "agrees", 3) & ~says_no(seeker))
