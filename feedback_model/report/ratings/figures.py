"""The figures of the drivers: their forest plot and their shapes."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.figure import Figure

from feedback_model.report.render.drawing import color, fit, interval_plot, new_panels, styled

ADJUSTED, RAW = "Adjusted", "Raw"


def forest_plot(drivers: pd.DataFrame) -> Figure:
    rows = drivers.sort_values("effect", ascending=False, kind="stable")
    rows = rows.assign(label=rows["label"] + rows["discovery"].map({True: " *", False: ""}))
    adjusted = rows.assign(series=ADJUSTED, value=rows["effect"])
    raw = rows.assign(series=RAW, value=rows["raw"], low=rows["raw_low"], high=rows["raw_high"])
    return interval_plot(
        pd.concat([adjusted, raw]), xlabel="Standard deviations of the rating per standard deviation of the cue"
    )


@styled()
def shape_plot(shapes: pd.DataFrame, units: Mapping[str, str]) -> Figure:
    """A panel per cue, all on one scale of ratings."""
    cues = shapes.groupby("cue", sort=False)
    figure, panels = new_panels(len(cues), sharey=True)
    for axes, (cue, bins) in zip(panels, cues, strict=True):
        axes.vlines(bins["value"], bins["low"], bins["high"], color=color(0), linewidth=1.4)
        axes.plot(bins["value"], bins["rating"], "o-", color=color(0), markersize=4, linewidth=0.8)
        axes.set(title=fit(bins["label"].iloc[0], 28), xlabel=fit(units[str(cue)], 34), ylabel="Mean rating")
        axes.tick_params(labelleft=True)
        axes.grid(axis="y")
    return figure
