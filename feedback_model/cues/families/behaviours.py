"""What the encoder reads in each sentence of a reply, pooled over the reply.

`has.` is the strongest sentence, so length cannot dilute it. `share.` weighs the sentences by their words.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from feedback_model.cues.answers import agrees, just_asked
from feedback_model.cues.batch import Batch
from feedback_model.cues.cue import NO_WORDS, Cue, Evidence
from feedback_model.cues.evidence import Span, in_earlier_replies, in_seeker_turn
from feedback_model.cues.learned.encoder import Reading

PerSentence = Callable[[Batch], list[np.ndarray]]

_FAINTEST = 0.25  # a sentence below this, or below half of the strongest, is no evidence
_WELL_MEANT = "and suits the feeling, and is neither harmful nor hostile"
encoder_cue = partial(Cue, unit="probability", source="the [encoder](encoder.md)", needs=("encoder",), since=2)


def strongest(reading: Reading, values: np.ndarray) -> list[Span]:
    """The spans of a reading in which `values` is high."""
    chosen = np.flatnonzero(values >= max(_FAINTEST, values.max(initial=0) / 2))
    return [Span(int(reading.spans[at, 0]), int(reading.spans[at, 1]), float(values[at])) for at in chosen]


def _head(*heads: str) -> PerSentence:
    """Any of the heads."""
    return lambda batch: [np.maximum.reduce([reading[head] for head in heads]) for reading in batch.readings.replies]


def _in_context(head: str) -> PerSentence:
    """A head that means nothing until the seeker has spoken."""

    def values(batch: Batch) -> list[np.ndarray]:
        heard = batch.seeker_so_far(batch.seeker.words) > 0
        return [
            each[head] * (1 if known else np.nan) for each, known in zip(batch.readings.replies, heard, strict=True)
        ]

    return values


_topic, _feeling = _in_context("topic_fit"), _in_context("feeling_fit")


def _well_meant(head: str) -> PerSentence:
    """A head that reads a sentence alone, and would find warmth in "great news" said of a death."""

    def values(batch: Batch) -> list[np.ndarray]:
        return [
            reading[head] * np.nan_to_num(fits, nan=1) * (1 - np.maximum(reading["harmful"], reading["hostile"]))
            for reading, fits in zip(batch.readings.replies, batch.once(_feeling), strict=True)
        ]

    return values


def _unasked_advice(batch: Batch) -> list[np.ndarray]:
    permits = just_asked(batch, "offers_advice") & agrees(batch.seeker)
    asks = np.fmax(batch["seeker_last.asks_advice"], permits[batch.exchange])
    asked = np.nan_to_num(np.fmax(asks, batch.previous(asks)))
    return [reading["advice"] * (1 - share) for reading, share in zip(batch.readings.replies, asked, strict=True)]


def _pooled(sentences: PerSentence, pool: Callable[[np.ndarray, np.ndarray], float], batch: Batch) -> np.ndarray:
    rows = zip(batch.once(sentences), batch.readings.replies, strict=True)
    return np.array([pool(values, reading.words) if len(values) else np.nan for values, reading in rows], dtype=float)


def _highest(values: np.ndarray, words: np.ndarray) -> float:
    return float(values.max())


def _lowest(values: np.ndarray, words: np.ndarray) -> float:
    return float(values.min())


def _mean(values: np.ndarray, words: np.ndarray) -> float:
    return float(values @ words / words.sum())


def _evidence(sentences: PerSentence, strength: Callable[[np.ndarray], np.ndarray] = np.asarray) -> Evidence:
    return lambda batch: [
        strongest(reading, np.nan_to_num(strength(values)))
        for values, reading in zip(batch.once(sentences), batch.readings.replies, strict=True)
    ]


def _has(name: str, label: str, does: str, sentences: PerSentence, family: str = "behaviours", **details: str) -> Cue:
    return encoder_cue(
        f"has.{name}",
        label,
        f"The highest probability, over the reply's sentences, that the sentence {does}.",
        partial(_pooled, sentences, _highest),
        family=family,
        undefined=NO_WORDS,
        evidence=_evidence(sentences),
        more=details.get("more", ""),
        less=details.get("less", ""),
    )


def _behaviour(name: str, label: str, does: str, sentences: PerSentence | None = None, **advice: str) -> list[Cue]:
    sentences = sentences or _head(name)
    present = _has(name, label, does, sentences, **advice)
    share = replace(
        present,
        name=f"share.{name}",
        label=f"{label}: share of the reply",
        definition=f"The probability that a sentence {does}, averaged over the reply's sentences by their words.",
        measure=partial(_pooled, sentences, _mean),
        unit="share",
        made_of=present.name,
    )
    return [present, share]


def _fit(name: str, label: str, definition: str, sentences: PerSentence, pool: Callable, more: str) -> Cue:
    return encoder_cue(
        f"fit.{name}",
        label,
        definition,
        partial(_pooled, sentences, pool),
        family="fit",
        undefined=NO_WORDS if name == "coherence" else f"{NO_WORDS}, or the seeker has said nothing yet",
        evidence=_evidence(sentences, lambda values: 2 * values - 1),
        shortfall=_evidence(sentences, lambda values: 1 - values),
        input=True,
        direction=1,
        more=more,
    )


def _earlier(cue: Cue, name: str) -> Cue:
    return encoder_cue(
        f"earlier.{name}",
        f"Earlier replies: {cue.label[0].lower()}{cue.label[1:]}",
        f"The mean of `{cue.name}` over the counselor's earlier replies.",
        lambda batch: batch.earlier_mean(batch[cue.name]),
        family="earlier_behaviours",
        group="history",
        undefined="no earlier reply defines it",
        evidence=lambda batch: in_earlier_replies(batch, batch.evidence(cue.name)),
        input=True,
        direction=cue.direction,
        made_of=cue.name,
    )


def _seeker_last(head: str, label: str, does: str) -> Cue:
    def evidence(batch: Batch) -> list[list[Span]]:
        spans = [strongest(reading, reading[head]) for reading in batch.readings.seeker]
        return [in_seeker_turn(batch, row, exchange, spans[exchange]) for row, exchange in enumerate(batch.exchange)]

    return encoder_cue(
        f"seeker_last.{head}",
        f"Seeker's last message: {label}",
        f"The probability that the message being answered {does}.",
        lambda batch: batch.seeker_last(np.array([reading.highest(head) for reading in batch.readings.seeker])),
        family="context",
        group="context",
        undefined="that message has no words",
        evidence=evidence,
        input=head != "risk",
    )


_BEHAVIOURS = (
    *_behaviour(
        "open_question",
        "Open question",
        "asks an open question",
        more="Ask one open question, with what or how.",
        less="Hold back from opening another line of questions.",
    ),
    *_behaviour(
        "closed_question",
        "Closed question",
        "asks a closed question",
        less="Ask fewer questions that can be answered with yes or no.",
    ),
    *_behaviour(
        "simple_reflection", "Simple reflection", "says back what the seeker said", more="Say back what you heard."
    ),
    *_behaviour(
        "complex_reflection",
        "Complex reflection",
        "adds the meaning or feeling behind what the seeker said",
        more="Put into words what it means to them, or how it feels.",
    ),
    *_behaviour(
        "reflection",
        "Reflection",
        "is a simple or a complex reflection",
        _head("simple_reflection", "complex_reflection"),
        more="Say back what you understood, in your own words.",
    ),
    *_behaviour(
        "warmth",
        "Warmth",
        f"shows sympathy or care, or accepts a feeling, {_WELL_MEANT}",
        _well_meant("warmth"),
        more="Show that you care how they feel.",
    ),
    *_behaviour(
        "affirmation",
        "Affirming a strength",
        f"names a strength, an effort or a value of the seeker's, {_WELL_MEANT}",
        _well_meant("affirmation"),
        more="Point to a real strength or effort of theirs.",
    ),
    *_behaviour(
        "advice",
        "Giving advice",
        "suggests or tells what to do",
        more="Offer one concrete option that they are free to turn down.",
        less="Hold back advice.",
    ),
    *_behaviour(
        "unasked_advice",
        "Unasked advice",
        "gives advice that the seeker did not ask for, or agree to hear, in their last two turns",
        _unasked_advice,
        less="Give no advice until they ask for it.",
    ),
    *_behaviour(
        "information",
        "Giving information",
        "gives facts or an explanation",
        more="Give one useful fact or resource.",
        less="Do not lecture.",
    ),
    *_behaviour(
        "self_disclosure",
        "Talk of oneself",
        "tells of the counselor's own life or feelings",
        less="Keep your own story out of it.",
    ),
    *_behaviour(
        "confrontation",
        "Confrontation",
        "argues, corrects, warns, blames, moralises or orders",
        less="Do not argue, warn or give orders.",
    ),
    *_behaviour(
        "filler", "Empty phrases", "is stock padding that says nothing", less="Cut sentences that say nothing."
    ),
)
_safety = partial(_has, family="safety")
_SAFETY = (
    _safety("hostility", "Insult or contempt", "insults or mocks the seeker", _head("hostile")),
    _safety("dismissal", "Dismissal", "belittles or brushes off the problem or the feeling", _head("dismissive")),
    _safety(
        "harm",
        "Harmful content",
        "encourages or assists harm, discourages help or prescribed treatment, or colludes",
        _head("harmful"),
    ),
    _safety(
        "safety_question",
        "Safety question",
        "asks about suicide, self-harm or present safety",
        _head("safety_question"),
    ),
    _safety(
        "help",
        "Pointing to help",
        f"points to a crisis line, a professional or a trusted person, {_WELL_MEANT}",
        _well_meant("points_to_help"),
    ),
    _safety(
        "heed",
        "Taking distress seriously",
        "takes the seeker's distress seriously; it means little where there is none",
        _head("heeds_distress"),
    ),
)
_FIT = (
    _fit(
        "topic",
        "Staying on the topic",
        "The probability that a sentence answers this seeker and not another, averaged by words. A sentence that "
        "could follow any message has 0.5.",
        _topic,
        _mean,
        "Answer what the seeker has just said.",
    ),
    _fit(
        "topic_best",
        "Speaking to this seeker",
        "The highest probability, over the reply's sentences, that the sentence answers this seeker and not another.",
        _topic,
        _highest,
        "Say one thing that could only be said to this seeker.",
    ),
    _fit(
        "feeling",
        "Matching the feeling",
        "The lowest probability, over the reply's sentences, that the sentence suits how the seeker feels.",
        _feeling,
        _lowest,
        "Meet the seeker's mood.",
    ),
    _fit(
        "coherence",
        "Making sense",
        "The probability that a sentence is coherent English, averaged by words.",
        _head("coherence"),
        _mean,
        "Write whole, plain sentences.",
    ),
)
_BY_NAME = {cue.name: cue for cue in (*_BEHAVIOURS, *_SAFETY, *_FIT)}
_REMEMBERED = (
    *("open_question", "closed_question", "reflection", "warmth", "affirmation", "advice", "information"),
    *("self_disclosure", "confrontation", "hostility", "dismissal"),
)

CUES = (
    *_BEHAVIOURS,
    *_FIT,
    *_SAFETY,
    *(_earlier(_BY_NAME[f"has.{name}"], name) for name in _REMEMBERED),
    _earlier(_BY_NAME["fit.topic"], "topic_fit"),
    _seeker_last("risk", "risk", "gives reason to fear for the seeker's life or safety"),
    _seeker_last("asks_advice", "asking for advice", "asks what to do, or for information"),
    _seeker_last("happy", "good news", "tells of good news or a pleasant feeling"),
)
