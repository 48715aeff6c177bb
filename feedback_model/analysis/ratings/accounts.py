"""How much of a real gap between two systems each cue accounts for: its difference times its slope."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from feedback_model.analysis.dataset import Dataset
from feedback_model.analysis.ratings.observations import LENGTH, Observations, measures_of
from feedback_model.stats.association import residuals
from feedback_model.stats.intervals import Estimate


def _joint_slopes(seen: Observations, cues: Sequence[str]) -> dict[str, float]:
    measures = seen.measures[list(cues)]
    left, _ = residuals(np.column_stack([seen.rating, measures.fillna(measures.mean())]), seen.controls(length=False))
    return dict(zip(cues, np.linalg.lstsq(left[:, 1:], left[:, 0])[0], strict=True))


def gap_accounts(
    data: Dataset, seen: Observations, drivers: pd.DataFrame, leading: Sequence[str], a: str, b: str
) -> pd.DataFrame:
    """For each of the counselor's cues, the points of `b` less `a` that it accounts for, the largest first.

    `alone` takes one cue at a time, at equal length, so cues that go together claim the same points. `jointly` is
    from one regression on length and the `leading` cues (Gelbach's decomposition), and adds up; other cues have NaN.
    """
    assert data.ratings is not None
    rated = np.isfinite(data.values("rating"))
    if data.ratings.level == "conversation":
        rated = np.isin(data.keys.conversation, data.keys.conversation[rated])
    contrast, measures = data.contrast(a, b).where(rated), measures_of(data)
    gap = contrast.difference(data.values("rating")).value
    joint = _joint_slopes(seen, list(dict.fromkeys([LENGTH, *leading])))
    records = []
    for row in drivers[drivers["group"] != "context"].to_dict("records"):
        cue = row["cue"]
        difference, defined = contrast.difference(measures[cue]), seen.measures[cue].notna()
        spread = seen.measures[cue].std(ddof=0)
        unit = seen.rating[defined].std() / spread
        se = unit * math.hypot(difference.value * row["se"], row["effect"] * difference.se)
        alone = Estimate(unit * row["effect"] * difference.value, se, min(row["df"], difference.df))
        records.append(
            {"cue": cue, "label": row["label"], "difference": difference.value / spread, "effect": row["effect"]}
            | {"discovery": row["discovery"], "alone": alone.value, "low": alone.low, "high": alone.high}
            | {"share": alone.value / gap if gap else math.nan, "jointly": joint.get(cue, math.nan) * difference.value}
        )
    return pd.DataFrame(records).sort_values("alone", key=abs, ascending=False, kind="stable", ignore_index=True)
