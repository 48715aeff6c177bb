"""Psychological categories of words, in the tradition of LIWC but on this project's own lists."""

from functools import partial

import numpy as np

from feedback_model.cues.cue import NO_WORDS, Cue, rate
from feedback_model.cues.text.tokens import Tokens

_rate = partial(rate, family="psychological", input=True)


def tone_of(tokens: Tokens) -> np.ndarray:
    total = tokens.total(tokens.signed_valence)
    return np.where(tokens.words > 0, total / np.sqrt(total**2 + 15), np.nan)


CUES = (
    _rate("feeling_words", "Feeling words", "Words for feelings", wordlist="feeling", more="Speak about feelings."),
    _rate("positive_feeling", "Pleasant feelings", "Words for pleasant feelings"),
    _rate("negative_feeling", "Painful feelings", "Words for painful feelings"),
    _rate("anxiety", "Anxiety words", "Words for fear and worry", input=False),
    _rate("sadness", "Sadness words", "Words for sadness and hurt", input=False),
    _rate("anger", "Anger words", "Words for anger", input=False),
    Cue(
        "tone",
        "Positive tone",
        "s / sqrt(s^2 + 15), where s sums the words' valences; within three tokens after a negation, times -0.74.",
        lambda batch: tone_of(batch.reply),
        family="psychological",
        unit="-1 to 1",
        source="VADER's lexicon (Hutto and Gilbert 2014), without its rules for capitals and punctuation",
        undefined=NO_WORDS,
        marks=lambda batch: batch.reply.valence != 0,
        input=True,
        more="Keep a warm, hopeful tone.",
        less="Do not be more cheerful than the seeker is.",
    ),
    _rate("social", "Social words", "Words for people and for contact with them"),
    _rate("conflict", "Conflict words", "Words for quarrels and mistreatment", less="Do not dwell on the quarrel."),
    _rate("causation", "Causation words", "Words for causes and effects", more="Link events to their effects."),
    _rate(
        "all_or_none",
        "All-or-none words",
        "Absolutes such as always and nothing",
        less="Avoid absolutes such as always and never.",
    ),
    _rate("negation", "Negations", "Words such as no, not and never", less="Say what is, not what is not."),
    _rate("time", "Time words", "Words for times and durations"),
    _rate("wanting", "Wanting words", "Words for wishes and hopes", more="Speak of what they hope for."),
    _rate("insight", "Insight words", "Words for thinking and realising"),
    _rate("filler", "Spoken fillers", "Fillers such as um and you know", input=False),
    _rate(
        "function_words", "Function words", "Words of the nine style categories", wordlist="function_word", input=False
    ),
)
