"""Figures of cues. Each keeps the three cue groups apart."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from feedback_model.analysis.dataset import Dataset
from feedback_model.analysis.explanation.importance import explained, sample_rows
from feedback_model.cues.catalogue import GROUP_LABELS
from feedback_model.report.render.drawing import (
    INK,
    MARKERS,
    MUTED,
    add_legend,
    color,
    draw_intervals,
    fit,
    fit_all,
    new_figure,
    new_panels,
    styled,
)

_SHOWN = {"reply": 9, "history": 5, "context": 4}
_DOTS = 800
# No system's colour: a bar in one would seem to favour that system.
_BAR = "#a3b1bf"


def leading(frame: pd.DataFrame) -> pd.DataFrame:
    """The first few rows of each cue group."""
    return pd.concat([frame[frame["group"] == group].head(size) for group, size in _SHOWN.items()])


def _panels(frame: pd.DataFrame, *, row_height: float) -> tuple[Figure, list[tuple[Axes, pd.DataFrame]]]:
    """A panel for each cue group in `frame`, as high as its labels need. The column `part` has the titles."""
    parts = {group: part for group in GROUP_LABELS if len(part := frame[frame["group"] == group])}
    sizes = [part["label"].nunique() + 0.4 for part in parts.values()]
    height = 0.7 + 0.3 * len(parts) + row_height * sum(sizes)
    figure, grid = new_figure(height, rows=len(parts), sharex=True, height_ratios=sizes)
    for axes, part in zip(grid, parts.values(), strict=True):
        axes.set_title(part["part"].iloc[0])
    return figure, list(zip(grid, parts.values(), strict=True))


@styled()
def grouped_intervals(frame: pd.DataFrame, *, xlabel: str, series: Sequence[str] = (), dodge: bool = True) -> Figure:
    """`drawing.interval_plot`, with a panel for each value of the column `group`."""
    figure, panels = _panels(frame, row_height=0.24 + 0.02 * min(len(series), 8) * dodge)
    handles = {}
    for axes, part in panels:
        handles.update(draw_intervals(axes, part, series=series, dodge=dodge))
        axes.axvline(0, color=MUTED, linewidth=0.8, zorder=1)
    panels[-1][0].set_xlabel(fit(xlabel, 70))
    if len(series) > 1:
        add_legend(figure, {name: handles[name] for name in series if name in handles})
    return figure


@styled()
def contribution_bars(frame: pd.DataFrame, *, xlabel: str) -> Figure:
    """Signed bars for `contribution`, with `low` to `high` across each."""
    figure, panels = _panels(frame, row_height=0.24)
    for axes, part in panels:
        y = np.arange(len(part))
        axes.barh(y, part["contribution"], 0.66, color=_BAR)
        axes.hlines(y, part["low"], part["high"], color=INK, linewidth=1)
        axes.set_yticks(y, fit_all(part["label"], 54, 1))
        axes.set_ylim(len(part) - 0.4, -0.6)
        axes.axvline(0, color=MUTED, linewidth=0.8)
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)
        axes.use_sticky_edges = False
        axes.grid(axis="x")
    panels[-1][0].set_xlabel(fit(xlabel, 70))
    return figure


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """shap jitters its dots with NumPy's global generator, which the caller may be using too."""
    state = np.random.get_state()
    np.random.seed(seed)
    try:
        yield
    finally:
        np.random.set_state(state)


@styled()
def beeswarm(data: Dataset, system: str, cues: pd.DataFrame, *, seed: int) -> Figure:
    """shap's beeswarm of `cues` for a sample of one system's rows."""
    with warnings.catch_warnings():
        # In a notebook, shap's progress bars ask for widgets that nothing here uses.
        warnings.filterwarnings("ignore", message="IProgress not found")
        import shap

    rows = sample_rows(data.side(system).rows, _DOTS, seed)
    values, measured = explained(data).iloc[rows], data.scored.cues.iloc[rows]
    figure, panels = _panels(cues, row_height=0.27)
    colors = ListedColormap(matplotlib.colormaps["viridis"](np.linspace(0, 0.92, 64)))
    for axes, part in panels:
        names, labels = list(part["cue"]), fit_all(part["label"], 54, 1)
        explanation = shap.Explanation(values[names].to_numpy(), data=measured[names].to_numpy(), feature_names=labels)
        with _seeded(seed), warnings.catch_warnings():
            warnings.filterwarnings("ignore", message="All-NaN")
            options = {"show": False, "plot_size": None, "color_bar": False, "s": 7 if len(rows) > 100 else 18}
            shap.plots.beeswarm(explanation, len(names), np.arange(len(names)), ax=axes, color=colors, **options)
        for dots in axes.collections:
            dots.set_rasterized(True)
        axes.set(xlabel="", ylim=(-0.7, len(names) - 0.3))
        axes.tick_params(labelsize=9, length=0)
    drawn = values[list(cues["cue"])].to_numpy()
    low, high = np.quantile(drawn, 0.001, method="lower"), np.quantile(drawn, 0.999, method="higher")
    if high > low:
        panels[-1][0].set_xlim(low - 0.05 * (high - low), high + 0.05 * (high - low))
    panels[-1][0].set_xlabel("Contribution to the score (SHAP value)", fontsize=9)
    scale = matplotlib.cm.ScalarMappable(cmap=colors)
    bar = figure.colorbar(
        scale, ax=[axes for axes, _ in panels], ticks=[0, 1], aspect=50, shrink=0.6, label="Cue value"
    )
    bar.set_ticklabels(["Low", "High"])
    return figure


@styled()
def dependence(data: Dataset, cues: pd.DataFrame, *, seed: int) -> Figure:
    """Each cue's SHAP value against its own value, for a sample of each system."""
    figure, grid = new_panels(len(cues))
    size = 2 * _DOTS // len(data.systems)
    samples = [sample_rows(data.side(system).rows, size, seed) for system in data.systems]
    for axes, cue in zip(grid, cues.to_dict("records"), strict=True):
        x, y = data.scored.cues[cue["cue"]].to_numpy(), explained(data)[cue["cue"]].to_numpy()
        for index, rows in enumerate(samples):
            look: dict[str, Any] = {"s": 6, "alpha": 0.45} if len(rows) > 100 else {"s": 18, "alpha": 0.8}
            marker = MARKERS[index % len(MARKERS)]
            axes.scatter(x[rows], y[rows], color=color(index), marker=marker, linewidth=0, rasterized=True, **look)
        axes.axhline(0, color=MUTED, linewidth=0.8)
        axes.set_title(fit(cue["part"], 36, 1), fontsize=8, color=MUTED, fontweight="normal")
        axes.set_xlabel(fit(cue["label"], 32))
        axes.set_ylabel("Contribution")
    handles = {
        system: Line2D([], [], color=color(index), marker=MARKERS[index % len(MARKERS)], linestyle="")
        for index, system in enumerate(data.systems[:9])
    }
    add_legend(figure, handles)
    return figure


@styled()
def selection_curve(curve: pd.DataFrame, selected: int) -> Figure:
    figure, (axes,) = new_figure(2.8)
    curve = curve.astype(float).sort_values("cues")
    axes.fill_between(curve["cues"], curve["low"], curve["high"], color=color(0), alpha=0.15, linewidth=0)
    axes.plot(curve["cues"], curve["pearson"], "o-", color=color(0), markersize=4)
    axes.axvline(selected, color=MUTED, linestyle="--", linewidth=1)
    axes.set(xlabel="Number of cues", ylabel="Held-out Pearson r")
    axes.grid(axis="y")
    return figure
