"""The gap between two systems among replies of like length and position."""

import math
from typing import Any

import numpy as np

from feedback_model.analysis.comparison.compare import by_rater_too
from feedback_model.analysis.comparison.contrast import SCENARIOS, Contrast, group_means
from feedback_model.analysis.dataset import Dataset
from feedback_model.stats.intervals import TINY, Estimate, cluster_slope

_REPLIES_A_CELL = 20
_LENGTH_BINS, _POSITION_BINS = 20, 6


def _in_both_ranges(values: np.ndarray, is_b: np.ndarray) -> np.ndarray:
    a, b = values[~is_b], values[is_b]
    return (values >= max(a.min(), b.min())) & (values <= min(a.max(), b.max()))


def _bins(values: np.ndarray, count: int) -> np.ndarray:
    return np.searchsorted(np.quantile(values, np.arange(1, count) / count), values)


def _cells(words: np.ndarray, position: np.ndarray, is_b: np.ndarray) -> np.ndarray:
    """Each reply's cell of length by position, or -1 where the other system has nothing like it."""
    cells = np.full(len(is_b), -1)
    inside = _in_both_ranges(words, is_b) & _in_both_ranges(position, is_b)
    if inside.any():
        wanted = max(int(inside.sum()) // _REPLIES_A_CELL, 1)
        positions = min(max(int(math.sqrt(wanted / 2)), 1), _POSITION_BINS)
        lengths = min(wanted // positions, _LENGTH_BINS)
        own = _bins(words[inside], lengths) * positions + _bins(position[inside], positions)
        share_b = group_means(is_b[inside].astype(float), own, lengths * positions)[own]
        cells[inside] = np.where((share_b > 0) & (share_b < 1), own, -1)
    return cells


def _residuals(values: np.ndarray, controls: np.ndarray, cells: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """What is left of each column of `values` after a weighted regression on `controls` within each cell."""
    left = np.empty_like(values)
    for cell in np.unique(cells):
        inside = cells == cell
        root = np.sqrt(weights[inside] / weights[inside].max())[:, None]
        fit = np.linalg.lstsq(controls[inside] * root, values[inside] * root, rcond=1e-9)[0]
        left[inside] = values[inside] - controls[inside] @ fit
    return left


def _clusters(data: Dataset, contrast: Contrast) -> np.ndarray:
    sides = (contrast.first, contrast.second)
    if contrast.design == SCENARIOS and data.group is not None:
        return np.concatenate([side.keys.cluster[side.rows] for side in sides])
    pairs = zip(sides, contrast.clusters, strict=True)
    return np.concatenate([codes[side.unit][side.conversation] for side, codes in pairs])


def matched_difference(data: Dataset, a: str, b: str, *, of: str = "score") -> dict[str, Any]:
    """`b` less `a` within cells of length by position that hold replies of both. More replies give finer cells.

    Log length and log position are also adjusted for within a cell. The cells count most where the systems overlap
    most, so this describes the overlap, and `matched_share_a` and `_b` say how many replies that is.
    """
    measured, by_refit = data.values(of), data.refits(of)
    contrast = data.contrast(a, b).where(np.isfinite(measured))
    rows = np.concatenate([contrast.first.rows, contrast.second.rows])
    weights = np.concatenate([contrast.first.weights, contrast.second.weights])
    is_b = np.arange(len(rows)) >= len(contrast.first.rows)
    words, position = (np.log1p(data.scored.rows[name].to_numpy(dtype=float)[rows]) for name in ("words", "position"))
    cells = _cells(words, position, is_b)
    kept = cells >= 0
    estimate = Estimate(math.nan)
    if kept.any():
        refits = np.empty((len(rows), 0)) if by_refit is None else by_refit[rows]
        values = np.column_stack([is_b, measured[rows], refits])[kept]
        controls = np.column_stack([np.ones(len(rows)), words, position])[kept]
        left = _residuals(values, controls, cells[kept], weights[kept])
        freedom = kept.sum() - controls.shape[1] * len(np.unique(cells[kept])) - 1
        estimate = _estimate(left, weights[kept], _clusters(data, contrast)[kept], is_b[kept], freedom)
        estimate = by_rater_too(estimate, data, contrast) if of == "rating" else estimate
    return {
        "a": a,
        "b": b,
        **estimate.as_dict("mean_difference"),
        "matched_share_a": float(kept[~is_b].mean()),
        "matched_share_b": float(kept[is_b].mean()),
    }


def _estimate(left: np.ndarray, weights: np.ndarray, clusters: np.ndarray, is_b: np.ndarray, freedom: int) -> Estimate:
    system, score, refits = left[:, 0], left[:, 1], left[:, 2:]
    information = float(weights @ system**2)
    if information < TINY * weights.sum():
        return Estimate(math.nan)
    estimate = cluster_slope(system, score, weights, clusters)
    df = min(len(np.unique(clusters[is_b])) - 1, len(np.unique(clusters[~is_b])) - 1, freedom)
    if df < 1 or math.isnan(estimate.se):
        return Estimate(estimate.value)
    # The controls have soaked up part of the noise, which the residuals no longer show.
    se = estimate.se * math.sqrt((len(system) - 1) / freedom)
    return Estimate(estimate.value, se, min(estimate.df, df)).with_refits((weights * system) @ refits / information)
