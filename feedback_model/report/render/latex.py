"""A table as LaTeX that fits an A4 page, with no packages but `booktabs` and `longtable`."""

import re

from feedback_model.report.render.cells import printable, to_grid
from feedback_model.report.render.page import Table
from feedback_model.report.render.paper import GUTTER, LONGEST_WORD, Panel, fit_table

# The ems in a line at each size, in the narrowest of `article`'s layouts for 10, 11 and 12 points.
_LINES = {r"\footnotesize": 39.0, r"\scriptsize": 45.0}
_LINES_A_PAGE = 36
_ESCAPES = str.maketrans(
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
        "≤": r"$\leq$",
        "≥": r"$\geq$",
        "²": "$^2$",
        "†": r"\dag{}",
        "‡": r"\ddag{}",
        "ρ": r"$\rho$",
        "τ": r"$\tau$",
        "↑": r"$\uparrow$",
        "↓": r"$\downarrow$",
        "\u00a0": "~",
        "\u200b": r"\hspace{0pt}",
    }
)


def _escaped(text: str) -> str:
    return re.sub(r"[^\S\u00a0]+", " ", printable(text)).strip().translate(_ESCAPES)


def _breakable(text: str) -> str:
    """Let a word that is too long for a column break between any two characters."""
    return _escaped(re.sub(rf"[^\s-]{{{LONGEST_WORD + 1},}}", lambda word: "\u200b".join(word[0]), text))


def _share(width: float, line: float) -> str:
    """Rounded down, so that a row's shares never add up to more than the line."""
    return rf"{int(10_000 * width / line) / 10_000}\linewidth"


def _rows(panel: Panel, line: float) -> tuple[str, list[str]]:
    """The columns' specification, and the rows from the headings on."""
    grid = panel.grid
    rows = [grid.headings, *grid.rows]
    if not panel.wrapped:
        align = "".join("r" if numeric else "l" for numeric in grid.numeric)
        return align, [" & ".join(map(_escaped, row)) + r" \\" for row in rows]
    align = "".join(f"p{{{_share(width, line)}}}" for width in panel.widths)
    ragged = [r"\raggedleft " if numeric else r"\raggedright " for numeric in grid.numeric]
    cells = ([side + _breakable(cell) for side, cell in zip(ragged, row, strict=True)] for row in rows)
    return align, [" & ".join(row) + r" \tabularnewline" for row in cells]


def _table(panel: Panel, size: str, caption: str, label: str) -> list[str]:
    align, (head, *body) = _rows(panel, _LINES[size])
    small = rf"{size}\setlength{{\tabcolsep}}{{{_share(GUTTER / 2, _LINES[size])}}}"
    title = rf"\caption{{{_breakable(caption)}}}\label{{tab:{label}}}"
    top = [r"\toprule", head, r"\midrule"]
    if panel.lines + len(caption) // 50 > _LINES_A_PAGE:
        start = [rf"\begingroup{small}\setlength{{\LTcapwidth}}{{\linewidth}}", rf"\begin{{longtable}}{{{align}}}"]
        heads = [title + r" \\", *top, r"\endfirsthead", *top, r"\endhead"]
        return [*start, *heads, *body, r"\bottomrule", r"\end{longtable}\endgroup"]
    start = [rf"\begin{{table}}\centering{small}", title + r"\smallskip", rf"\begin{{tabular}}{{{align}}}"]
    return [*start, *top, *body, r"\bottomrule", r"\end{tabular}", r"\end{table}"]


def to_latex(table: Table, label: str) -> str:
    """A `table` with booktabs rules, or a `longtable` if it is long. One that is too wide is continued in another."""
    grid, lines = to_grid(table), []
    size, panels = min(((size, fit_table(grid, line)) for size, line in _LINES.items()), key=lambda it: len(it[1]))
    for index, panel in enumerate(panels, 1):
        caption = f"{table.caption} {table.note if index == 1 else '(Continued.)'}"
        lines += _table(panel, size, caption, label if index == 1 else f"{label}:{index}")
    return "\n".join(lines) + "\n"
