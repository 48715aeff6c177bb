"""Which way the model reads each cue at each stage, and whether its refits agree."""

from typing import Any

import numpy as np

from feedback_model.conversation import STAGES
from feedback_model.model.model import Model
from feedback_model.model.scored import Scored

_ROWS_FOR_REFITS = 300


def _correlations(values: np.ndarray, shap: np.ndarray) -> np.ndarray:
    """Column by column, over the rows where the cue is defined; 0 where either side is constant."""
    defined = ~np.isnan(values)
    rows = np.maximum(defined.sum(axis=0), 1)
    a, b = (np.where(defined, x - np.where(defined, x, 0).sum(axis=0) / rows, 0) for x in (values, shap.astype(float)))
    spread = np.sqrt((a * a).sum(axis=0) * (b * b).sum(axis=0))
    return np.asarray((a * b).sum(axis=0) / np.where(spread > 1e-9, spread, np.inf))


def stage_directions(model: Model, scored: Scored) -> list[dict[str, Any]]:
    """A record per stage (fixed before the reply) and input, from rows scored with `explain=True`.

    `importance` is the mean |SHAP|, `direction` the correlation of the cue with its SHAP value, and `agreement` the
    share of refits in which that has the same sign. Where `fixed`, a constraint or a deduction set the sign, not data.
    """
    assert scored.shap is not None
    records = []
    for stage in STAGES:
        rows = np.flatnonzero(scored.rows["prior_stage"] == stage)
        if len(rows) < 2:
            continue
        values, shap = scored.cues[list(model.inputs)].to_numpy(float)[rows], scored.shap.to_numpy()[rows]
        directions = _correlations(values, shap)
        some = slice(None, None, -(-len(rows) // _ROWS_FOR_REFITS))
        again = np.array(
            [_correlations(values[some], refit) for refit in model.refit_shap(scored.cues.iloc[rows[some]])]
        )
        agreement = (again * directions > 0).mean(axis=0)
        records += [
            {
                "stage": stage,
                "cue": name,
                "importance": round(float(np.abs(shap[:, column]).mean()), 6),
                "direction": round(float(directions[column]), 4),
                "agreement": float(agreement[column]),
                "fixed": model.is_fixed(name),
            }
            for column, name in enumerate(model.inputs)
        ]
    return records
