"""The study's figures of the arms."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from feedback_model.analysis.findings import Findings
from feedback_model.report.render.drawing import MUTED, add_legend, draw_intervals, new_figure, styled
from feedback_model.study.arms import HUMANS, MIBOT
from feedback_model.study.procedure import PAPER, PLACEBO

PAPER_DELTA = -0.087
_GAPS = ("as they are", "at equal length and position")
_PROCEDURES = {PAPER: "on the LLM's replies", PLACEBO: "placebo: on the humans' own"}
_SERIES = [*_GAPS, *_PROCEDURES.values()]


def _label(a: str, b: str) -> str:
    return f"{b} against {a}, unpaired" if b == MIBOT else b


def _gaps(plain: pd.DataFrame, matched: pd.DataFrame) -> pd.DataFrame:
    gaps = pd.concat(frame.assign(series=name) for name, frame in zip(_GAPS, (plain, matched), strict=True))
    return gaps.assign(label=list(map(_label, gaps["a"], gaps["b"])), value=gaps["mean_difference"])


@styled()
def main_figure(findings: Findings) -> Figure:
    """Each arm's gap in predicted rating, and in technique."""
    figure, (left, right) = new_figure(1.4 + 0.42 * len(findings.comparisons), columns=2, sharey=True)
    scores = _gaps(findings.comparisons, findings.matched)
    _panel(left, scores, "How the reply lands", "LLM less humans, in points of predicted rating")
    technique = _gaps(findings.technique, findings.technique_matched)
    add_legend(figure, _panel(right, technique, "How well it is done", "LLM less humans, in technique (0 to 1)"))
    return figure


@styled()
def procedure_figure(procedure: pd.DataFrame) -> Figure:
    """The paper's procedure beside its placebo."""
    deltas = procedure[procedure["procedure"].isin(_PROCEDURES)]
    deltas = deltas.assign(
        label=[_label(HUMANS, system) for system in deltas["system"]],
        value=deltas["delta"],
        series=deltas["procedure"].map(_PROCEDURES),
    )
    figure, (axes,) = new_figure(1.3 + 0.42 * deltas["label"].nunique())
    xlabel = "Cliff's delta, predicted against observed (dashed: the paper's figure)"
    add_legend(figure, _panel(axes, deltas, "", xlabel))
    axes.axvline(PAPER_DELTA, color=MUTED, linewidth=0.8, linestyle="--", zorder=1)
    return figure


def _panel(axes: Axes, frame: pd.DataFrame, title: str, xlabel: str) -> dict[str, Any]:
    handles = draw_intervals(axes, frame, series=_SERIES)
    axes.set_yticks(axes.get_yticks(), [label.replace(" against", "\nagainst") for label in frame["label"].unique()])
    axes.axvline(0, color=MUTED, linewidth=0.8, zorder=1)
    axes.set(title=title, xlabel=xlabel)
    return handles
