"""Rows under a header, whichever kind of file they came from."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from feedback_model.readers.errors import NotATranscript
from feedback_model.readers.io import limits
from feedback_model.readers.reading import Reading
from feedback_model.readers.tables.columns import USUAL, known_names
from feedback_model.readers.values import as_text, is_blank, is_missing, plain, shown

Rows = Iterator[tuple[int, list[Any]]]
HEADER_WITHIN = 50
_NUMBER = re.compile(r"[+-]?\d[\d.,:]*+")
_UNIT = re.compile(r"\D.{0,19}|\d+ ?(?:-|–|to) ?\d+")
_NOT_SAID = re.compile(r"[-–—]?|\(.{1,20}\)|\[.{1,20}\]|(?:free )?text|string|str|chr|id", re.IGNORECASE)


@dataclass
class Grid:
    """`rows` gives each row's number and its cells, as many as `header` has, and can be read once.

    A cell is a plain Python value: "" if it is empty, and None if the row does not have it at all.
    """

    kind: str
    unit: str
    header: list[str]
    rows: Rows

    def sample(self, size: int = 200) -> list[list[Any]]:
        """The first rows, which stay in `rows`."""
        first, characters = [], 0
        for row in islice(self.rows, size):
            first.append(row)
            characters += sum(len(cell) for cell in row[1] if isinstance(cell, str))
            if characters > limits.MESSAGE:
                break
        self.rows = chain(first, self.rows)
        return [cells for _, cells in first]


def header_index(rows: Sequence[Sequence[Any]], reading: Reading) -> int:
    """Which of a sheet's first rows is the header, below any title."""
    texts = [[as_text(cell) for cell in row if not is_blank(cell)] for row in rows]
    widest = max(map(len, texts), default=0)
    for index, cells in enumerate(texts):
        known = known_names(cells, reading)
        if known >= 2 and len(cells) * 2 >= widest:
            return index
    # With unfamiliar names, the header is the first row about as full as the fullest. An index column has no name.
    for index, cells in enumerate(texts):
        if len(cells) >= widest - (widest > 2 and is_blank(rows[index][0] if cells else "x")) and cells:
            break
        if len(cells) >= 2 and (known_names(cells, reading) or all(map(reading.roles.of, cells))):
            break
    else:
        return 0
    return index


def under_header(kind: str, unit: str, rows: Rows, reading: Reading) -> Grid:
    """The grid in rows that may have a title above the header, empty rows, and the header again further down."""
    rows = (row for row in rows if not all(map(is_blank, row[1])))
    grid = Grid(kind, unit, [], rows)
    first = grid.sample(HEADER_WITHIN)
    if not first:
        raise NotATranscript("this is empty", file=reading.file, fix="Check that it was saved.")
    for number, cells in islice(grid.rows, header_index(first, reading)):
        title = " ".join(as_text(cell) for cell in cells if not is_blank(cell))
        reading.note("rows above the header, left out", f"{unit} {number}, {shown(title)}")
    number, cells = next(grid.rows)
    header = distinct([as_text(cell) for cell in cells], reading)
    further = _further_headers(header, grid.sample(2))
    for number, _ in islice(grid.rows, further):
        reading.note("further rows of the header, left out", f"{unit} {number}")
    if _starts_with_units(grid.sample(20)):
        reading.note("rows of units under the header, left out", f"{unit} {next(grid.rows)[0]}")
    return Grid(kind, unit, header, _fitted(grid.rows, cells, unit, reading))


def _further_headers(header: list[str], below: list[list[Any]]) -> int:
    """Survey tools such as Qualtrics put each question's wording under its name, and may add a row of import ids."""
    for count, cells in enumerate(below, 1):
        if any("ImportId" in as_text(cell)[:12] for cell in cells):
            return count
    pairs = [(name, as_text(cell)[:100]) for name, cell in zip(header, below[0] if below else (), strict=False)]
    return int(sum(name != cell and plain(name) == plain(cell) != "" for name, cell in pairs) >= 2)


def _starts_with_units(rows: list[list[Any]]) -> bool:
    """Whether the first row has a unit above a column of numbers, and nothing that could have been said."""
    found = False
    for first, *below in zip(*([as_text(cell).strip() for cell in row] for row in rows), strict=False):
        numbers = [_NUMBER.fullmatch(cell) for cell in below if not is_missing(cell)]
        if numbers and all(numbers) and _UNIT.fullmatch(first) and (first == "-" or not is_missing(first)):
            found = True
        elif not _NOT_SAID.fullmatch(first):
            return False
    return found


def distinct(header: Sequence[str], reading: Reading) -> list[str]:
    """Column names made unique. One of our own that occurs twice is refused, since either could be meant."""
    if len(header) > limits.COLUMNS:
        raise reading.error(f"there are more columns than the limit of {limits.COLUMNS:,}", fix="Remove some.")
    used: dict[str, None] = {}
    for position, given in enumerate(header, 1):
        name = given.strip().lstrip("\ufeff") or f"column_{position}"
        if name in used and any(plain(name) in usual for usual in USUAL.values()):
            raise reading.error(f"two columns are named {shown(name)}", "header", "Rename or remove one.")
        while name in used:
            name = f"{name}_{position}"
        used[name] = None
    return list(used)


def _fitted(rows: Rows, header: list[Any], unit: str, reading: Reading) -> Rows:
    width = len(header)
    for number, cells in rows:
        if len(cells) > width:
            if extra := [cell for cell in islice(cells, width, None) if cell != "" and not is_blank(cell)]:
                problem = f"the row has more cells than the header's {width}, such as {shown(extra[0])}"
                fix = "Put text that holds the separator in double quotes, or give the column a name."
                reading.invalid(problem, f"{unit} {number}", fix)
                continue
            del cells[width:]
        elif len(cells) < width:
            cells += [None] * (width - len(cells))
        if cells[-1] == header[-1] and cells[1:] == header[1:] and as_text(cells[0]).lstrip("\ufeff") == header[0]:
            reading.note("repeats of the header, left out", f"{unit} {number}")
        elif cells[0] == "```" and all(map(is_blank, cells[1:])):
            reading.note("Markdown fences, left out", f"{unit} {number}")
        else:
            yield number, cells
