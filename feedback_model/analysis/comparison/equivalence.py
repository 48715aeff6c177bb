"""When two systems may be called equivalent, and where the score and technique tell different stories."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

# The default margin in standard deviations of what is compared: the smallest effect that Cohen calls small.
MARGIN_SDS = 0.2
_CLEAR = ("higher", "lower")


def default_margin(first: np.ndarray, second: np.ndarray) -> float:
    """From the two sides' values for each conversation. Predictions spread far less than the scale is wide."""
    defined = [side[np.isfinite(side)] for side in (first, second)]
    variances = [side.var(ddof=1) for side in defined if len(side) > 1]
    return MARGIN_SDS * math.sqrt(np.mean(variances)) if variances else math.nan


def _pairs(table: pd.DataFrame, picked: Any) -> list[tuple[str, str]]:
    return list(zip(table["a"][picked], table["b"][picked], strict=True))


def objections(technique: pd.DataFrame, flags: pd.DataFrame, observed: pd.DataFrame) -> dict[tuple[str, str], str]:
    """For each pair that has one, the weightiest reason not to call it equivalent.

    Safety flags are rare, so one that only one system ever raises counts as a difference without a test.
    """
    reasons: dict[tuple[str, str], str] = {}
    for table, reason in ((technique, "technique differs"), (observed, "the real ratings differ")):
        if len(table):
            reasons |= dict.fromkeys(_pairs(table, table["verdict"].isin(_CLEAR)), reason)
    if len(flags):
        differs = flags["verdict"].isin(_CLEAR) | ((flags["replies_a"] > 0) != (flags["replies_b"] > 0))
        reasons |= dict.fromkeys(_pairs(flags, flags["safety"] & differs), "a safety flag differs")
    return reasons


def earned(comparisons: pd.DataFrame, reasons: Mapping[tuple[str, str], str]) -> pd.DataFrame:
    """Take `equivalent` from the pairs that have an objection, and give it as `equivalence_withheld`."""
    if comparisons.empty:
        return comparisons
    withheld = [
        reasons.get((row["a"], row["b"]), "") if row["equivalent"] else "" for row in comparisons.to_dict("records")
    ]
    equivalent = [False if reason else shown for reason, shown in zip(withheld, comparisons["equivalent"], strict=True)]
    return comparisons.assign(equivalent=equivalent, equivalence_withheld=withheld)


def disagreements(scores: pd.DataFrame, technique: pd.DataFrame) -> pd.DataFrame:
    """The pairs with different verdicts on score and technique. `opposite` says that both verdicts are clear."""
    if scores.empty:
        return pd.DataFrame()
    both = scores[["a", "b"]].assign(score=scores["verdict"], technique=technique["verdict"])
    verdicts = both[["score", "technique"]]
    both["opposite"] = verdicts.isin(_CLEAR).all(axis=1)
    return both[(both["score"] != both["technique"]) & (verdicts != "untested").all(axis=1)].reset_index(drop=True)
