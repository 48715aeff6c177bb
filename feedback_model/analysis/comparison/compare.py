"""Two systems compared: overall, by stage and by metadata. Differences are `b` less `a`.

`of` names what is compared, as `Dataset.values` takes it: the score, technique, real ratings, a flag's rate or a cue.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from feedback_model.analysis.comparison.contrast import SCENARIOS, Contrast
from feedback_model.analysis.comparison.equivalence import default_margin
from feedback_model.analysis.dataset import Dataset
from feedback_model.conversation import STAGES
from feedback_model.model.scored import SAFETY_FLAGS
from feedback_model.stats.effects import cliffs_delta, cohens_d, delta_band, delta_interval, rank_test
from feedback_model.stats.intervals import ALPHA, Estimate, crossed, holm, sum_of_means

# Fewer independent units than this on a side make a comparison "small".
SMALL = 10
LEVELS = 30
SUBGROUP_COLUMNS = (
    *("a", "b", "by", "level", "n", "n_a", "n_b", "mean_a", "mean_b"),
    *("mean_difference", "low", "high", "p", "p_holm", "cliffs_delta", "small"),
)


def verdict(estimate: Estimate) -> str:
    """`higher` or `lower` exactly when the 95% interval leaves out zero; else `unclear`, or `untested` without one."""
    if math.isnan(estimate.p):
        return "untested"
    return "unclear" if estimate.p >= ALPHA else "higher" if estimate.value > 0 else "lower"


def describe(values: np.ndarray, suffix: str = "") -> dict[str, float]:
    q1, median, q3 = np.quantile(values, [0.25, 0.5, 0.75]) if len(values) else [math.nan] * 3
    sd = values.std(ddof=1) if len(values) > 1 else math.nan
    return {f"{name}{suffix}": float(value) for name, value in {"median": median, "q1": q1, "q3": q3, "sd": sd}.items()}


def _fewest_clusters(contrast: Contrast) -> int:
    sides = (contrast.first.conversation_clusters, contrast.second.conversation_clusters)
    return min(len(np.unique(codes)) for codes in (*contrast.clusters, *sides))


def by_rater_too(estimate: Estimate, data: Dataset, contrast: Contrast) -> Estimate:
    """Allow for raters who are harsh or kind. That cancels in so far as each rater saw both systems."""
    assert data.ratings is not None
    table = data.ratings.table[data.ratings.table["rater"] >= 0]
    rows, values, raters = (table[name].to_numpy() for name in ("row", "value", "rater"))
    sides = {-1: np.isin(rows, contrast.first.rows), 1: np.isin(rows, contrast.second.rows)}
    grouped, apart = (
        sum_of_means([(sign, values[side], codes[side]) for sign, side in sides.items()])
        for codes in (raters, crossed(raters, data.keys.cluster[rows]))
    )
    return estimate.also_clustered(grouped, apart)


def _difference(data: Dataset, contrast: Contrast, of: str) -> Estimate:
    estimate = contrast.difference(data.values(of), data.refits(of))
    return by_rater_too(estimate, data, contrast) if of == "rating" and data.ratings is not None else estimate


def _headline(contrast: Contrast, values: np.ndarray, estimate: Estimate) -> dict[str, Any]:
    mean_a, mean_b = contrast.means(values)
    return {
        "a": contrast.a,
        "b": contrast.b,
        "n": contrast.n,
        "n_a": contrast.first.conversations,
        "n_b": contrast.second.conversations,
        "mean_a": mean_a,
        "mean_b": mean_b,
        **estimate.as_dict("mean_difference"),
        "cliffs_delta": cliffs_delta(*contrast.units(values)),
        "small": _fewest_clusters(contrast) < SMALL,
    }


def _why_untested(data: Dataset, contrast: Contrast) -> str:
    fewest = min(contrast.first.conversations, contrast.second.conversations)
    if not fewest:
        return "There is nothing to compare: a side has no reply left."
    if contrast.design == SCENARIOS and contrast.first.units < 2:
        unit = "shared scenarios"
    else:
        unit = "conversations on each side" if fewest < 2 else f"values of {data.group}"
    return f"There is no interval or test: they need at least two {unit}, and replies are not independent."


def _distances(scores: np.ndarray, contrast: Contrast) -> np.ndarray:
    distances = np.zeros_like(scores)
    for side in (contrast.first, contrast.second):
        distances[side.rows] = np.abs(scores[side.rows] - np.median(scores[side.rows], axis=0))
    return distances


def _spread(contrast: Contrast, values: np.ndarray, refits: np.ndarray | None) -> dict[str, float]:
    """Brown and Forsythe's test of steadiness: how far replies lie from their own system's median."""
    estimate = Estimate(math.nan)
    if contrast.first.units and contrast.second.units:
        by_refit = None if refits is None else _distances(refits, contrast)
        estimate = contrast.difference(_distances(values, contrast), by_refit)
    return {f"spread_{name}": value for name, value in estimate.as_dict("difference").items()}


def _delta_interval(
    contrast: Contrast, values: np.ndarray, refits: np.ndarray | None, stretch: float
) -> tuple[float, float]:
    deltas = [cliffs_delta(*contrast.units(scores)) for scores in (() if refits is None else refits.T)]
    return delta_interval(*contrast.units(values), *contrast.clusters, refits=deltas, stretch=stretch)


def compare(
    data: Dataset, a: str, b: str, *, of: str = "score", margin: float | None = None, mask: ArrayLike | None = None
) -> dict[str, Any]:
    """Every statistic of one pair, on the means of conversations. `mask` picks rows of the dataset.

    `p`, `low`, `high`, `verdict` and the equivalence test share one standard error, which includes the refits' for
    the score and the raters' for real ratings. `rank_p` is a check that assumes less, but leaves both out.
    `detectable` is the difference that a sample like this one shows four times in five.
    """
    values, refits = data.values(of), data.refits(of)
    contrast = data.contrast(a, b).where(np.isfinite(values) & (True if mask is None else np.asarray(mask, dtype=bool)))
    estimate = _difference(data, contrast, of)
    first, second = contrast.units(values)
    margin = margin or default_margin(first, second)
    tested = not math.isnan(estimate.p)
    row = _headline(contrast, values, estimate)
    sampled = contrast.difference(values).se
    # Raters widen the interval of Cliff's delta by as much as they widen that of the mean.
    stretch = estimate.se / sampled if of == "rating" and sampled > 0 else 1
    delta_low, delta_high = _delta_interval(contrast, values, refits, stretch) if tested else (math.nan, math.nan)
    test, rank_p = rank_test(first, second, *contrast.clusters)
    return {
        **row,
        "paired": contrast.paired,
        "design": contrast.design,
        "replies_a": len(contrast.first.rows),
        "replies_b": len(contrast.second.rows),
        "verdict": verdict(estimate),
        "se": estimate.se,
        "se_without_refits": sampled,
        "df": estimate.df,
        **describe(first, "_a"),
        **describe(second, "_b"),
        "cliffs_delta_low": delta_low,
        "cliffs_delta_high": delta_high,
        "band": delta_band(row["cliffs_delta"]),
        "cliffs_delta_replies": cliffs_delta(values[contrast.first.rows], values[contrast.second.rows]),
        "cohens_d": cohens_d(first, second),
        "rank_test": test,
        "rank_p": rank_p if tested else math.nan,
        "margin": margin,
        "equivalence_p": estimate.equivalence_p(margin),
        "equivalent": estimate.equivalence_p(margin) < ALPHA if tested else None,
        **_spread(contrast, values, refits),
        "note": " ".join(filter(None, [contrast.note, "" if tested else _why_untested(data, contrast)])),
        "detectable": estimate.detectable(),
    }


def flag_differences(data: Dataset, a: str, b: str, flags: Sequence[str]) -> pd.DataFrame:
    """A row per flag: the share of a conversation's replies that have it. `p_holm` corrects for the flags."""
    contrast, rows = data.contrast(a, b), []
    for flag in flags:
        values = data.values(flag)
        estimate, (mean_a, mean_b) = contrast.difference(values), contrast.means(values)
        rows.append(
            {"flag": flag, "safety": flag in SAFETY_FLAGS, "mean_a": mean_a, "mean_b": mean_b}
            | {**estimate.as_dict("mean_difference"), "verdict": verdict(estimate)}
            | {
                "replies_a": int(contrast.first.pick(values).sum()),
                "replies_b": int(contrast.second.pick(values).sum()),
            }
        )
    frame = pd.DataFrame(rows)
    return frame.assign(p_holm=holm(frame["p"]))


