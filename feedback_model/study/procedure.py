"""The paper's comparison, of observed with predicted ratings, beside a placebo that shows what it measures."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu

from feedback_model.analysis.dataset import Dataset
from feedback_model.stats.effects import cliffs_delta, delta_interval

PAPER, PLACEBO, SAME_MODEL = "paper", "placebo", "same_model"
_COLUMNS = [
    *("system", "procedure", "replies_human", "replies_other", "delta", "low", "high", "p"),
    *("mean_human", "mean_other", "sd_human", "sd_other"),
]


def procedure_table(data: Dataset, humans: str, systems: Sequence[str]) -> pd.DataFrame:
    """For each system, Cliff's delta over replies by three procedures. It is positive when the system is higher.

    paper: the humans' observed ratings against the system's predicted ones.
    placebo: the same ratings against the predictions for the humans' own replies, so that the text is identical.
    same_model: predictions on both sides.

    `p` is the paper's Mann-Whitney test, which takes replies to be independent. The interval does not.
    """
    feedback = data.scored.rows["feedback"].to_numpy(dtype=float)
    rows = []
    for system in systems:
        contrast = data.contrast(humans, system)
        rated = contrast.where(np.isfinite(feedback) | data.is_system(system))
        own, other = rated.first.rows, rated.second.rows
        if not len(own):
            continue
        for procedure, human_values, against in (
            (PAPER, feedback, other),
            (PLACEBO, feedback, own),
            (SAME_MODEL, data.score, other),
        ):
            clusters = data.keys.cluster[own], data.keys.cluster[against]
            found = _delta(human_values[own], data.score[against], *clusters)
            rows.append({"system": system, "procedure": procedure} | found)
    return pd.DataFrame(rows, columns=_COLUMNS)


def _delta(human: np.ndarray, other: np.ndarray, of_human: np.ndarray, of_other: np.ndarray) -> dict[str, Any]:
    low, high = delta_interval(human, other, of_human, of_other)
    return {
        "replies_human": len(human),
        "replies_other": len(other),
        "delta": cliffs_delta(human, other),
        "low": low,
        "high": high,
        "p": float(mannwhitneyu(human, other).pvalue),
        "mean_human": float(human.mean()),
        "mean_other": float(other.mean()),
        "sd_human": float(human.std()),
        "sd_other": float(other.std()),
    }
