"""Numbers and tables as text."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from feedback_model.report.render.page import Table

MISSING = "–"
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Replace the control characters that XML, and so SVG, forbids."""
    return _CONTROL.sub("\ufffd", text)


def number(value: Any, spec: str = ".3f") -> str:
    """A number with a true minus sign, or a dash when it is undefined.

    The format `"p"` is for p-values, and `"apa_p"` writes them without the leading zero.

    >>> number(-0.5, "+.2f"), number(None), number(0.00001, "p")
    ('−0.50', '–', '<0.001')
    """
    if pd.isna(value) or not math.isfinite(value):
        return MISSING
    if spec == "p":
        return "<0.001" if value < 0.001 else f"{value:.3f}"
    if spec == "apa_p":
        return number(value, "p").replace("<0.", "< .").removeprefix("0")
    text = format(int(value) if spec.endswith("d") else value, spec)
    if not any(digit in text for digit in "123456789"):
        text = text.lstrip("+-")
    return text.replace("-", "−")


def count(n: int, noun: str, plural: str = "") -> str:
    """`count(1200, "reply", "replies")` is "1,200 replies"."""
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[:most].rstrip() + "…"


def _cell(value: Any, spec: str | None) -> str:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, Real):
        return number(value, spec or (",d" if isinstance(value, Integral) else ".3f"))
    return MISSING if value is None or value is pd.NA else str(value)


@dataclass(frozen=True)
class Grid:
    """A table's cells as they are printed."""

    headings: list[str]
    numeric: list[bool]
    rows: list[list[str]]

    def take(self, columns: Sequence[int]) -> "Grid":
        headings, *rows = ([row[index] for index in columns] for row in [self.headings, *self.rows])
        return Grid(headings, [self.numeric[index] for index in columns], rows)


def to_grid(table: Table, *, limit: int | None = None) -> Grid:
    frame = table.frame.iloc[:limit]
    bounds = {name for pair in table.intervals.values() for name in pair}
    columns = table.columns or {name: str(name).replace("_", " ") for name in frame.columns if name not in bounds}
    if frame.empty:
        return Grid(list(columns.values()), [False] * len(columns), [])
    cells = [_column(table, frame, name) for name in columns]
    numeric = [name in table.formats or frame[name].dtype.kind in "iuf" for name in columns]
    return Grid(list(columns.values()), numeric, [list(row) for row in zip(*cells, strict=True)])


def _column(table: Table, frame: pd.DataFrame, name: str) -> list[str]:
    spec = table.formats.get(name)
    cells = [_cell(value, spec) for value in frame[name]]
    if name not in table.intervals:
        return cells
    low, high = (frame[bound] for bound in table.intervals[name])
    return [
        cell if pd.isna(start) or pd.isna(stop) else f"{cell} [{_cell(start, spec)}, {_cell(stop, spec)}]"
        for cell, start, stop in zip(cells, low, high, strict=True)
    ]
