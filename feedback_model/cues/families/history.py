"""The counselor's earlier replies. A rating judges more than the last reply, and these carry the rest."""

from functools import partial

import numpy as np

from feedback_model.cues.batch import Batch
from feedback_model.cues.cue import Cue
from feedback_model.cues.exchanges import ratio
from feedback_model.cues.families import integrity, moves

_cue = partial(Cue, group="history", undefined="no earlier reply defines it", input=True)
_NEEDS = {cue.name: cue.needs for cue in (*integrity.CUES, *moves.CUES)}


def _previous(name: str, label: str, unit: str, direction: int = 0, family: str = "earlier_style") -> Cue:
    return _cue(
        f"previous_{name}",
        f"Previous reply: {label}",
        f"`{name}` of the counselor's previous reply.",
        lambda batch: batch.previous(batch[name]),
        family=family,
        unit=unit,
        direction=direction,
        made_of=name,
        needs=_NEEDS.get(name, ()),
    )


def _earlier(name: str, label: str, unit: str, direction: int = 0, family: str = "earlier_style") -> Cue:
    return _cue(
        f"earlier_{name}",
        f"Earlier replies: {label}",
        f"The mean of `{name}` over the counselor's earlier replies.",
        lambda batch: batch.earlier_mean(batch[name]),
        family=family,
        unit=unit,
        direction=direction,
        made_of=name,
        needs=_NEEDS.get(name, ()),
    )


def _length(batch: Batch) -> np.ndarray:
    return batch.earlier_mean(np.where(batch.only_acknowledges, np.nan, batch["new_words"]))


def _talk_share(batch: Batch) -> np.ndarray:
    said = batch.earlier(batch["new_words"])
    return ratio(said, said + batch["seeker_words"])


def _running_talk_share(batch: Batch) -> np.ndarray:
    said = batch.earlier(batch["new_words"]) + batch["new_words"]
    return batch.earlier_mean(ratio(said, said + batch["seeker_words"]))


_length_cue = partial(_cue, family="earlier_length", direction=1)

CUES = (
    _previous("new_words", "length", "words", 1, "earlier_length"),
    _length_cue(
        "earlier_new_words",
        "Earlier replies: length",
        "The mean of `new_words` over the earlier replies, leaving out bare acknowledgements such as 'mm-hmm'.",
        _length,
        unit="words",
    ),
    _length_cue(
        "earlier_total_words",
        "Earlier replies: words in all",
        "The sum of `new_words` over the earlier replies.",
        lambda batch: batch.earlier(batch["new_words"]),
        unit="words",
        undefined="never",
    ),
    _length_cue(
        "earlier_talk_share",
        "Earlier replies: share of the talk",
        "c / (c + s), where c is `earlier_total_words` and s is the seeker's words so far.",
        _talk_share,
        unit="share",
        undefined="nobody has said a word",
    ),
    _length_cue(
        "earlier_lead",
        "Earlier replies: leading the talk",
        "The counselor's share of the talk, in `new_words`, as it stood after each earlier reply, averaged.",
        _running_talk_share,
        unit="share",
    ),
    _previous("open_questions", "what, how and why questions", "sentences"),
    _previous("closed_questions", "yes-or-no questions", "sentences"),
    _previous("validation", "validation", "0 or 1", 1),
    _previous("advice", "advising phrases", "0 or 1"),
    _previous("relevance", "fit to the conversation", "probability", 1),
    _earlier("questions", "questions", "sentences"),
    _earlier("open_questions", "what, how and why questions", "sentences"),
    _earlier("closed_questions", "yes-or-no questions", "sentences"),
    _earlier("reflective_stem", "reflecting phrases", "share", 1),
    _earlier("feeling_named", "naming feelings", "share", 1),
    _earlier("uptake", "seeker's words taken up", "words", 1),
    _earlier("validation", "validation", "share", 1),
    _earlier("affirmation", "praising phrases", "share", 1),
    _earlier("advice", "advising phrases", "share"),
    _earlier("directive", "orders", "share", -1),
    _earlier("warning", "warnings", "share", -1),
    _earlier("stock_phrase", "stock phrases", "share", -1),
    _earlier("pronoun_i", "I, me, my", "per 100 words"),
    _earlier("pronoun_you", "you, your", "per 100 words"),
    _earlier("pronoun_he_she", "he, she", "per 100 words"),
    _earlier("negation", "negations", "per 100 words"),
    _earlier("tone", "positive tone", "-1 to 1"),
    _earlier("move_question", "questioning", "probability"),
    _earlier("move_restatement", "restating", "probability", 1),
    _earlier("move_self_disclosure", "self-disclosure", "probability"),
    _earlier("move_suggestion", "suggesting", "probability"),
    _earlier("move_information", "informing", "probability"),
    _earlier("relevance", "fit to the conversation", "probability", 1),
    _earlier("hostility", "harsh wording", "probability", -1),
    _earlier("padding", "padding", "probability", -1),
    _earlier("repeated_earlier", "repetition", "share", -1),
)
