"""The scoreboard's figure."""

import pandas as pd
from matplotlib.figure import Figure

from feedback_model.analysis.scoreboard.board import BASELINE
from feedback_model.report.render.drawing import interval_plot


def correlation_figure(checks: pd.DataFrame, *, model: str) -> Figure:
    """Each correlation among `checks`, for the model, a word count and the baseline."""
    shown = checks[checks["statistic"].isin(["Spearman", "Pearson"])]
    sides = {model: ["value", "low", "high"]}
    for series, column in (("word count", "length"), (BASELINE, "baseline")):
        sides[series] = [column, f"{column}_low", f"{column}_high"]
    frames = [
        shown[columns]
        .set_axis(["value", "low", "high"], axis=1)
        .assign(label=shown["corpus"] + ": " + shown["label"], series=series)
        for series, columns in sides.items()
    ]
    drawn = pd.concat(frames).dropna(subset="value")
    return interval_plot(drawn, xlabel="Correlation with people's ratings", series=list(sides))
