"""Which cues the model leans on, in which direction, how steadily, and which of them move together."""

import math
from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from scipy.stats import rankdata

from feedback_model.analysis.dataset import Dataset
from feedback_model.analysis.explanation.refits import RefitSample
from feedback_model.conversation import STAGES
from feedback_model.cues.cue import Cue

SAMPLE = 4000
# A cue has a direction when its value and its SHAP value have at least this correlation.
MONOTONE = 0.3
CORRELATED = 0.7
STABLE = 0.8


def explained(data: Dataset) -> pd.DataFrame:
    if data.scored.shap is None:
        raise ValueError("the replies have no SHAP values: score them with explain=True")
    return data.scored.shap


def about(name: str, catalogue: Mapping[str, Cue]) -> dict[str, str]:
    cue = catalogue[name]
    return {"cue": name, "label": cue.label, "group": cue.group, "family": cue.family}


def sample_rows(rows: np.ndarray, size: int, seed: int) -> np.ndarray:
    return rows if len(rows) <= size else np.sort(np.random.default_rng(seed).choice(rows, size, replace=False))


def direction(values: np.ndarray, shap: np.ndarray) -> float:
    """The correlation of a cue with its own SHAP value. Undefined if either is constant.

    It is the stronger of Spearman's, which misses a cue that matters only when it is extreme, and Pearson's, which
    misses one that saturates.
    """
    defined = np.isfinite(values)
    if defined.sum() < 3 or np.ptp(values[defined]) == 0 or np.ptp(shap[defined]) == 0:
        return math.nan
    pair = np.array([values[defined], shap[defined]], dtype=float)
    return float(max(np.corrcoef(pair)[0, 1], np.corrcoef(rankdata(pair, axis=1))[0, 1], key=abs))


def reading(rho: float) -> str:
    """The score that goes with more of a cue: `higher`, `lower`, `mixed`, or `none` when nothing varies."""
    return "none" if math.isnan(rho) else "mixed" if abs(rho) < MONOTONE else "higher" if rho > 0 else "lower"


def importance(
    data: Dataset, catalogue: Mapping[str, Cue], *, mask: ArrayLike | None = None, seed: int = 0
) -> pd.DataFrame:
    """Each input's mean absolute SHAP value over the rows that `mask` keeps, largest first, and its direction."""
    shap = explained(data)
    rows = np.arange(len(shap)) if mask is None else np.flatnonzero(np.asarray(mask))
    sample = sample_rows(rows, SAMPLE, seed)
    records = []
    for name in shap.columns:
        values = shap[name].to_numpy()
        rho = direction(data.scored.cues[name].to_numpy()[sample], values[sample])
        size = float(np.abs(values[rows]).mean(dtype=float)) if len(rows) else math.nan
        records.append({**about(name, catalogue), "importance": size, "direction": rho, "reading": reading(rho)})
    frame = pd.DataFrame(records).assign(n=len(rows))
    return frame.sort_values("importance", ascending=False, kind="stable", ignore_index=True)


def importance_by_stage(data: Dataset, catalogue: Mapping[str, Cue], *, seed: int = 0) -> pd.DataFrame:
    """`importance` within the stage fixed before each reply: a reply's own stage would be made of its cues."""
    masks = {stage: (data.scored.rows["prior_stage"] == stage).to_numpy(dtype=bool) for stage in STAGES}
    frames = [importance(data, catalogue, mask=mask, seed=seed).assign(stage=stage) for stage, mask in masks.items()]
    return pd.concat(frames, ignore_index=True).query("n > 0")


def stability(
    data: Dataset, refits: RefitSample, overall: pd.DataFrame, above_chance: Callable[[str], bool]
) -> pd.DataFrame:
    """For each cue of `overall`, its ranks across the refits and the share of them that agree on its direction.

    Refits share half of their data, so they agree on noise too. A stable cue must also be `above_chance`.
    """
    inputs = list(explained(data).columns)
    ranks = rankdata(-np.abs(refits.shap).mean(axis=1), axis=1, method="max")
    records = []
    for name, read in zip(overall["cue"], overall["reading"], strict=True):
        column, values = inputs.index(name), data.scored.cues[name].to_numpy()[refits.mask]
        agreement = math.nan
        if read in ("higher", "lower"):
            agreement = float(np.mean([reading(direction(values, shap[:, column])) == read for shap in refits.shap]))
        best, median, worst = np.quantile(ranks[:, column], [0, 0.5, 1], method="nearest")
        records.append(
            (name, int(median), int(best), int(worst), agreement, agreement >= STABLE and above_chance(name))
        )
    return pd.DataFrame(records, columns=["cue", "rank", "rank_best", "rank_worst", "same_direction", "stable"])


def correlated_cues(data: Dataset, catalogue: Mapping[str, Cue], *, seed: int = 0) -> pd.DataFrame:
    """Sets of inputs from one cue group in which every pair has a rank correlation of at least `CORRELATED` in size.

    Trees share credit among such cues arbitrarily, so a set's `importance` is that of its summed SHAP values.
    """
    sample = sample_rows(np.arange(len(data.scored)), SAMPLE, seed)
    shap = explained(data).iloc[sample]
    strength = data.scored.cues.iloc[sample][shap.columns].rank().corr(min_periods=30).abs().fillna(0)
    records = []
    for group in dict.fromkeys(catalogue[name].group for name in shap.columns):
        names = np.array([name for name in shap.columns if catalogue[name].group == group])
        if len(names) < 2:
            continue
        distances = squareform((1 - strength.loc[names, names].to_numpy()).clip(0), checks=False)
        labels = fcluster(linkage(distances, "complete"), 1 - CORRELATED, "distance")
        for members in (list(names[labels == label]) for label in np.unique(labels)):
            if len(members) > 1:
                weakest = strength.loc[members, members].to_numpy().min()
                together = float(shap[members].sum(axis=1).abs().mean())
                described = "; ".join(catalogue[name].label for name in members)
                records.append((";".join(members), described, group, weakest, together))
    frame = pd.DataFrame(records, columns=["cues", "labels", "group", "weakest_correlation", "importance"])
    return frame.sort_values("importance", ascending=False, kind="stable", ignore_index=True)
