"""A figure as files, and as a narrow copy that is legible on a phone."""

import copy
import io
from dataclasses import dataclass

from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import AutoLocator, FixedLocator, MaxNLocator
from matplotlib.transforms import Bbox

from feedback_model.report.render.cells import printable
from feedback_model.report.render.drawing import fit, fit_all, styled

# Inches. A phone shows them at about 92 pixels each, which makes 9-point text over 11 pixels high.
_PHONE = 3.9
_LINE, _FRAME, _LEAST_PANEL = 0.15, 0.75, 1.9


@dataclass(frozen=True)
class Image:
    """An SVG, with its size in pixels at 100 an inch."""

    svg: bytes
    width: int
    height: int


def _svg(figure: Figure) -> Image:
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", dpi=150, metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    width, height = (round(inches * 100) for inches in figure.get_size_inches())
    return Image(printable(svg.getvalue().decode()).encode(), width, height)


def _lay_out(figure: Figure) -> None:
    """Place the panels once, and not for each format. The solver's last digits differ from run to run, so they go."""
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    figure.set_layout_engine(None)
    for axes in figure.axes:
        axes.set_position(Bbox(axes.get_position(original=True).get_points().round(5)))
        axes.set_in_layout(True)


@styled()
def render(figure: Figure) -> tuple[Image, bytes]:
    """The figure as SVG and as PNG, with no date in either."""
    for text in figure.findobj(Text):
        text.set_parse_math(False)
    _lay_out(figure)
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=200, metadata={"Software": None})
    return _svg(figure), png.getvalue()


def _unwrapped(text: str) -> str:
    return text.replace("-\n", "-").replace("\n", " ")


def _row_labels(axes: Axes) -> list[str]:
    """The names along the vertical axis, if it has names and not numbers."""
    axis = axes.yaxis
    named = isinstance(axis.get_major_locator(), FixedLocator)
    return [_unwrapped(it) for it in axis.get_major_formatter().format_ticks(list(axes.get_yticks()))] if named else []


def _narrow(axes: Axes) -> float:
    """Wrap a panel's words for a phone. Gives the height that its rows then need."""
    labels = fit_all(_row_labels(axes), 24, 3)
    room = 26 if labels else 42
    if labels:
        axes.set_yticks(axes.get_yticks(), labels)
    if isinstance(axes.xaxis.get_major_locator(), AutoLocator):
        axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    axes.xaxis.label.set_text(fit(_unwrapped(axes.get_xlabel()), room, 5))
    for title in axes.get_children():
        if isinstance(title, Text) and title.get_text() and title.get_text() == axes.get_title("left"):
            title.set_text(fit(_unwrapped(title.get_text()), room - 4, 3))
    lines = max((label.count("\n") + 1 for label in labels), default=0)
    return (len(labels) * (lines + 0.5) + axes.get_xlabel().count("\n") * bool(labels)) * _LINE


def _stack_legends(figure: Figure) -> float:
    """Put each legend's entries under one another. Gives their height."""
    # A copied legend's `remove` would take it off the original figure.
    height, legends, figure.legends = 0.0, figure.legends, []
    for legend in legends:
        labels = [text.get_text() for text in legend.get_texts()]
        figure.legend([it for it in legend.legend_handles if it], labels, loc="outside upper left")
        height += sum(label.count("\n") + 1.4 for label in labels) * _LINE
    return height


@styled()
def render_for_phone(original: Figure) -> Image:
    """The same plot with its panels in one column and its labels wrapped."""
    figure = copy.deepcopy(original)
    figure.set_layout_engine("constrained")
    places = {axes: place for axes in figure.axes if (place := axes.get_subplotspec())}
    rows, columns = next(iter(places.values())).get_geometry()[:2]
    needed = [_narrow(axes) for axes in places]
    height = figure.get_figheight()
    if columns > 1:
        heights = [max(least + _FRAME, height / rows - 0.3, 0 if least else _LEAST_PANEL) for least in needed]
        column = figure.add_gridspec(len(places), 1, height_ratios=heights)
        for index, axes in enumerate(places):
            axes.set_subplotspec(column[index])
            axes.tick_params(labelleft=True, labelbottom=True)
        height = sum(heights)
    else:
        height = max(height, sum(needed) + _FRAME * len(places))
    figure.set_size_inches(_PHONE, height + _stack_legends(figure))
    _lay_out(figure)
    return _svg(figure)


def labels_of(figure: Figure) -> list[str]:
    """What a figure's axes, rows and legends are called."""
    labels = [label for axes in figure.axes for label in (*_row_labels(axes), axes.get_xlabel(), axes.get_ylabel())]
    labels += [axes.get_title("left") for axes in figure.axes]
    labels += [text.get_text() for legend in figure.legends for text in legend.get_texts()]
    return list(dict.fromkeys(_unwrapped(label).strip() for label in labels if label))


@styled()
def missing_characters(figure: Figure) -> set[str]:
    """The characters in a figure that its font lacks."""
    known = font_manager.get_font(font_manager.findfont(font_manager.FontProperties())).get_charmap()
    written = {character for text in figure.findobj(Text) for character in text.get_text()}
    return {character for character in written if ord(character) not in known and not character.isspace()}
