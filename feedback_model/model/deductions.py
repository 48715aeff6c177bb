"""Fixed deductions for replies that rated data hardly holds, so that trees cannot learn what they deserve.

They are our judgement, not estimates. Each depends on one cue alone, so its exact Shapley value is the deduction less
its mean over the training replies. A model stores its own copy.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Deduction:
    """Nothing up to `start`, then rising in a straight line to `points` at `full`."""

    cue: str
    start: float
    full: float
    points: float


def deduct(cues: pd.DataFrame, deductions: Sequence[Deduction]) -> pd.DataFrame:
    """The points that each row loses, with a column per deduction. An undefined cue loses none."""
    lost = {
        rule.cue: rule.points * np.clip((cues[rule.cue].to_numpy(float) - rule.start) / (rule.full - rule.start), 0, 1)
        for rule in deductions
    }
    return pd.DataFrame(lost, index=cues.index, dtype=float).fillna(0.0)
