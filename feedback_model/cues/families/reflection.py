"""Signs that the counselor gives back what the seeker said or felt."""

from functools import partial

import numpy as np

from feedback_model.cues.batch import Batch
from feedback_model.cues.cue import HILL, Cue, presence, share
from feedback_model.cues.exchanges import ratio

_cue = partial(Cue, family="reflection", source=HILL)


def _named_feelings(batch: Batch) -> np.ndarray:
    reply = batch.reply
    feeling = reply.covered("negative_feeling") | reply.covered("positive_feeling")
    mine = reply.is_in("pronoun_i")
    theirs = reply.is_in("pronoun_you") | (reply.covered("reflective_stem") & ~mine)
    return feeling & reply.after(theirs, 6) & theirs[reply.since(theirs | mine)]


CUES = (
    presence(
        "reflective_stem",
        "Reflecting phrase",
        "an opening such as 'it sounds like' or 'so you'",
        family="reflection",
        input=True,
        direction=1,
        more="Say back what you understood, in your own words.",
    ),
    presence(
        "you_statement",
        "Statement about the seeker",
        "a clause that starts by describing the seeker, such as 'you want' or 'you were'",
        family="reflection",
        input=True,
        direction=1,
        more="Put into words what the seeker wants or has been through.",
    ),
    _cue(
        "restatement",
        "Restating",
        "The share of the reply's distinct content words that the seeker has just used.",
        lambda batch: ratio(batch.reply.total(batch.from_last_message), batch["content_words"]),
        unit="share",
        undefined="the reply has no content words",
        marks=lambda batch: batch.from_last_message,
    ),
    _cue(
        "feeling_named",
        "Naming the seeker's feeling",
        "1 if a word for a feeling comes within six tokens after 'you' or a reflective stem, with no 'I' between.",
        lambda batch: (batch.reply.total(_named_feelings(batch)) > 0).astype(float),
        unit="0 or 1",
        marks=_named_feelings,
        input=True,
        direction=1,
        more="Name the feeling that you hear.",
    ),
    share(
        "acknowledgement",
        "Acknowledgements",
        "that only acknowledge, such as 'okay' and 'mm-hmm'",
        lambda batch: batch.reply.covered("acknowledgement"),
        family="reflection",
    ),
)
