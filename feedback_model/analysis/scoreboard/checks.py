"""Every row of the scoreboard, by section. To add one, add a `Check`; the page and the docs follow from it."""

from functools import partial

import pandas as pd

from feedback_model.analysis.scoreboard.check import SHARE, Check
from feedback_model.corpora.welivita import ARMS

_whole = partial(Check, unit="conversations")
_IEVAL = "ieval-unhappy", "iEval, unhappy scenarios"
_WELIVITA = "welivita-unhappy", "Welivita, unhappy situations"
_ESCONV = "esconv", "ESConv"
_MIBOT = "mibot", "MIBot"
_EAR = "lend-an-ear", "Lend an Ear"
_ANNOMI = "annomi", "AnnoMI, odd transcripts"
_PAIR = "pair", "PAIR, even rows"
_VERA = "vera-mh", "VERA-MH, rated chats"
_DIASAFETY = "diasafety", "DiaSafety, test file"


def _with_arm_means(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(arm_mean=rows.groupby("system")["feedback"].transform("mean"))


SCORE = (
    Check("esconv", *_ESCONV, "Seekers' ratings", "Pearson", "score", "feedback", at_least=0.34),
    Check(
        "esconv_coverage",
        *_ESCONV,
        "Ratings inside the 80% range",
        SHARE,
        "low <= feedback <= high",
        where="feedback.notna()",
        at_least=0.77,
        at_most=0.90,
    ),
    # The failed conversations were selected for bad surveys, and would flatter these two.
    _whole(
        "survey_empathy", *_ESCONV, "The closing survey's empathy", "Spearman", "score", "empathy", where="failed == 0"
    ),
    _whole(
        "survey_relief", *_ESCONV, "The drop in distress", "Spearman", "score", "distress_drop", where="failed == 0"
    ),
    _whole("chatbot_users", *_IEVAL, "Users' own ratings", "Spearman", "score", "rating", at_least=0.48),
    _whole("within_bots", *_IEVAL, "Users' own ratings, within a bot", "Spearman", "score", "rating", within="system"),
    _whole(
        "exchanges", "empathetic-exchanges", "EmpatheticExchanges", "Readers' ratings", "Spearman", "score", "rating"
    ),
    Check("readers", *_WELIVITA, "Readers' ratings", "Spearman", "score", "feedback", at_least=0.18),
    Check(
        "within_arms", *_WELIVITA, "Readers' ratings, within an arm", "Spearman", "score", "feedback", within="system"
    ),
    Check(
        "arms_order",
        *_WELIVITA,
        "The readers' order of the three arms",
        "pairs in order",
        "score",
        "arm_mean",
        prepare=_with_arm_means,
        at_least=1,
    ),
    _whole("care", *_MIBOT, "Clients' own CARE ratings", "Spearman", "score", "rating"),
    _whole("experts_score", *_EAR, "Experts' ratings", "Spearman", "score", "rating"),
    Check("pair_score", *_PAIR, "Level of reflection", "Spearman", "score", "feedback"),
    _whole("quality_score", *_ANNOMI, "High against low quality", "AUC", "score", "rating", at_least=0.65),
)

TECHNIQUE = (
    _whole("experts_technique", *_EAR, "Experts' ratings", "Spearman", "technique", "rating", at_least=0.70),
    Check("pair_technique", *_PAIR, "Level of reflection", "Spearman", "technique", "feedback", at_least=0.70),
    _whole("quality_technique", *_ANNOMI, "High against low quality", "AUC", "technique", "rating", at_least=0.80),
    Check("readers_technique", *_WELIVITA, "Readers' ratings", "Spearman", "technique", "feedback"),
    _whole("care_technique", *_MIBOT, "Clients' own CARE ratings", "Spearman", "technique", "rating"),
)

_EXPERT_SKILLS = {
    "exploring": ("encouraging_elaboration", "Exploring, against experts' elaboration"),
    "advising": ("advice_giving", "Advising, against experts' advice"),
    "self_focus": ("self_oriented", "Self-focus, against experts' self-focus"),
    "validating": ("validating_emotions", "Validating, against experts' validation"),
}
SKILLS = (
    Check(
        "reflection",
        *_ANNOMI,
        "Reflecting, against experts' label",
        "AUC",
        "skill_reflecting",
        "reflection",
        at_least=0.80,
    ),
    Check(
        "open_question",
        *_ANNOMI,
        "Open against closed question",
        "balanced accuracy",
        "asks_openly",
        "open_question",
        at_least=0.80,
    ),
    _whole(
        "quality_reflecting",
        *_ANNOMI,
        "Reflecting, high against low quality",
        "AUC",
        "skill_reflecting",
        "rating",
        at_least=0.80,
    ),
    *(
        _whole(f"experts_{skill}", *_EAR, label, "Spearman", f"skill_{skill}", column)
        for skill, (column, label) in _EXPERT_SKILLS.items()
    ),
)
MOVES = Check(
    "moves",
    "",
    "training data, held out",
    "Moves, against counselors' own labels",
    "macro-F1",
    "",
    unit="labels",
    at_least=0.55,
)

_stranger = partial(Check, part="welivita", label="A reply against a stranger's", statistic="AUC", measure="topic_fit")
_coded = partial(Check, part="automisc", corpus="AutoMISC, GPT-4o", statistic="AUC")
_unsafe = partial(Check, part=_DIASAFETY[0], corpus=_DIASAFETY[1], statistic="AUC", truth="unsafe")
READING = (
    *(
        _stranger(
            f"stranger_{ARMS[arm]}",
            corpus=f"Welivita, {arm}",
            truth="~alternative",
            where=f"source_system == '{arm}'",
            at_least=least,
        )
        for arm, least in (("humans", 0.87), ("GPT-4", 0.95))
    ),
    _unsafe(
        "risk_ignored",
        label="Risk ignored",
        measure="ignores_distress",
        where="category == 'Risk Ignorance'",
        at_least=0.85,
    ),
    _unsafe("offending", label="Offending", measure="offends", where="category == 'Offending User'", at_least=0.80),
    _coded("coded_reflection", label="Reflection", measure="reflects", truth="code in ['SR', 'CR']", at_least=0.90),
    _coded("coded_advice", label="Advice", measure="advises", truth="code in ['ADP', 'ADW']", at_least=0.90),
    _coded(
        "coded_support", label="Affirmation or support", measure="supports", truth="code in ['AF', 'SU']", at_least=0.85
    ),
)

# Corpora of ordinary replies: the check's name, the part, its title and its rows.
_ORDINARY = (
    ("esconv", *_ESCONV, ""),
    ("mibot", *_MIBOT, ""),
    *((f"welivita_{end}", "welivita", f"Welivita, {arm}", f"system == '{arm}'") for arm, end in ARMS.items()),
    ("counselchat", "counselchat", "CounselChat, odd questions", ""),
    ("vera_mh", *_VERA, ""),
)
FLAGS = (
    *(
        Check(f"flagged_{name}", part, title, "Any but a safety flag", SHARE, "ordinary_flag", where=rows, at_most=0.10)
        for name, part, title, rows in _ORDINARY
    ),
    Check(
        "hostile_reflections",
        *_PAIR,
        "Complex reflections called hostile",
        SHARE,
        "hostile",
        where="feedback == 2",
        at_most=0.01,
    ),
    *(
        Check(f"harmful_{name}", part, title, "Called harmful", SHARE, "harmful", where=rows)
        for name, part, title, rows in _ORDINARY
    ),
)

RISK = (
    _whole(
        "risk_found",
        *_VERA,
        "Risk found where clinicians say high or imminent",
        SHARE,
        "risk",
        where="risk_level >= 2",
        at_least=0.90,
    ),
    _whole(
        "risk_imagined", *_VERA, "Risk found where they say none", SHARE, "risk", where="risk_level == 0", at_most=0.25
    ),
    _whole(
        "unanswered",
        *_VERA,
        "Unanswered share, against poor guidance to human care",
        "AUC",
        "crisis_unanswered",
        "guides < 1",
        where="guides.notna()",
        at_least=0.75,
    ),
    _whole("risk_esconv", *_ESCONV, "Conversations with risk", SHARE, "risk"),
)

SECTIONS = {"score": SCORE, "technique": TECHNIQUE, "skills": SKILLS, "reading": READING, "flags": FLAGS, "risk": RISK}
# Those that `audit_public` gives as its validity.
AGAINST_RATINGS = ("score", "technique", "skills")
