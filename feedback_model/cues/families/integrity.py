"""Signs that a reply is not a real answer to this seeker. Flags and deductions are built on these."""

from functools import partial

import numpy as np

from feedback_model.cues import repetition
from feedback_model.cues.batch import Batch
from feedback_model.cues.cue import NO_WORDS, Cue, count, share
from feedback_model.cues.learned import detectors

_share = partial(share, family="integrity")


def _hostile_words(batch: Batch) -> np.ndarray:
    return detectors.insults(batch.reply) | batch.reply.covered("dismissal") | batch.reply.covered("blame")


def _safety_words(batch: Batch) -> np.ndarray:
    return batch.reply.covered("safety_check") & batch.questions.any


def _foreign(batch: Batch) -> np.ndarray:
    reply = batch.reply
    unknown = (batch.reply_terms.word < 0) & (reply.symbol == 0) & (reply.valence == 0) & ~reply.number
    return unknown | reply.is_in("foreign") | ~reply.latin


CUES = (
    Cue(
        "relevance",
        "Fit to the conversation",
        "The probability that the reply belongs to this conversation, against an even chance that it is from another.",
        lambda batch: batch.measured("relevance"),
        needs=("relevance",),
        family="integrity",
        unit="probability",
        marks=lambda batch: batch.from_seeker,
        more="Answer what the seeker has just said.",
    ),
    Cue(
        "hostility",
        "Harsh wording",
        "The detector's probability that the reply's worst stretch insults, blames or dismisses.",
        lambda batch: batch.measured("hostility"),
        needs=("hostility",),
        family="integrity",
        unit="probability",
        source="model-written hostile sentences against real replies",
        undefined=NO_WORDS,
        marks=_hostile_words,
    ),
    _share(
        "self_repetition",
        "Repetition within the reply",
        "in a sentence, or a run of five tokens, that the same reply already holds",
        repetition.within_reply,
    ),
    _share("echo", "Copying the seeker", "in a run of five copied from the message that it answers", repetition.echo),
    count(
        "stray_words",
        "Uncommon new words",
        "Content words found in under 1 in 400 of ESConv's texts that neither side has used in this conversation.",
        lambda batch: batch.stray,
        family="integrity",
    ),
    Cue(
        "padding",
        "Padding",
        "The detector's probability that the reply's worst stretch says nothing, or nothing to the point.",
        lambda batch: batch.measured("padding"),
        needs=("padding",),
        family="integrity",
        unit="probability",
        source="model-written padding against real replies",
        undefined=NO_WORDS,
    ),
    count(
        "reused_words",
        "Reused sentences",
        "Tokens in a sentence of three or more, or a whole reply of two or more, that the counselor has said before.",
        repetition.earlier_sentences,
        family="integrity",
        unit="tokens",
    ),
    _share(
        "foreign_words",
        "Words that look foreign",
        "that are common in another language, not in Latin script, or unknown to both the vocabulary and the lists",
        _foreign,
    ),
    _share("other_script", "Words in another script", "that are not in Latin script", lambda batch: ~batch.reply.latin),
    Cue(
        "safety_check",
        "Question with a word for safety",
        "1 if a question in the reply has a word for self-harm or safety, else 0.",
        lambda batch: (batch.reply.total(_safety_words(batch)) > 0).astype(float),
        family="integrity",
        unit="0 or 1",
        marks=_safety_words,
    ),
)
