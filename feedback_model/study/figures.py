"""The study's main figure."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from feedback_model.report.render.drawing import MUTED, draw_intervals, new_figure, styled
from feedback_model.study.arms import HUMANS, MIBOT
from feedback_model.study.procedure import PAPER, PLACEBO

PAPER_DELTA = -0.087
_GAPS = ("as they are", "at equal length and position")
_PROCEDURES = {PAPER: "on the LLM's replies", PLACEBO: "placebo: on the humans' own"}
_SERIES = [*_GAPS, *_PROCEDURES.values()]


def _label(a: str, b: str) -> str:
    return f"{b} against {a}, unpaired" if b == MIBOT else b


@styled()
def main_figure(comparisons: pd.DataFrame, matched: pd.DataFrame, procedure: pd.DataFrame) -> Figure:
    """Each arm's gap with both sides scored by one model, beside the paper's procedure and its placebo."""
    figure, (left, right) = new_figure(1.7 + 0.42 * len(comparisons), columns=2)
    gaps = pd.concat(frame.assign(series=name) for name, frame in zip(_GAPS, (comparisons, matched), strict=True))
    gaps = gaps.assign(label=list(map(_label, gaps["a"], gaps["b"])), value=gaps["mean_difference"])
    _panel(left, gaps, "One model scores both sides", "LLM less humans,\nin points of predicted rating")
    deltas = procedure[procedure["procedure"].isin(_PROCEDURES)]
    deltas = deltas.assign(
        label=[_label(HUMANS, system) for system in deltas["system"]],
        value=deltas["delta"],
        series=deltas["procedure"].map(_PROCEDURES),
    )
    # An empty row for each arm keeps the two panels' rows level, since AnnoMI has no observed ratings.
    level = pd.DataFrame({"label": gaps["label"].unique(), "series": _PROCEDURES[PAPER]})
    xlabel = "Cliff's delta, predicted against observed\n(dashed: the paper's figure)"
    _panel(right, pd.concat([level, deltas]), "The paper's procedure", xlabel)
    right.axvline(PAPER_DELTA, color=MUTED, linewidth=0.8, linestyle="--", zorder=1)
    right.tick_params(labelleft=False)
    return figure


def _panel(axes: Axes, frame: pd.DataFrame, title: str, xlabel: str) -> None:
    handles = draw_intervals(axes, frame, series=_SERIES)
    axes.set_yticks(axes.get_yticks(), [label.replace(" against", "\nagainst") for label in frame["label"].unique()])
    axes.axvline(0, color=MUTED, linewidth=0.8, zorder=1)
    axes.set(title=title, xlabel=xlabel)
    axes.legend(list(handles.values()), list(handles), loc="upper center", bbox_to_anchor=(0.5, -0.17))
