"""Trends: smooth effects that go on beyond the training range, where ordinary trees go flat.

Rated replies are short, and a chatbot's may be ten times as long. So the first trees of a model each hold one cue's
straight or logarithmic line, as a fine staircase over the cue's whole range. The slopes come from a ridge regression.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import lsq_linear

from feedback_model.model.training.rated import Rated

_STEPS = 128
_PENALTY = 300  # as if this many more ratings had shown no effect


@dataclass(frozen=True)
class Trend:
    """A cue's line runs from 0 to `top`. With `log`, each doubling of the cue counts alike."""

    top: float = 1.0
    log: bool = False

    def shape(self, values: np.ndarray) -> np.ndarray:
        values = np.clip(values, 0, self.top)
        return np.log1p(values) if self.log else values


def fit_slopes(rated: Rated, trends: Mapping[str, Trend], directions: Mapping[str, int]) -> dict[str, float]:
    """Each trend's slope within the sources, of the sign that `directions` allows."""
    columns = []
    for name, trend in trends.items():
        values = trend.shape(rated.cues[name].to_numpy(float))
        defined = ~np.isnan(values)
        columns.append(
            rated.centred(rated.pooled(np.where(defined, values, values[defined].sum() / max(defined.sum(), 1))))
        )
    inputs = np.column_stack(columns)
    # A cue that hardly varies must not get a steep slope from a few rows.
    spread = np.maximum(inputs.std(axis=0), 0.1)
    root = np.sqrt(rated.weights)
    signs = np.array([directions.get(name, 0) for name in trends])
    found = lsq_linear(
        np.vstack([root[:, None] * inputs / spread, np.sqrt(_PENALTY) * np.eye(len(trends))]),
        np.append(root * rated.centred(rated.ratings), np.zeros(len(trends))),
        (np.where(signs > 0, 0, -np.inf), np.where(signs < 0, 0, np.inf)),
        method="bvls",
    )
    return dict(zip(trends, (found.x / spread).tolist(), strict=True))


def staircase(trend: Trend, slope: float, values: np.ndarray, column: int, columns: int) -> dict[str, Any]:
    """A balanced tree in XGBoost's JSON format. It gives 0 on average over `values`, and about 0 where undefined."""
    levels = np.linspace(0, trend.shape(np.array(trend.top)), _STEPS)
    edges = (levels[1:] + levels[:-1]) / 2
    counts = np.bincount(np.searchsorted(edges, trend.shape(values[~np.isnan(values)])), minlength=_STEPS) + 0.01
    mean = np.average(levels, weights=counts)
    inner, nodes = _STEPS - 1, 2 * _STEPS - 1
    # Node n has the children 2n + 1 and 2n + 2. `first` is the first step below it.
    cover, first = np.append(np.zeros(inner), counts), np.append(np.zeros(inner, int), np.arange(_STEPS))
    for node in reversed(range(inner)):
        cover[node], first[node] = cover[2 * node + 1] + cover[2 * node + 2], first[2 * node + 1]
    splits = edges[first[2::2] - 1]
    conditions = np.append(np.expm1(splits) if trend.log else splits, slope * (levels - mean)).tolist()
    leaves = np.full(_STEPS, -1).tolist()
    return {
        "tree_param": {
            "num_deleted": "0",
            "num_feature": str(columns),
            "num_nodes": str(nodes),
            "size_leaf_vector": "1",
        },
        "left_children": [*range(1, nodes, 2), *leaves],
        "right_children": [*range(2, nodes, 2), *leaves],
        "parents": [2**31 - 1, *((node - 1) // 2 for node in range(1, nodes))],
        "split_indices": [column] * inner + [0] * _STEPS,
        "split_conditions": conditions,
        "split_type": [0] * nodes,
        "default_left": (mean < splits).astype(int).tolist() + [0] * _STEPS,
        "base_weights": [0.0] * inner + conditions[inner:],
        "loss_changes": [0.0] * nodes,
        "sum_hessian": cover.tolist(),
        **{key: [] for key in ("categories", "categories_nodes", "categories_segments", "categories_sizes")},
    }
