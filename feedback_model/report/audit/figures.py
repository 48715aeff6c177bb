"""The audit's figures."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from feedback_model.analysis.audit.perturb.probes import EVERY_REPLY, ONE_REPLY, PROBES_BY_NAME
from feedback_model.report.render.drawing import MUTED, RULE, add_legend, draw_intervals, new_figure, styled

SCOPE_LABELS = {ONE_REPLY: "one reply", EVERY_REPLY: "every reply"}
_SERIES = {scope: f"{label} changed" for scope, label in SCOPE_LABELS.items()}


@styled()
def probe_figure(probes: pd.DataFrame, *, point: float) -> Figure:
    """How often damage fools the model, above how far style moves it. Each row's target is shaded."""
    figure, (top, bottom) = new_figure(5.8, rows=2)
    damage = probes[(probes["kind"] == "damage") & (probes["probe"] != "stock_line")]
    handles = _panel(top, damage, "fooled", unit=1.0)
    top.set(title="Damage should not be rewarded", xlabel="Share of cases that fool the model")
    top.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    top.set_xlim(left=-0.01 * top.get_xlim()[1])
    handles |= _panel(bottom, probes[probes["kind"] == "style"], "mean_change", unit=point)
    bottom.axvline(0, color=MUTED, linewidth=0.8, zorder=1)
    bottom.set(title="Style and identity should not matter", xlabel="Mean change in the score")
    if handles:
        add_legend(figure, handles)
    return figure


def _panel(axes: Axes, probes: pd.DataFrame, measure: str, *, unit: float) -> dict[str, object]:
    frame = probes.rename(columns={measure: "value", f"{measure}_low": "low", f"{measure}_high": "high"})
    handles = draw_intervals(axes, frame.assign(series=frame["scope"].map(_SERIES)), series=list(_SERIES.values()))
    axes.use_sticky_edges = False
    for row, name in enumerate(probes["probe"].unique()):
        target = next(target for target in PROBES_BY_NAME[name].targets if target.measure == measure)
        low, high = (target.at_least or 0) * unit, (target.at_most or 0) * unit
        handles["target"] = axes.barh(row, high - low, left=low, height=0.8, color=RULE, alpha=0.7, zorder=0)
    return handles
