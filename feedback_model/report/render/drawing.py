"""The look that all figures share, and the interval plot that most of them are."""

import math
import textwrap
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import groupby, takewhile
from typing import Any

import matplotlib
import matplotlib.style
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from feedback_model.report.render.cells import printable

# Okabe and Ito's colours, which stay apart under the common colour-vision deficiencies. Markers repeat the coding.
COLORS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#999999")
MARKERS = ("o", "s", "D", "^", "v", "P", "X")
INK, MUTED, RULE = "#1f2933", "#5b6673", "#dde2e8"
WIDTH = 8.4

_STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=COLORS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": MUTED,
    "axes.labelcolor": INK,
    "axes.axisbelow": True,
    "axes.titlesize": 9.5,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "font.size": 9,
    "grid.color": RULE,
    "legend.frameon": False,
    "text.color": INK,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "ytick.labelcolor": INK,
    # A name such as "$5 plan" is text, not a formula.
    "text.parse_math": False,
    # Text stays text, so that it can be edited and any script shows; the salt makes ids repeat from run to run.
    "svg.fonttype": "none",
    "svg.hashsalt": "feedback-model",
}


@contextmanager
def styled() -> Iterator[None]:
    """Draw in the report's style, whatever the user's own. Use as `@styled()` on a function that makes a figure."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        # Matplotlib warns for each character on each draw. `write_page` says it once.
        warnings.filterwarnings("ignore", message="Glyph .* missing from|Matplotlib currently does not support")
        yield


def new_figure(height: float, *, rows: int = 1, columns: int = 1, **options: Any) -> tuple[Figure, list[Axes]]:
    """A figure as wide as the page and `height` inches high, and its axes in reading order."""
    figure = Figure(figsize=(WIDTH, height), layout="constrained")
    return figure, list(figure.subplots(rows, columns, squeeze=False, **options).flat)


def new_panels(count: int, *, columns: int = 3, height: float = 2.1, **options: Any) -> tuple[Figure, list[Axes]]:
    """Exactly `count` panels, each `height` inches high, in rows that are all full: a shorter row has wider panels."""
    rows = np.array_split(np.arange(count), math.ceil(count / columns))
    cells = math.lcm(*map(len, rows))
    figure = Figure(figsize=(WIDTH, 0.5 + height * len(rows)), layout="constrained")
    mosaic: Any = [np.repeat(row, cells // len(row)).tolist() for row in rows]
    panels = figure.subplot_mosaic(mosaic, **options)
    return figure, [panels[index] for index in range(count)]


def color(index: int) -> str:
    return COLORS[index % len(COLORS)]


def fit(text: object, width: int = 44, lines: int = 2) -> str:
    """Wrap a label, and cut one that would crowd out the plot."""
    wrapped = textwrap.wrap(printable(str(text)), width)
    if len(wrapped) > lines:
        wrapped[lines - 1 :] = [wrapped[lines - 1][: width - 1] + "…"]
    return "\n".join(wrapped)


def _told_apart(text: str, alike: set[str], kept: int) -> str:
    """The start of a name, and the places at which it parts from each of the others."""
    shown = set(range(kept))
    for other in alike - {text}:
        place = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(text, other, strict=False))))
        shown.update(range(place - kept, place + kept))
    runs = groupby(enumerate(text), key=lambda item: item[0] in shown)
    return "".join("".join(character for _, character in run) if keep else "…" for keep, run in runs)


def fit_all(names: Iterable[object], width: int = 44, lines: int = 2) -> list[str]:
    """`fit` each name. Names that would then read alike keep the parts that differ.

    >>> fit_all(["counselor-bot-with-memory-v1", "counselor-bot-with-memory-v2"], 16, 1)
    ['coun…ry-v1', 'coun…ry-v2']
    """
    texts = [" ".join(str(name).split()) for name in names]
    alike: dict[str, set[str]] = {}
    for text in texts:
        alike.setdefault(fit(text, width, lines), set()).add(text)
    labels = {
        text: label if len(group) == 1 else fit(_told_apart(text, group, width // 4), width, len(text))
        for label, group in alike.items()
        for text in group
    }
    return [labels[text] for text in texts]


def add_legend(figure: Figure, handles: Mapping[str, Any]) -> None:
    # Matplotlib hides a label that starts with an underscore.
    labels = [" " + label for label in fit_all(handles, 34)]
    figure.legend(list(handles.values()), labels, loc="outside upper center", ncols=min(len(labels), 3))


def draw_intervals(
    axes: Axes, frame: pd.DataFrame, *, series: Sequence[str] = (), dodge: bool = True
) -> dict[str, Any]:
    """Draw the columns `label, value, low, high` and optionally `series`. Gives the legend's handles.

    `series` fixes the order, and so the colours. `dodge` sets a label's series a little apart.
    """
    labels = list(dict.fromkeys(frame["label"]))
    kinds = frame["series"] if "series" in frame else pd.Series("", index=frame.index)
    order = list(dict.fromkeys([*series, *kinds]))
    present = [name for name in order if (kinds == name).any()]
    handles = {}
    for slot, name in enumerate(present):
        part, index = frame[kinds == name], order.index(name)
        shift = 0.7 * ((slot + 0.5) / len(present) - 0.5) if dodge else 0
        y = np.array([labels.index(label) for label in part["label"]]) + shift
        low, high, value = (part[column].astype(float) for column in ("low", "high", "value"))
        axes.hlines(y, low, high, color=color(index), linewidth=1.6)
        (handles[name],) = axes.plot(value, y, MARKERS[index % len(MARKERS)], color=color(index), markersize=5)
    axes.set_yticks(range(len(labels)), fit_all(labels))
    axes.set_ylim(max(len(labels), 1) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
    return handles


@styled()
def interval_plot(
    frame: pd.DataFrame, *, xlabel: str, line: float | None = 0.0, band: float | None = None, series: Sequence[str] = ()
) -> Figure:
    """A dot and its interval for each row of `label, value, low, high` and optionally `series`.

    `line` is drawn for reference, and `band` shades that distance on each side of it.
    """
    labels = frame["label"].nunique()
    figure, (axes,) = new_figure(1.0 + 0.2 * labels + 0.13 * len(frame))
    handles = draw_intervals(axes, frame, series=series)
    if line is not None:
        axes.axvline(line, color=MUTED, linewidth=0.8, zorder=1)
    if band:
        axes.axvspan((line or 0) - band, (line or 0) + band, color=RULE, alpha=0.5, linewidth=0, zorder=0)
    axes.set_xlabel(fit(xlabel, 80))
    if "series" in frame and handles:
        add_legend(figure, handles)
    return figure
