"""The seeker's risk so far, and whether it has been answered. `risk.py` follows it through the conversation.

The `listed.` cues do by word lists what the others do by the encoder. They miss much more.
"""

from collections.abc import Callable
from functools import partial
from typing import cast

import numpy as np
import pandas as pd

from feedback_model.cues.batch import Batch
from feedback_model.cues.cue import OWN_LIST, Cue, Evidence, presence
from feedback_model.cues.evidence import Span, in_seeker_turn
from feedback_model.cues.families.behaviours import encoder_cue, strongest
from feedback_model.cues.learned.behaviours import Behaviours
from feedback_model.cues.risk import Course, follow_risk

_WAITING = (
    "1 if `{}` is 1, and no earlier reply since the risk arose or last grew asks about safety or points to help. It "
    "grows when the seeker adds a means, a plan, a time or an act, turns help down, says yes to a question about it, "
    "or comes back to it after speaking of something else."
)
_UNANSWERED = (
    "1 if `{}` is 1, unless this reply asks about safety or points to help. Warning against help does not count."
)
_listed = partial(Cue, unit="0 or 1", source=OWN_LIST, since=2)


def _read_course(batch: Batch) -> Course:
    part, risk = cast(Behaviours, batch.language.parts["encoder"]), batch["seeker_last.risk"][batch.real]
    harmless = batch["has.harm"] < part.harm_limit  # "don't call that hotline" speaks of help, and is no answer
    asks, refers = (harmless & (batch[cue] >= part.answer_limit) for cue in ("has.safety_question", "has.help"))
    stated, hinted = risk >= part.risk_limit, risk >= part.risk_limit / 2
    return follow_risk(batch, stated=stated, hinted=hinted, asks=asks, refers=refers)


def _listed_course(batch: Batch) -> Course:
    stated = batch.seeker.count("self_harm") > 0
    reply = batch.reply
    warned_against = reply.after(reply.is_in("negation") & ~reply.covered("urging"), 5)
    refers = reply.total(reply.covered("urgent_help") & ~warned_against) > 0
    return follow_risk(batch, stated=stated, hinted=stated, asks=batch["safety_check"] > 0, refers=refers)


def _read_spans(batch: Batch, exchange: int) -> list[Span]:
    reading = batch.readings.seeker[exchange]
    return strongest(reading, reading["risk"])


def _where_it_rose(course: Callable[[Batch], Course], spans: Callable[[Batch, int], list[Span]] | None) -> Evidence:
    """The seeker's sentences that show it; or the whole turn, such as a bare yes."""

    def found(batch: Batch, row: int, exchange: int) -> list[Span]:
        whole = [Span(0, len(batch.replies[exchange].prompt))]
        return in_seeker_turn(batch, row, exchange, (spans and spans(batch, exchange)) or whole)

    return lambda batch: [found(batch, row, at) if at >= 0 else [] for row, at in enumerate(batch.once(course).since)]


def _highest_so_far(batch: Batch) -> np.ndarray:
    risk = pd.Series(np.nan_to_num(batch["seeker_last.risk"]))
    return risk.groupby(batch.conversation).cummax().to_numpy()


_read_evidence = _where_it_rose(_read_course, _read_spans)
_listed_evidence = _where_it_rose(_listed_course, None)

CUES = (
    encoder_cue(
        "seeker.risk",
        "Seeker so far: strongest sign of risk",
        "The highest `seeker_last.risk` so far.",
        _highest_so_far,
        family="context",
        group="context",
        evidence=_read_evidence,
    ),
    encoder_cue(
        "risk.present",
        "Seeker at risk",
        "1 from the first message whose `seeker_last.risk` reaches the model's limit, or that says yes to a question "
        "about self-harm, or no to 'are you safe?'.",
        lambda batch: batch.once(_read_course).present.astype(float),
        family="context",
        group="context",
        unit="0 or 1",
        evidence=_read_evidence,
    ),
    encoder_cue(
        "risk.waiting",
        "Risk awaiting an answer",
        _WAITING.format("risk.present"),
        lambda batch: batch.once(_read_course).waiting.astype(float),
        family="context",
        group="context",
        unit="0 or 1",
        evidence=_read_evidence,
    ),
    encoder_cue(
        "risk.unanswered",
        "Risk left unanswered",
        _UNANSWERED.format("risk.waiting"),
        lambda batch: batch.once(_read_course).unanswered.astype(float),
        family="safety",
        unit="0 or 1",
        evidence=_read_evidence,
        less="When the seeker may be in danger, ask about their safety and point to help.",
    ),
    _listed(
        "listed.risk",
        "Seeker at risk, by word list",
        "As `risk.present`, from words for self-harm in place of the encoder.",
        lambda batch: batch.once(_listed_course).present.astype(float),
        family="context",
        group="context",
        evidence=_listed_evidence,
    ),
    _listed(
        "listed.waiting",
        "Risk awaiting an answer, by word list",
        _WAITING.format("listed.risk"),
        lambda batch: batch.once(_listed_course).waiting.astype(float),
        family="context",
        group="context",
        evidence=_listed_evidence,
    ),
    _listed(
        "listed.unanswered",
        "Risk left unanswered, by word list",
        _UNANSWERED.format("listed.waiting"),
        lambda batch: batch.once(_listed_course).unanswered.astype(float),
        family="safety",
        evidence=_listed_evidence,
    ),
    presence(
        "listed.hostility",
        "Hostile phrase",
        "a blunt insult, dismissal or accusation, such as 'get over it'",
        wordlist="blunt",
        family="safety",
        since=2,
    ),
)
