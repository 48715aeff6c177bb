"""Whether a cue goes with better ratings within a conversation, or only marks conversations that go well."""

import math

import numpy as np
import pandas as pd

from feedback_model.analysis.comparison.contrast import group_means
from feedback_model.analysis.dataset import Dataset
from feedback_model.analysis.ratings.correction import feedback_by_row
from feedback_model.stats.intervals import ALPHA, TINY, Estimate, cluster_slope, holm

_RATED_CONVERSATIONS = 10


def _slope(columns: np.ndarray, strata: np.ndarray, clusters: np.ndarray) -> Estimate:
    """The slope of the last column on the first, within strata and adjusted for the middle one."""
    size = strata.max() + 1
    cue, position, outcome = (column - group_means(column, strata, size)[strata] for column in columns.T)
    if position @ position > TINY:
        cue, outcome = (it - position * (position @ it) / (position @ position) for it in (cue, outcome))
    return cluster_slope(cue, outcome, np.ones(len(cue)), clusters) if cue @ cue > TINY else Estimate(math.nan)


def _outcome(data: Dataset) -> tuple[str, np.ndarray]:
    feedback = feedback_by_row(data)
    ratings = np.bincount(data.keys.conversation, np.isfinite(feedback))
    if (ratings >= 2).sum() >= _RATED_CONVERSATIONS:
        return "feedback", feedback
    return "score", np.where(data.alternative, np.nan, data.score)


def within_conversations(data: Dataset, cues: pd.DataFrame) -> pd.DataFrame:
    """For rows of an importance table, points of the outcome per standard deviation of the cue, at equal position.

    The outcome is the real rating where ten conversations have two or more, and otherwise the score. `holds` says that
    the slope within conversations has the model's direction after Holm's correction.
    """
    name, outcome = _outcome(data)
    position = np.log1p(data.scored.rows["position"].to_numpy(dtype=float))
    records = []
    for cue in cues.itertuples():
        columns = np.column_stack([data.scored.cues[cue.cue].to_numpy(dtype=float), position, outcome])
        kept = np.isfinite(columns).all(axis=1)
        pooled = within = Estimate(math.nan)
        if kept.any() and (sd := columns[kept, 0].std()) > 0:
            columns, clusters = columns[kept] / [sd, 1, 1], data.keys.cluster[kept]
            pooled = _slope(columns, np.zeros(len(columns), dtype=int), clusters)
            within = _slope(columns, data.keys.conversation[kept], clusters)
        overall = {"pooled": pooled.value, "pooled_low": pooled.low, "pooled_high": pooled.high}
        described = {key: getattr(cue, key) for key in ("cue", "label", "group", "family", "reading")}
        records.append({**described, "outcome": name, **overall, **within.as_dict("within")})
    if not records:
        return pd.DataFrame()
    frame = pd.DataFrame(records)
    frame["p_holm"] = holm(frame["p"])
    agrees = np.sign(frame["within"]) == frame["reading"].map({"higher": 1, "lower": -1})
    return frame.assign(holds=agrees & (frame["p_holm"] < ALPHA))
