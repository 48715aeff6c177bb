"""Fit a table to the width of a sheet of paper. Widths are in ems, so they hold for any size of type."""

import re
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from feedback_model.report.render.cells import Grid, printable, shortened

GUTTER = 0.8
# A longer run of letters, such as a checksum, may break anywhere.
LONGEST_WORD = 16
# One cell must not outgrow a page.
_LONGEST_CELL = 400
# A column of words is not squeezed below this, so that it still reads as text.
_NARROWEST_TEXT = 8.0
_INTERVAL = re.compile(r"(\[[+−]?[\d.]{1,8}%?,) (?=[+−]?[\d.]{1,8}%?\])")
_NAMING_COLUMNS = 2


@dataclass(frozen=True)
class Panel:
    """Columns that fit side by side. `wrapped` says whether any cell needs more than one line."""

    grid: Grid
    widths: list[float]
    wrapped: bool

    @property
    def lines(self) -> int:
        """A generous count of the lines that the panel takes."""
        rows = [self.grid.headings, *self.grid.rows]
        return sum(max(_lines(cell, width) for cell, width in zip(row, self.widths, strict=True)) for row in rows)


def _lines(text: str, width: float) -> int:
    needed = text_width(text) / width
    return 1 if needed <= 1 else int(1.3 * needed) + 1


def _character_width(character: str) -> float:
    if character in " \u00a0.,:;'’|[]()ijl":
        return 0.36
    if character in "mMW%" or ord(character) > 0x2E7F:
        return 1.0
    return 0.83 if character.isupper() or character in "w+−±<>=&…" else 0.55


def text_width(text: str) -> float:
    """A little more than the text takes in Computer Modern or Times."""
    return sum(map(_character_width, text))


def _longest_word(text: str) -> float:
    return max(text_width(word if "\u00a0" in word else word[:LONGEST_WORD]) for word in re.split(r" |(?<=-)", text))


def _tidy_cell(text: str) -> str:
    """On one line and not too long. An interval does not break between its ends."""
    return _INTERVAL.sub("\\1\u00a0", shortened(" ".join(printable(text).split()), _LONGEST_CELL))


def _tidy(grid: Grid) -> Grid:
    headings, *rows = (list(map(_tidy_cell, row)) for row in [grid.headings, *grid.rows])
    return Grid(headings, grid.numeric, rows)


def _bounds(grid: Grid) -> np.ndarray:
    """Three widths for each column: with every cell wrapped, with all but the numbers wrapped, and with none."""
    bounds = []
    for index, heading in enumerate(grid.headings):
        cells = {row[index] for row in grid.rows}
        body = max(map(text_width, cells), default=0)
        least = max(1.0, *map(_longest_word, {heading, *cells}))
        if not grid.numeric[index]:
            least = max(least, min(body, _NARROWEST_TEXT))
        snug = max(least, body) if grid.numeric[index] else least
        bounds.append((least, snug, max(snug, body, text_width(heading))))
    return np.array(bounds).reshape(-1, 3)


def _panel(grid: Grid, bounds: np.ndarray, width: float) -> Panel:
    room = width - GUTTER * len(bounds)
    least, snug, whole = bounds.T
    if whole.sum() <= room:
        return Panel(grid, whole.tolist(), wrapped=False)
    low, high = (snug, whole) if snug.sum() <= room else (least, snug)
    widths = low + (high - low) * max(room - low.sum(), 0) / max((high - low).sum(), 1e-9)
    return Panel(grid, widths.tolist(), wrapped=True)


def fit_table(grid: Grid, width: float) -> list[Panel]:
    """Wrap the cells. Columns that still do not fit go on in another panel, which repeats those that name a row."""
    grid = _tidy(grid)
    bounds = _bounds(grid)
    naming = list(takewhile(lambda column: column == 0 or not grid.numeric[column], range(len(bounds))))[
        :_NAMING_COLUMNS
    ]
    groups: list[list[int]] = [[]]
    for column in range(len(bounds)):
        if (bounds[[*groups[-1], column], 0] + GUTTER).sum() > width and len(groups[-1]) > len(naming):
            groups.append(list(naming))
        groups[-1].append(column)
    return [_panel(grid.take(group), bounds[group], width) for group in groups if group]
