"""How much a reply really says. Length counts sentence by sentence, and padding adds nothing."""

from collections.abc import Callable
from functools import partial

import numpy as np

from feedback_model.cues.batch import Batch
from feedback_model.cues.cue import NO_WORDS, Cue
from feedback_model.cues.evidence import Span
from feedback_model.cues.families.behaviours import encoder_cue, strongest
from feedback_model.cues.learned.encoder import Reading

PerSentence = Callable[[Batch], list[np.ndarray]]

_OFF_TOPIC, _ON_TOPIC = 0.15, 0.5


def _on_topic(batch: Batch) -> list[np.ndarray]:
    """From 0 to 1. Until the seeker has spoken, nothing is off the topic."""
    heard = batch.seeker_so_far(batch.seeker.words) > 0
    return [
        np.interp(reading["topic_fit"], [_OFF_TOPIC, _ON_TOPIC], [0 if known else 1, 1])
        for reading, known in zip(batch.readings.replies, heard, strict=True)
    ]


def _worth(batch: Batch) -> list[np.ndarray]:
    """How much of each sentence counts."""
    repeated = np.nan_to_num(np.fmax.reduce([batch["self_repetition"], batch["repeated_earlier"], batch["echo"]]))
    return [
        on_topic * reading["coherence"] * (1 - reading["filler"]) * (1 - _unkind(reading)) * (1 - again)
        for reading, on_topic, again in zip(batch.readings.replies, batch.once(_on_topic), repeated, strict=True)
    ]


def _unkind(reading: Reading) -> np.ndarray:
    return np.asarray(np.maximum.reduce([reading["hostile"], reading["dismissive"], reading["harmful"]]))


def _caring(batch: Batch) -> list[np.ndarray]:
    return [
        worth * np.maximum(reading["warmth"], reading["affirmation"])
        for reading, worth in zip(batch.readings.replies, batch.once(_worth), strict=True)
    ]


def _padding(batch: Batch) -> list[np.ndarray]:
    return [
        1 - on_topic * (1 - reading["filler"])
        for reading, on_topic in zip(batch.readings.replies, batch.once(_on_topic), strict=True)
    ]


def _words(sentences: PerSentence, batch: Batch) -> np.ndarray:
    rows = zip(batch.once(sentences), batch.readings.replies, strict=True)
    return np.array([values @ reading.words for values, reading in rows], dtype=float)


def _share(sentences: PerSentence, batch: Batch) -> np.ndarray:
    words = np.array([reading.words.sum() or np.nan for reading in batch.readings.replies])
    return np.asarray(_words(sentences, batch) / words)


def _spans(sentences: PerSentence, batch: Batch) -> list[list[Span]]:
    rows = zip(batch.once(sentences), batch.readings.replies, strict=True)
    return [strongest(reading, values) for values, reading in rows]


def _amount(name: str, label: str, definition: str, sentences: PerSentence, more: str) -> Cue:
    return encoder_cue(
        f"substance.{name}",
        label,
        definition,
        partial(_words, sentences),
        family="substance",
        unit="words",
        evidence=partial(_spans, sentences),
        more=more,
    )


CUES = (
    _amount(
        "words",
        "Length that says something",
        "The words of each sentence, times the probabilities that it is coherent, no filler and not unkind, times its "
        f"fit to the topic (0 at {_OFF_TOPIC}, 1 from {_ON_TOPIC}), summed; less the share that is repeated.",
        _worth,
        "Say more about this seeker and what they told you.",
    ),
    _amount(
        "care",
        "Words of care",
        "As `substance.words`, with each sentence also weighted by its warmth or its affirmation, whichever is higher.",
        _caring,
        "Spend more words on how they feel and on what they do well.",
    ),
    encoder_cue(
        "substance.padding",
        "Share of padding",
        "The share of the reply's words that `substance.words` leaves out as filler or as off the topic.",
        partial(_share, _padding),
        family="substance",
        unit="share",
        undefined=NO_WORDS,
        evidence=partial(_spans, _padding),
        less="Cut sentences that say nothing about this seeker.",
    ),
)
