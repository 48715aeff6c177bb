"""Repetition across replies, as a share: a long reply that repeats one short phrase is hardly touched."""

from feedback_model.cues import repetition
from feedback_model.cues.cue import share

CUES = (
    share(
        "repeats.sentences",
        "Share of reused sentences",
        "in a sentence of three or more, or a whole reply of two or more, that the counselor has said before",
        repetition.earlier_sentences,
        family="integrity",
        since=2,
        less="Do not reuse sentences from your earlier replies.",
    ),
)