def _subgroups(data: Dataset, contrast: Contrast, by: str, masks: dict[str, np.ndarray], of: str) -> pd.DataFrame:
    values, rows = data.values(of), []
    for level, mask in masks.items():
        part = contrast.where(mask & np.isfinite(values))
        if part.n:
            rows.append({"by": by, "level": level, **_headline(part, values, _difference(data, part, of))})
    frame = pd.DataFrame(rows, columns=list(SUBGROUP_COLUMNS))
    return frame.assign(p_holm=holm(frame["p"]))


def by_stage(data: Dataset, a: str, b: str, *, of: str = "score") -> pd.DataFrame:
    """A row per stage. `p_holm` corrects for the rows of this table."""
    contrast = data.contrast(a, b)
    stages = data.stages(contrast)
    return _subgroups(data, contrast, "stage", {stage: stages == stage for stage in STAGES}, of)


def by_metadata(data: Dataset, a: str, b: str, column: str, *, of: str = "score") -> pd.DataFrame:
    """A row for each of the `LEVELS` most common values of `column`. `p_holm` corrects for the rows of this table."""
    return _subgroups(data, data.contrast(a, b), column, level_masks(data, column), of)


def level_masks(data: Dataset, column: str) -> dict[str, np.ndarray]:
    values = (data.levels[column] if column in data.levels else data.column(column)).astype("category")
    counts = values.value_counts(sort=False)
    common = set(counts.sort_values(ascending=False, kind="stable").index[:LEVELS])
    return {str(level): (values == level).to_numpy(dtype=bool) for level in counts.index if level in common}
