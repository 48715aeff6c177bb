"""The atlas as one figure: cue by corpus."""

from collections.abc import Mapping
from typing import Any

import matplotlib
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from feedback_model.report.render.cells import number
from feedback_model.report.render.drawing import INK, MUTED, RULE, fit, fit_all, new_figure, styled
from feedback_model.study.atlas import ONLY_LENGTH, REPLICATES, REVERSES, StudyAtlas

_PANELS = {REPLICATES: ("What replicates", 16), REVERSES: ("What reverses", 9), ONLY_LENGTH: ("What is only length", 6)}
_POOLED = "Pooled"
_SHADES = ScalarMappable(Normalize(-0.4, 0.4), matplotlib.colormaps["RdBu"])

Places = dict[tuple[str, str], float]


def shown_cues(atlas: StudyAtlas) -> dict[str, pd.DataFrame]:
    """The firmest cues of the reply itself for each verdict. A behaviour's share would repeat its presence."""
    cues = atlas.cues[atlas.cues["group"] == "reply"]
    cues = cues[~cues["cue"].str.replace(r"^(has|share)\.", "has.", regex=True).duplicated()]
    picked = {verdict: cues[cues["verdict"] == verdict].head(most) for verdict, (_, most) in _PANELS.items()}
    return {verdict: rows for verdict, rows in picked.items() if len(rows)}


def _places(corpora: pd.DataFrame) -> Places:
    """Where each kind of rater's corpora stand, with their pooled estimate last and a gap before the next kind."""
    places: Places = {}
    for gaps, (raters, part) in enumerate(corpora.groupby("raters", sort=False)):
        for title in (*part["title"], _POOLED):
            places[str(raters), title] = len(places) + gaps / 2
    return places


def _cell(axes: Axes, x: float, y: int, row: Mapping[Any, Any]) -> None:
    clear = row["low"] > 0 or row["high"] < 0
    box = Rectangle((x - 0.47, y - 0.46), 0.94, 0.92, facecolor="#f6f7f9", linewidth=0)
    text, ink = "L" if row["only_length"] else "·", MUTED
    if row["trained"]:
        box.set(hatch="/////", edgecolor=RULE, facecolor="white")
        text = number(row["effect"], "+.2f")
    elif clear:
        box.set_facecolor(tuple(_SHADES.to_rgba(row["effect"])))
        text, ink = number(row["effect"], "+.2f"), "white" if abs(row["effect"]) > 0.26 else INK
    elif row["title"] == _POOLED:
        text = number(row["effect"], "+.2f")
    axes.add_patch(box)
    weight = "bold" if row["title"] == _POOLED and clear else "normal"
    axes.text(x, y, text.replace("0.", "."), ha="center", va="center", fontsize=7.5, color=ink, weight=weight)


@styled()
def atlas_figure(atlas: StudyAtlas) -> Figure:
    """A panel per verdict. It needs at least one of `shown_cues`."""
    shown, places = shown_cues(atlas), _places(atlas.corpora)
    sizes = [len(rows) for rows in shown.values()]
    height = 1.9 + 0.21 * sum(sizes) + 0.3 * len(sizes)
    figure, panels = new_figure(height, rows=len(shown), height_ratios=sizes, sharex=True)
    cells = pd.concat([atlas.cells, atlas.pooled.assign(title=_POOLED, trained=False, only_length=False)])
    for axes, (verdict, cues) in zip(panels, shown.items(), strict=True):
        order = list(cues["cue"])
        for row in cells[cells["cue"].isin(order)].to_dict("records"):
            _cell(axes, places[row["raters"], row["title"]], order.index(row["cue"]), row)
        axes.set(xlim=(-0.5, max(places.values()) + 0.5), ylim=(len(order) - 0.5, -0.5), title=_PANELS[verdict][0])
        axes.set_yticks(range(len(order)), fit_all(cues["label"], 36, 1))
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
    names = [fit(title, 24, 1) for _, title in places]
    panels[-1].set_xticks(list(places.values()), names, rotation=45, ha="right", rotation_mode="anchor", color=INK)
    middles = pd.Series(places).groupby(level=0).mean()
    heading = panels[0].secondary_xaxis("top")
    heading.set_xticks(list(middles), [f"Rated by {raters}" for raters in middles.index], color=INK)
    heading.tick_params(length=0)
    heading.spines[:].set_visible(False)
    bar = figure.colorbar(_SHADES, ax=panels, location="bottom", shrink=0.5, aspect=35, extend="both")
    bar.set_label("Standard deviations of the rating per standard deviation of the cue")
    return figure
