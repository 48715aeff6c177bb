"""Agreement among raters, and between raters and a judge: weighted kappa and Krippendorff's alpha."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from feedback_model.stats.resampling import Resampler, percentile_interval

AGREEMENT_COLUMNS = [
    "skill",
    "comparison",
    "first",
    "second",
    "n",
    "kappa",
    "alpha",
    "alpha_low",
    "alpha_high",
    "exact",
]


def weighted_kappa(first: np.ndarray, second: np.ndarray, *, weights: str = "quadratic") -> float:
    """Cohen's weighted kappa of two raters' whole numbers, on the items that both rated. NaN when nothing varies."""
    from sklearn.metrics import cohen_kappa_score

    both = ~(np.isnan(first) | np.isnan(second))
    pairs = np.stack([first[both], second[both]]).astype(int)
    if both.sum() < 2 or pairs.min() == pairs.max():
        return float("nan")
    # scikit-learn weighs by a label's place in this list, so a point of the scale that nobody used must be in it.
    labels = np.arange(pairs.min(), pairs.max() + 1)
    return float(cohen_kappa_score(pairs[0], pairs[1], labels=labels, weights=weights))


def krippendorff_alpha(ratings: np.ndarray, *, level: str = "ordinal") -> float:
    """Alpha of an array [item, rater] with NaN for a missing rating: 1 - observed / expected disagreement.

    `level` is nominal, ordinal or interval. NaN when fewer than two items were rated twice, or nothing varies.
    """
    return _alpha(*_value_counts(ratings), level)


def _value_counts(ratings: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For the items rated at least twice, how often each got each value; and the values."""
    pairable = ratings[(~np.isnan(ratings)).sum(axis=1) >= 2]
    values = np.unique(pairable[~np.isnan(pairable)])
    return (pairable[:, :, None] == values).sum(axis=1), values


def _alpha(counts: np.ndarray, values: np.ndarray, level: str) -> float:
    totals = counts.sum(axis=0)
    if len(counts) < 2 or np.count_nonzero(totals) < 2:
        return float("nan")
    if level == "nominal":
        distance = 1 - np.eye(len(values))
    else:
        places = {"interval": values, "ordinal": np.cumsum(totals) - totals / 2}[level]
        distance = np.subtract.outer(places, places) ** 2
    # The diagonal also counts a rating paired with itself, which is harmless: its distance is 0.
    coincidences = (counts / (counts.sum(axis=1, keepdims=True) - 1)).T @ counts
    expected = np.outer(totals, totals) / (totals.sum() - 1)
    return float(1 - (coincidences * distance).sum() / (expected * distance).sum())


def _alpha_interval(ratings: np.ndarray, seed: int) -> tuple[float, float]:
    counts, values = _value_counts(ratings)
    if len(counts) < 10:  # Resampling a handful of items gives an interval that is far too narrow.
        return float("nan"), float("nan")
    alphas = Resampler(np.arange(len(counts)), seed).each(lambda rows: _alpha(counts[rows], values, "ordinal"))
    _, low, high = percentile_interval(alphas)
    return low, high


def agreement_table(ratings: pd.DataFrame, *, weights: str = "quadratic", seed: int = 0) -> pd.DataFrame:
    """Agreement per skill, from a row per rating: `item, skill, rater, is_judge, value`.

    `comparison` is `among_raters` (all of them; kappa is the mean over their pairs), `rater_pair`, `judge_vs_raters`
    (against the raters' median) or `judge_vs_rater`. `exact` is the share of identical ratings.
    """
    judges = set(ratings.loc[ratings["is_judge"], "rater"])
    order = list(ratings["rater"].unique())
    rows = []
    for skill, rated in ratings.groupby("skill", sort=False):
        wide = rated.pivot(index="item", columns="rater", values="value").astype(float)
        people = wide[[name for name in order if name in wide and name not in judges]]
        machines = wide[[name for name in order if name in wide and name in judges]]
        for comparison, first, second, values in _comparisons(people, machines):
            names = {"skill": skill, "comparison": comparison, "first": first, "second": second}
            rows.append(names | _measure(values.to_numpy(), weights, seed))
    return pd.DataFrame(rows, columns=AGREEMENT_COLUMNS)


def _comparisons(people: pd.DataFrame, judges: pd.DataFrame) -> Iterator[tuple[str, str, str, pd.DataFrame]]:
    if people.shape[1] > 1:
        yield "among_raters", "raters", "raters", people
    for first, second in combinations(people.columns, 2):
        yield "rater_pair", first, second, people[[first, second]]
    if people.shape[1] == 0:
        return
    if judges.shape[1] > 1:
        judges = judges.assign(**{"mean of judges": _nearest_point(judges.mean(axis=1))})
    median = _nearest_point(people.median(axis=1))
    for judge in judges.columns:
        yield "judge_vs_raters", judge, "median of raters", pd.concat([judges[judge], median], axis=1)
        for person in people.columns:
            yield "judge_vs_rater", judge, person, pd.concat([judges[judge], people[person]], axis=1)


def _nearest_point(values: pd.Series) -> pd.Series:
    """Kappa needs points of the scale. Halves go to the even one, which for verdicts (-1, 0, 1) is the tie."""
    return values.round()


def _measure(ratings: np.ndarray, weights: str, seed: int) -> dict[str, Any]:
    pairs = list(combinations(ratings.T, 2))
    gaps = pd.Series(np.concatenate([first - second for first, second in pairs])).dropna()
    low, high = _alpha_interval(ratings, seed)
    return {
        "n": len(_value_counts(ratings)[0]),
        "kappa": pd.Series([weighted_kappa(first, second, weights=weights) for first, second in pairs]).mean(),
        "alpha": krippendorff_alpha(ratings),
        "alpha_low": low,
        "alpha_high": high,
        "exact": (gaps == 0).mean(),
    }
