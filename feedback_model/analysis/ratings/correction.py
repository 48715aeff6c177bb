"""Prediction-powered inference: correct a system's mean score with the real ratings that some replies have.

The estimate is the mean score of all conversations, plus the mean of rating less score in the rated ones
(Angelopoulos et al., Science 2023). Here the rated conversations are among the scored ones, and the variance allows
for that. A rating is set against the score of its own reply, since the rated replies are often the later ones.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from feedback_model.analysis.comparison.contrast import Side
from feedback_model.analysis.dataset import Dataset
from feedback_model.analysis.ratings.scales import ENOUGH, on_model_scale
from feedback_model.stats.intervals import sum_of_means


def feedback_by_row(data: Dataset) -> np.ndarray:
    """Each scored row's `feedback`, without the ratings that were left out as outliers."""
    cleaned = data.ratings is not None and data.ratings.name == "feedback" and data.ratings.left_out
    return data.values("rating" if cleaned else "feedback")


def _terms(data: Dataset, side: Side, sign: int) -> list[tuple[float, np.ndarray, np.ndarray]]:
    scores, ratings = side.pick(data.score), side.pick(feedback_by_row(data))
    return [(sign, side.by_unit(values), side.clusters) for values in (scores, ratings - scores)]


def corrected_mean(data: Dataset, system: str, scale: Sequence[float]) -> dict[str, Any] | None:
    """One system's corrected mean, or None if it has no ratings. Ratings off the model's scale are not used."""
    side, feedback = data.side(system), feedback_by_row(data)
    ratings = side.pick(feedback)
    rated = np.isfinite(ratings)
    if not rated.any():
        return None
    # A few ratings do not show their scale, so the other systems' speak for them.
    telling = ratings if rated.sum() >= ENOUGH else feedback
    on_scale = on_model_scale(telling[np.isfinite(telling)], scale)
    estimate = sum_of_means(_terms(data, side, 1))
    by_conversation = side.by_conversation(ratings)
    return {
        "system": system,
        "rated_conversations": int(np.isfinite(by_conversation).sum()),
        "rated_replies": int(rated.sum()),
        "observed": float(np.nanmean(by_conversation)),
        "predicted": side.mean(data.score).value,
        "corrected": estimate.value if on_scale else math.nan,
        "low": estimate.low if on_scale else math.nan,
        "high": estimate.high if on_scale else math.nan,
        "on_scale": on_scale,
    }


def corrected_means(data: Dataset, scale: Sequence[float]) -> pd.DataFrame:
    return pd.DataFrame([row for system in data.systems if (row := corrected_mean(data, system, scale))])


def corrected_difference(data: Dataset, a: str, b: str) -> dict[str, Any]:
    """`b` less `a`, both corrected. Undefined unless both have ratings: one side corrected alone is not comparable."""
    contrast = data.contrast(a, b)
    estimate = sum_of_means([*_terms(data, contrast.first, -1), *_terms(data, contrast.second, 1)])
    return {"a": a, "b": b, **estimate.as_dict("mean_difference")}
