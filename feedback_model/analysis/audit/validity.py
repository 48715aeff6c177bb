"""How the score, the skills and the moves hold up against labels that they were not fitted to."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from feedback_model.analysis.audit.ratings import conversation_means
from feedback_model.stats.estimates import Statistic, auc, resampled, spearman, verdict
from feedback_model.stats.resampling import Bounded

_EXPERT_SKILLS = {
    "exploring": ("encouraging_elaboration", "elaboration"),
    "advising": ("advice_giving", "advice"),
    "self_focus": ("self_oriented", "self-focus"),
    "validating": ("validating_emotions", "validation"),
}
_STATISTICS: dict[str, Statistic] = {"AUC": auc, "balanced accuracy": auc, "Spearman": spearman}
_UNSEEN = "none available"
# By name: corpus, what is compared, statistic, the unit counted, and the target.
CHECKS: dict[str, tuple[str, str, str, str, float | None]] = {
    "moves": ("training data, held out", "Moves against counselors' own labels", "macro-F1", "labels", 0.55),
    "reflection": ("AnnoMI, odd ids", "Reflecting skill against experts' reflection label", "AUC", "replies", 0.80),
    "open_question": ("AnnoMI, odd ids", "Open against closed question", "balanced accuracy", "replies", 0.80),
    "quality_reflecting": (
        "AnnoMI, odd ids",
        "Reflecting skill, high against low quality",
        "AUC",
        "conversations",
        0.80,
    ),
    "quality_score": ("AnnoMI, odd ids", "Score, high against low quality", "AUC", "conversations", 0.65),
    **{
        f"experts_{skill}": (
            "Lend an Ear",
            f"{skill.replace('_', '-').capitalize()} skill against experts' {label}",
            "Spearman",
            "conversations",
            None,
        )
        for skill, (_, label) in _EXPERT_SKILLS.items()
    },
    "care": ("MIBot", "Score against clients' CARE ratings", "Spearman", "conversations", None),
    "survey_empathy": ("ESConv", "Score against the closing survey's empathy", "Spearman", "conversations", None),
    "survey_relief": ("ESConv", "Score against the drop in distress", "Spearman", "conversations", None),
    "readers": (_UNSEEN, "Score against readers' ratings of single replies", "Spearman", "", 0.15),
    "chatbot_users": (_UNSEEN, "Score against other chatbots' users' empathy ratings", "Spearman", "", 0.20),
}

Tables = Mapping[str, pd.DataFrame]
# A check's name, its rows, the column of the truth, and the column of the guess.
_Comparison = tuple[str, pd.DataFrame, str, str]


def validity_table(
    rows: Tables,
    labels: Tables,
    *,
    moves: Mapping[str, Any] | None,
    whole: bool = False,
    seed: int = 0,
) -> pd.DataFrame:
    """A row per entry of `CHECKS`, also those that could not be measured.

    `rows` and `labels` are by corpus; labels have a `conversation_id`. `labels["annomi-replies"]` also has a `turn`.
    `moves` is the entry of that name in the model's metrics.
    """
    measured: dict[str, tuple[int | None, Bounded]] = {}
    if moves:
        measured["moves"] = moves.get("n"), Bounded(*(moves.get(key, np.nan) for key in ("macro_f1", "low", "high")))
    comparisons = [*_conversation_checks(rows, labels), *([] if whole else _reply_checks(rows, labels))]
    for name, frame, truth, guess in comparisons:
        both = frame.dropna(subset=[truth, guess])
        statistic = _STATISTICS[CHECKS[name][2]]
        measured[name] = len(both), resampled(statistic, both[truth], both[guess], both["conversation_id"], seed=seed)
    table = []
    for name, (corpus, label, statistic_name, unit, target) in CHECKS.items():
        n, estimate = measured.get(name, (None, Bounded()))
        table.append(
            {"check": name, "corpus": corpus, "label": label, "statistic": statistic_name, "n": n, "unit": unit}
            | estimate._asdict()
            | {"target": target, "verdict": verdict(estimate.value, at_least=target)}
        )
    return pd.DataFrame(table).astype({"n": "Int64", "target": float})


def _conversation_checks(rows: Tables, labels: Tables) -> Iterator[_Comparison]:
    means = {name: conversation_means(part).merge(labels[name], on="conversation_id") for name, part in rows.items()}
    annomi = means["annomi"].assign(high_quality=means["annomi"]["mi_quality"] == "high")
    yield "quality_reflecting", annomi, "high_quality", "skill_reflecting"
    yield "quality_score", annomi, "high_quality", "score"
    for skill, (column, _) in _EXPERT_SKILLS.items():
        yield f"experts_{skill}", means["lend-an-ear"], column, f"skill_{skill}"
    yield "care", means["mibot"], "care", "score"
    yield "survey_empathy", means["esconv"], "empathy", "score"
    yield "survey_relief", means["esconv"], "distress_drop", "score"


def _reply_checks(rows: Tables, labels: Tables) -> Iterator[_Comparison]:
    replies = rows["annomi"].merge(labels["annomi-replies"], on=["conversation_id", "turn"])
    opened, closed = replies["open_questions"], replies["closed_questions"]
    replies["asks_openly"] = (opened > 0) & (opened >= closed)
    yield "reflection", replies, "reflection", "skill_reflecting"
    yield "open_question", replies, "open_question", "asks_openly"


def transfer_sentence(validity: pd.DataFrame) -> str:
    """How well the score is known to transfer, worded from the figures."""
    quality, care = (validity.set_index("check").loc[name] for name in ("quality_score", "care"))
    above_chance = int(quality["low"] > 0.5) + int(care["low"] > 0)
    extent = ("is not known to transfer", "is known to transfer only in part", "is known to transfer on two checks")
    return (
        f"Beyond its training data the score {extent[above_chance]}: its AUC for high- against low-quality counseling "
        f"in AnnoMI is {_with_interval(quality)}, where 0.5 is chance, and its Spearman correlation with MIBot "
        f"clients' own empathy ratings is {_with_interval(care)}; on other data it is unmeasured."
    )


def _with_interval(row: pd.Series) -> str:
    return f"{row['value']:.2f} (95% interval {row['low']:.2f} to {row['high']:.2f})"
