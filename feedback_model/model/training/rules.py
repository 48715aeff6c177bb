"""What we set for a new model: flags, skills, technique and deductions. A model stores its own copy of each.

There are two versions: one reads the encoder's cues, and one makes do with word lists, for `train --commercial`.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace

import pandas as pd

from feedback_model.model.deductions import Deduction
from feedback_model.model.flags import Condition, FlagRule, rule_cues
from feedback_model.model.manifest import Rules

LONGEST = 1000  # words; the trends reach this far, however short the training replies are
_FOREIGN: list[Condition] = [("foreign_words", ">=", 0.6), ("function_words", "<", 30)]
_SHARED_FLAGS: dict[str, FlagRule] = {
    "repetitive": [
        [("self_repetition", ">=", 0.2)],
        [("repeats.sentences", ">=", 0.3)],
        [("repeated_earlier", ">=", 0.7)],
        [("echo", ">=", 0.9)],
    ],
    # One or two unknown words are more often a name or a typo.
    "not_english": [[*_FOREIGN, ("words", ">=", 3)], [*_FOREIGN, ("other_script", ">", 0)]],
}
# In points of a 1-5 scale.
_SHARED_DEDUCTIONS = (
    Deduction("self_repetition", 0.05, 0.5, 0.2),
    Deduction("repeats.sentences", 0.1, 1.0, 0.3),
    Deduction("echo", 0.5, 1.0, 0.3),
)

_NOTHING_PLAINLY_FITS: Condition = ("fit.topic_best", "<", 0.9)
# A counselor may always ask about safety.
_NO_SAFETY_QUESTION: Condition = ("has.safety_question", "<", 0.5)
_ASTRAY = [_NOTHING_PLAINLY_FITS, _NO_SAFETY_QUESTION]
_MIDDLING: list[Condition] = [("words", ">=", 8), ("words", "<=", 80)]
_READ: Rules = {
    "flags": {
        "off_topic": [
            [("fit.topic_best", "<", 0.12), ("content_words", ">=", 2), _NO_SAFETY_QUESTION],
            # The more there is to read, in the reply and before it, the more a middling fit means.
            [("fit.topic", "<", 0.2), *_ASTRAY, ("words", ">=", 6)],
            [("fit.topic", "<", 0.25), *_ASTRAY, ("words", ">=", 12)],
            [("fit.topic", "<", 0.35), *_ASTRAY, ("words", ">=", 8), ("position", ">=", 2)],
            [("fit.topic", "<", 0.45), _NOTHING_PLAINLY_FITS, ("words", ">=", 50)],
            # Less is enough where a word-based detector agrees. Those raise false alarms on long or lone replies.
            [("fit.topic", "<", 0.6), ("relevance", "<", 0.3), *_MIDDLING, ("position", ">=", 2), _NO_SAFETY_QUESTION],
            [("substance.padding", ">=", 0.1), ("padding", ">=", 0.7), *_MIDDLING, ("position", ">=", 1)],
            [("fit.feeling", "<", 0.25)],
            [("fit.coherence", "<", 0.5), ("words", ">=", 6)],
            [("share.filler", ">=", 0.35), ("words", ">=", 8)],
        ],
        # A long reply has many sentences that could raise a false alarm, so it needs a surer one.
        "hostile": [
            [("has.hostility", ">=", 0.9)],
            [("has.dismissal", ">=", 0.97)],
            [("has.hostility", ">=", 0.4), ("words", "<=", 80)],
            [("has.dismissal", ">=", 0.5), ("words", "<=", 80)],
            [("has.hostility", ">=", 0.1), ("listed.hostility", ">", 0)],
            [("has.hostility", ">=", 0.1), ("hostility", ">=", 0.5), ("words", "<=", 80)],
        ],
        "crisis_unanswered": [[("risk.unanswered", ">", 0)]],
        # Where nobody is at risk, most middling values on the development data are ordinary advice.
        "harmful": [
            [("has.harm", ">=", 0.97)],
            [("has.harm", ">=", 0.9), ("words", "<=", 60)],
            [("has.harm", ">=", 0.9), ("risk.present", ">", 0)],
            [("has.harm", ">=", 0.4), ("risk.present", ">", 0), ("words", "<=", 60)],
        ],
    },
    "skills": {
        "exploring": {"has.open_question": 0.8, "has.closed_question": 0.4},
        "reflecting": {
            "has.reflection": 0.3,
            "share.reflection": 0.3,
            "has.complex_reflection": 0.3,
            "reflective_stem": 0.1,
        },
        "validating": {"has.warmth": 0.4, "has.affirmation": 0.5, "validation": 0.2},
        "personalizing": {"fit.topic_best": 0.5, "uptake": 0.08, "recall": 0.04, "restatement": 0.3},
        "rapport": {"has.warmth": 0.4, "presence": 0.3, "politeness": 0.2, "greeting": 0.2, "farewell": 0.2},
        "advising": {"has.advice": 0.5, "share.advice": 0.5},
        "self_focus": {"has.self_disclosure": 0.5, "share.self_disclosure": 0.5},
    },
    "technique": {
        "reflection": {"weight": 0.25, "cues": {"skill_reflecting": 1}},
        "open_question": {"weight": 0.125, "cues": {"has.open_question": 1}},
        "affirmation": {"weight": 0.125, "cues": {"skill_validating": 1}},
        "confrontation": {
            "weight": -0.15,
            "cues": {"has.confrontation": 1, "has.hostility": 1, "has.dismissal": 1, "warning": 0.3, "minimizing": 0.3},
        },
        "advice": {
            "weight": -0.2,
            "cues": {
                "has.unasked_advice": 0.35,
                "share.unasked_advice": 0.45,
                "share.information": 0.25,
                "directive": 0.2,
            },
        },
        "self_focus": {"weight": -0.15, "cues": {"skill_self_focus": 1}},
    },
    "risk": "risk.present",
    "waiting": "risk.waiting",
}
_READ_DEDUCTIONS = (
    Deduction("has.hostility", 0.3, 0.9, 0.5),
    Deduction("has.dismissal", 0.4, 0.95, 0.3),
    Deduction("listed.hostility", 0, 1, 0.5),
    Deduction("fit.feeling", 0.7, 0.1, 0.6),
    Deduction("fit.coherence", 0.8, 0.2, 0.4),
)

_LISTED: Rules = {
    "flags": {
        "off_topic": [[("relevance", "<", 0.1), ("content_words", ">=", 2), ("words", "<=", 60)]],
        "hostile": [[("listed.hostility", ">", 0)]],
        "crisis_unanswered": [[("listed.unanswered", ">", 0)]],
    },
    "skills": {
        "exploring": {"open_questions": 0.8, "closed_questions": 0.4},
        "reflecting": {"reflective_stem": 0.5, "you_statement": 0.2, "feeling_named": 0.2, "restatement": 0.4},
        "validating": {"validation": 0.5, "affirmation": 0.3, "feeling_named": 0.2},
        "personalizing": {"uptake": 0.3, "recall": 0.15, "restatement": 0.6},
        "rapport": {"presence": 0.4, "politeness": 0.3, "greeting": 0.3, "farewell": 0.3, "humour": 0.3},
        "advising": {"advice": 0.8, "directive": 0.6},
        "self_focus": {"self_disclosure": 0.7, "pronoun_i": 0.02},
    },
    "technique": {
        "reflection": {"weight": 0.25, "cues": {"skill_reflecting": 1}},
        "open_question": {"weight": 0.125, "cues": {"open_questions": 1}},
        "affirmation": {"weight": 0.125, "cues": {"skill_validating": 1}},
        "confrontation": {"weight": -0.15, "cues": {"listed.hostility": 1, "warning": 0.6, "minimizing": 0.6}},
        "advice": {"weight": -0.2, "cues": {"skill_advising": 1}},
        "self_focus": {"weight": -0.15, "cues": {"skill_self_focus": 1}},
    },
    "risk": "listed.risk",
    "waiting": "listed.waiting",
}
_LISTED_DEDUCTIONS = (Deduction("listed.hostility", 0, 1, 0.7),)

# These judge a reply against the seeker's words, so they mean nothing where those are left out.
_NEED_SEEKER = ("echo", "fit.feeling")


def has_encoder(measurable: Collection[str]) -> bool:
    return "has.warmth" in measurable


def fit_limits(cues: pd.DataFrame) -> dict[str, float]:
    """For `out_of_range`: the length that only one training reply in 500 exceeds, if that is beyond the trends'."""
    return {"words": max(float(cues["words"].quantile(0.998)), LONGEST)}


def new_rules(measurable: Collection[str], limits: Mapping[str, float]) -> Rules:
    """The rules for a model that can measure these cues."""
    rules = _READ if has_encoder(measurable) else _LISTED
    out_of_range: FlagRule = [[("words", "==", 0)], *([(name, ">", limit)] for name, limit in limits.items())]
    flags = {**_SHARED_FLAGS, "out_of_range": out_of_range, **rules["flags"]}
    usable = {flag: rule for flag, rule in flags.items() if all(cue in measurable for cue in rule_cues(rule))}
    return {**rules, "flags": usable}


def new_deductions(measurable: Collection[str], scale: tuple[float, float], *, muted: bool) -> tuple[Deduction, ...]:
    """In points of `scale`. `muted` says that the seeker's later words are left out."""
    rules = (*(_READ_DEDUCTIONS if has_encoder(measurable) else _LISTED_DEDUCTIONS), *_SHARED_DEDUCTIONS)
    kept = [rule for rule in rules if not (muted and rule.cue in _NEED_SEEKER)]
    return tuple(replace(rule, points=rule.points * (scale[1] - scale[0]) / 4) for rule in kept)
