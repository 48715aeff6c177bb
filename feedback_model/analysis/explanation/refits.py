"""SHAP values under every refit of the model, for a sample of rows: for all rows they would take too long."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from feedback_model.analysis.comparison.contrast import Contrast, Side
from feedback_model.analysis.dataset import Dataset
from feedback_model.model.model import Model

_ROWS, _ROWS_A_SIDE = 1200, 100


@dataclass(frozen=True)
class RefitSample:
    """`mask` marks the sampled rows of the dataset, and `shap` is `[refit, sampled row, input]`."""

    mask: np.ndarray
    shap: np.ndarray

    def contributions(self, contrast: Contrast) -> np.ndarray:
        """`[refit, input]`: each input's part in the gap between two systems."""
        part = contrast.where(self.mask)
        return self._mean(part.second) - self._mean(part.first)

    def _mean(self, side: Side) -> np.ndarray:
        return np.tensordot(side.weights, self.shap[:, np.cumsum(self.mask)[side.rows] - 1], axes=(0, 1))


def sample_refits(data: Dataset, model: Model, pairs: Sequence[tuple[str, str]], *, seed: int) -> RefitSample | None:
    """Explain a sample that covers both sides of each pair. None when the model has no refits."""
    if data.scored.refits is None or data.scored.refits.shape[1] < 2:
        return None
    # One lot per context, so that a reply and its alternatives are drawn together.
    lots = np.random.default_rng(seed).random(data.context.max() + 1)[data.context]
    contrasts = [data.contrast(a, b) for a, b in pairs]
    sides = [side for it in contrasts for side in (it.first, it.second)] or [data.side(data.systems[0])]
    size = max(_ROWS // len(data.systems), _ROWS_A_SIDE)
    mask = np.zeros(len(lots), dtype=bool)
    for side in sides:
        mask[side.rows[np.argsort(lots[side.rows])[:size]]] = True
    return RefitSample(mask, np.asarray(model.refit_shap(data.scored.cues[mask].reset_index(drop=True))))
