"""How much a reply really says. Length counts sentence by sentence, and padding adds nothing."""

from collections.abc import Callable
from functools import partial

import numpy as np

from feedback_model.cues.batch import Batch
from feedback_model.cues.cue import NO_WORDS
from feedback_model.cues.evidence import Span
from feedback_model.cues.families.behaviours import encoder_cue, strongest

PerSentence = Callable[[Batch], list[np.ndarray]]

# Each pair says where a probability starts to count, and where it counts in full.
_ON_TOPIC, _FILLER = (0.15, 0.5), (0.1, 0.6)
# The word-based detectors catch polite insults and platitudes that the encoder misses. They find one stretch of a
# reply and raise false alarms, so each takes off no more than a stretch's words, and neither takes the first few.
_DETECTORS = {"padding": ((0.1, 0.5), 15), "hostility": ((0.15, 0.5), 20)}
_FIRST_WORDS = 8


def _heard(batch: Batch) -> np.ndarray:
    return batch.seeker_so_far(batch.seeker.words) > 0


def _to_the_point(batch: Batch) -> list[np.ndarray]:
    """Per sentence, from 0 to 1. Until the seeker has spoken, nothing is off the topic."""
    return [
        np.interp(reading["filler"], _FILLER, [1, 0])
        * (np.interp(reading["topic_fit"], _ON_TOPIC, [0, 1]) if heard else 1)
        for reading, heard in zip(batch.readings.replies, _heard(batch), strict=True)
    ]


def _worth(batch: Batch) -> list[np.ndarray]:
    """How much of each sentence counts."""
    found = []
    for reading, fits, heard in zip(batch.readings.replies, batch.once(_to_the_point), _heard(batch), strict=True):
        unkind = np.maximum.reduce([reading["hostile"], reading["dismissive"], reading["harmful"]])
        found.append(fits * reading["coherence"] * (1 - unkind) * (reading["feeling_fit"] if heard else 1))
    return found


def _warmth(batch: Batch) -> list[np.ndarray]:
    return [worth * each["warmth"] for each, worth in zip(batch.readings.replies, batch.once(_worth), strict=True)]


def _padding(batch: Batch) -> list[np.ndarray]:
    return [1 - fits for fits in batch.once(_to_the_point)]


def _useful_words(batch: Batch) -> np.ndarray:
    repeated = np.nan_to_num(np.fmax.reduce([batch["self_repetition"], batch["repeated_earlier"], batch["echo"]]))
    words = _words(_worth, batch) * (1 - repeated)
    doubted = sum(np.interp(np.nan_to_num(batch[cue]), limits, [0, most]) for cue, (limits, most) in _DETECTORS.items())
    return np.asarray(np.minimum(words, np.maximum((words - doubted) * _heard(batch), _FIRST_WORDS)))


def _words(sentences: PerSentence, batch: Batch) -> np.ndarray:
    rows = zip(batch.once(sentences), batch.readings.replies, strict=True)
    return np.array([values @ reading.words for values, reading in rows], dtype=float)


def _share(sentences: PerSentence, batch: Batch) -> np.ndarray:
    words = np.array([reading.words.sum() or np.nan for reading in batch.readings.replies])
    return np.asarray(_words(sentences, batch) / words)


def _spans(sentences: PerSentence, batch: Batch) -> list[list[Span]]:
    rows = zip(batch.once(sentences), batch.readings.replies, strict=True)
    return [strongest(reading, values) for values, reading in rows]


CUES = (
    encoder_cue(
        "substance.words",
        "Length that says something",
        "The words of each sentence, as far as it is on the topic, coherent, kind, in the right mood and no filler; "
        "less the share of the reply that is repeated, and up to 15 words for `padding` and 20 for `hostility`. Before "
        f"the seeker has spoken, at most {_FIRST_WORDS}.",
        _useful_words,
        family="substance",
        unit="words",
        needs=("encoder", *_DETECTORS),
        evidence=partial(_spans, _worth),
        more="Say more about this seeker and what they told you.",
    ),
    encoder_cue(
        "substance.warmth",
        "Warmth that fits",
        "As `has.warmth`, with each sentence weighted as in `substance.words`, so that a platitude does not count.",
        lambda batch: np.array([values.max() if len(values) else np.nan for values in batch.once(_warmth)]),
        family="substance",
        undefined=NO_WORDS,
        evidence=partial(_spans, _warmth),
        more="Show that you care about what they have told you.",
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
