"""Questions. `questioning.py` finds them."""

from functools import partial

import numpy as np

from feedback_model.cues.batch import Batch
from feedback_model.cues.cue import HILL, NO_WORDS, Cue
from feedback_model.cues.exchanges import ratio

_cue = partial(Cue, family="questions", source=HILL)


def _sentences(batch: Batch, mask: np.ndarray) -> np.ndarray:
    return batch.reply.total(mask & batch.reply.sentence_end)


CUES = (
    _cue(
        "questions",
        "Questions",
        "Sentences that end in a question mark, have a question's word order, or invite the seeker to say more.",
        lambda batch: _sentences(batch, batch.questions.any),
        unit="sentences",
        marks=lambda batch: batch.questions.any,
    ),
    _cue(
        "question_rate",
        "Question rate",
        "Questions divided by sentences.",
        lambda batch: ratio(batch["questions"], batch.reply.total(batch.reply.sentence_end)),
        unit="share",
        undefined=NO_WORDS,
        marks=lambda batch: batch.questions.any,
    ),
    _cue(
        "open_questions",
        "What, how and why questions",
        "Questions that ask what, how or why, and invitations such as 'tell me more'.",
        lambda batch: _sentences(batch, batch.questions.open),
        unit="sentences",
        marks=lambda batch: batch.questions.open,
        input=True,
        more="Ask one open question, with what or how.",
        less="Hold back from opening another line of questions.",
    ),
    _cue(
        "closed_questions",
        "Yes-or-no questions",
        "All other questions: those that ask for a yes or no, or for a fact such as how long or where.",
        lambda batch: _sentences(batch, batch.questions.closed),
        unit="sentences",
        marks=lambda batch: batch.questions.closed,
        input=True,
        less="Ask fewer questions that can be answered with yes or no.",
    ),
)
