"""Numbers and tables as text, for the page and for LaTeX."""

import math
import re
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from feedback_model.report.render.page import Table

MISSING = "–"
_ROWS_A_PAGE = 40
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff\ufffe\uffff]")
_LATEX = str.maketrans(
    {
        **{mark: "\\" + mark for mark in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # After a row's closing \\ or a rule, a bare [ or * would be read as its argument.
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
        "−": "$-$",
        "–": "--",
        "±": r"$\pm$",
        "†": r"\dag{}",
        "‡": r"\ddag{}",
        "ρ": r"$\rho$",
        "↑": r"$\uparrow$",
        "↓": r"$\downarrow$",
    }
)


def printable(text: str) -> str:
    """Replace the control characters that XML, and so SVG, forbids."""
    return _CONTROL.sub("\ufffd", text)


def number(value: Any, spec: str = ".3f") -> str:
    """A number with a true minus sign, or a dash when it is undefined. The format `"p"` is for p-values.

    >>> number(-0.5, "+.2f"), number(None), number(0.00001, "p")
    ('−0.50', '–', '<0.001')
    """
    if pd.isna(value) or not math.isfinite(value):
        return MISSING
    if spec == "p":
        return "<0.001" if value < 0.001 else f"{value:.3f}"
    text = format(int(value) if spec.endswith("d") else value, spec)
    if not any(digit in text for digit in "123456789"):
        text = text.lstrip("+-")
    return text.replace("-", "−")


def count(n: int, noun: str, plural: str = "") -> str:
    """`count(1200, "reply", "replies")` is "1,200 replies"."""
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"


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


def _latex(text: str) -> str:
    return " ".join(printable(text).split()).translate(_LATEX)


def to_latex(table: Table, label: str) -> str:
    """A `table` with booktabs rules, or a `longtable` when it would not fit on a page."""
    grid = to_grid(table)
    head, *body = (" & ".join(map(_latex, row)) + r" \\" for row in [grid.headings, *grid.rows])
    align = "".join("r" if numeric else "l" for numeric in grid.numeric)
    caption = rf"\caption{{{_latex(f'{table.caption} {table.note}')}}}\label{{tab:{label}}}"
    top = [r"\toprule", head, r"\midrule"]
    if len(body) > _ROWS_A_PAGE:
        start = [r"\begingroup\footnotesize", rf"\begin{{longtable}}{{{align}}}", caption + r" \\"]
        lines = [*start, *top, r"\endfirsthead", *top, r"\endhead", *body, r"\bottomrule", r"\end{longtable}\endgroup"]
    else:
        start = [r"\begin{table}\centering\footnotesize", caption, rf"\begin{{tabular}}{{{align}}}"]
        lines = [*start, *top, *body, r"\bottomrule", r"\end{tabular}", r"\end{table}"]
    return "\n".join(lines) + "\n"
