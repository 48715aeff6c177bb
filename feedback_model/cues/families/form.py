"""Length and variety of words."""

from functools import partial

import numpy as np

from feedback_model.cues import repetition
from feedback_model.cues.batch import Batch
from feedback_model.cues.cue import NO_WORDS, Cue, count
from feedback_model.cues.exchanges import ratio
from feedback_model.cues.text.tokens import combine

MOST_SUBSTANCE = 12  # beyond this, length is too easy to add
MOST_NEW_WORDS = 50
_REACH = 4
_SUPPORTIVE = (
    *("feeling", "validation", "affirmation", "advice", "presence", "referral", "reflective_stem", "self_disclosure"),
)
_DIVERSITY_SPAN = 50
_cue = partial(Cue, family="form")


def _new_words(batch: Batch) -> np.ndarray:
    repeated = batch.said_before | batch.once(repetition.within_reply)
    return batch.reply.written & ~batch.reply.is_in("article") & ~repeated


def _substance(batch: Batch) -> np.ndarray:
    reply = batch.reply
    addressed = reply.is_in("pronoun_you") & ~reply.covered("filler")
    anchors = np.flatnonzero(np.any([batch.from_seeker, addressed, *map(reply.covered, _SUPPORTIVE)], axis=0))
    start = anchors - np.minimum(reply.offset[anchors], _REACH)
    left = reply.lengths[reply.owner[anchors]].astype(int) - reply.offset[anchors]
    near = reply.cover(start, anchors + np.minimum(left, _REACH + 1) - start)
    return near & batch.once(_new_words)


def _diversity(batch: Batch) -> np.ndarray:
    reply = batch.reply
    early = reply.offset < _DIVERSITY_SPAN
    owner = reply.owner[early]
    first = np.unique(combine(owner, reply.word[early]), return_index=True)[1]
    return ratio(np.bincount(owner[first], minlength=batch.rows), reply.total(early))


CUES = (
    _cue("words", "Length", "Written words. A contraction is one.", lambda batch: batch.reply.words, unit="words"),
    count(
        "content_words",
        "Content words",
        "Distinct stems that are not function words, numbers or vague words such as 'thing'.",
        lambda batch: batch.reply.distinct_content,
        family="form",
    ),
    _cue(
        "new_words",
        "Length without repetition",
        f"Words that are neither articles nor part of a repetition, up to {MOST_NEW_WORDS}.",
        lambda batch: np.minimum(batch.reply.total(batch.once(_new_words)), MOST_NEW_WORDS),
        unit="words",
    ),
    _cue(
        "substance",
        "New, on-topic length",
        f"Words that are neither articles nor repeated, and stand within {_REACH} tokens of a word of the seeker's, "
        f"'you', a feeling word or a phrase of support; up to {MOST_SUBSTANCE}.",
        lambda batch: np.minimum(batch.reply.total(_substance(batch)), MOST_SUBSTANCE),
        unit="words",
        input=True,
        direction=1,
        more="Give at least one full sentence about this seeker and what they said.",
    ),
    _cue(
        "lexical_diversity",
        "Variety of words",
        f"Distinct tokens divided by tokens, among the first {_DIVERSITY_SPAN}, since the ratio falls with length.",
        _diversity,
        unit="share",
        undefined=NO_WORDS,
    ),
)
