"""The measurements behind the paper's claims. Each gives findings with the sign that the claim expects."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from feedback_model.analysis.dataset import Dataset
from feedback_model.conversation import STAGES
from feedback_model.report.render.cells import number
from feedback_model.stats.estimates import spearman
from feedback_model.stats.intervals import Estimate, cluster_slope

HIGHER, LOWER = 1, -1
_BASELINES = {"ridge": "ridge", "random_forest": "random forest", "svr": "SVR"}


@dataclass(frozen=True)
class Finding:
    """One estimate that bears on a claim. Without a `p`, its interval decides."""

    measure: str
    expected: int
    value: float
    low: float
    high: float
    p: float = np.nan
    note: str = ""


def _finding(measure: str, expected: int, estimate: Estimate, note: str = "") -> Finding:
    return Finding(measure, expected, estimate.value, estimate.low, estimate.high, estimate.p, note)


# Takes the data and a row of the comparisons, whose `a` are humans and whose `b` is an LLM.
ArmTest = Callable[[Dataset, Mapping[Any, Any]], Iterator[Finding]]


def score_gap(data: Dataset, row: Mapping[str, Any]) -> Iterator[Finding]:
    note = f"Cliff's delta over replies, in the humans' favor: {number(-row['cliffs_delta_replies'])}"
    yield Finding("predicted score", LOWER, row["mean_difference"], row["low"], row["high"], row["p"], note)


def spread_gap(data: Dataset, row: Mapping[str, Any]) -> Iterator[Finding]:
    figures = (row[f"spread_{name}"] for name in ("difference", "low", "high", "p"))
    yield Finding("distance of a predicted score from the system's median", LOWER, *figures)


def gap_in(measures: Mapping[str, str], expected: int, *, by_stage: bool = False) -> ArmTest:
    """The LLM's mean less the humans', for each cue or skill in `measures`, which also names them."""

    def test(data: Dataset, row: Mapping[str, Any]) -> Iterator[Finding]:
        contrast = data.contrast(row["a"], row["b"])
        stages = data.stages(contrast)
        parts = {f", {stage}": contrast.where(stages == stage) for stage in STAGES} if by_stage else {"": contrast}
        for name, label in measures.items():
            values = data.scored.cues[name] if name in data.scored.cues else data.scored.rows[name]
            for where, part in parts.items():
                yield _finding(label + where, expected, part.difference(values))

    return test


def rating_slopes(data: Dataset, humans: str, cue: str, label: str, signs: tuple[int, ...]) -> Iterator[Finding]:
    """At each stage, the change in the observed rating per standard deviation of `cue`, at equal length and position.

    Real ratings decide, since the model may leave the cue out or fix its direction. The stage is the one fixed before
    the reply: by its own moves, a question would count as exploration.
    """
    rows, values = data.scored.rows, data.scored.cues[cue].to_numpy(dtype=float)
    rated = data.is_system(humans) & rows["feedback"].notna().to_numpy() & np.isfinite(values)
    for stage, expected in zip(STAGES, signs, strict=True):
        picked = rated & (rows["prior_stage"] == stage).to_numpy()
        estimate = _adjusted_slope(values[picked], rows[picked], data.keys.cluster[picked])
        yield _finding(f"rating per SD of {label}, {stage}", expected, estimate, _model_reading(data, cue, picked))


def _adjusted_slope(values: np.ndarray, rows: pd.DataFrame, clusters: np.ndarray) -> Estimate:
    if len(np.unique(clusters)) < 2 or not values.std():
        return Estimate(np.nan)
    controls = np.column_stack([np.ones(len(rows)), np.log1p(rows[["words", "position"]].to_numpy(dtype=float))])
    both = np.column_stack([values / values.std(), rows["feedback"].to_numpy(dtype=float)])
    left = both - controls @ np.linalg.lstsq(controls, both, rcond=None)[0]
    return cluster_slope(left[:, 0], left[:, 1], np.ones(len(rows)), pd.factorize(clusters)[0])


def _model_reading(data: Dataset, cue: str, picked: np.ndarray) -> str:
    shap = data.scored.shap
    if shap is None or cue not in shap:
        return "not a model input"
    direction = spearman(data.scored.cues[cue].to_numpy()[picked], shap[cue].to_numpy()[picked])
    return "the model makes no use of it" if np.isnan(direction) else f"Spearman with its SHAP value: {direction:.2f}"


def atlas_findings(estimates: pd.DataFrame, cues: Mapping[str, str], expected: int) -> Iterator[Finding]:
    """From rows of the atlas, pooled or of one corpus, with a row for each of `cues` at most. `cues` names them too."""
    found = estimates.set_index("cue").reindex(list(cues))
    for label, figures in zip(cues.values(), found[["effect", "low", "high", "p"]].to_numpy(dtype=float), strict=True):
        yield Finding(f"SDs of the rating per SD of {label}", expected, *figures)


def baseline_leads(metrics: Mapping[str, Any]) -> Iterator[Finding]:
    """The model's held-out Pearson r less each baseline's."""
    leads = {lead["predictor"]: lead for lead in metrics.get("leads") or []}
    for predictor, label in _BASELINES.items():
        figures = np.array([leads.get(predictor, {}).get(name) for name in ("value", "low", "high")], dtype=float)
        yield Finding(f"Pearson r less that of {label}", HIGHER, *figures)
