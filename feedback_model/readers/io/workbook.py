"""The sheets of an .xlsx file as grids."""

import datetime
import re
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import repeat
from typing import Any

from feedback_model.errors import InputError
from feedback_model.notices import warn
from feedback_model.outputs.table_formats import unguard_formula
from feedback_model.readers.errors import NotATranscript
from feedback_model.readers.io.archives import Archive
from feedback_model.readers.io.grid import Grid, Rows, under_header
from feedback_model.readers.reading import Reading
from feedback_model.readers.values import shown, well_formed

WORKBOOK = "xl/workbook.xml"
_LAST_ROW = 1_048_576
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >]")
_ESCAPE = re.compile(r"_x(00[01][0-9A-Fa-f]|D[89A-F][0-9A-F]{2})_")


@contextmanager
def _refusing_damage(reading: Reading) -> Iterator[None]:
    try:
        # openpyxl warns of styles and extensions that it would lose on saving.
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error of its own, and raises whatever a damaged part leads to.
        raise reading.error(f"the workbook is damaged ({str(error)[:200]})", fix="Save it again.") from None


def _has_formulas(archive: Archive) -> bool:
    for name in archive.names:
        if name.startswith("xl/worksheets/") and name.endswith(".xml"):
            with archive.member(name).open() as file:
                tail = b""
                while chunk := file.read(1 << 20):
                    if _FORMULA.search(tail + chunk):
                        return True
                    tail = chunk[-16:]
    return False


def workbook_grids(archive: Archive, reading: Reading) -> Iterator[tuple[str, Grid]]:
    """The name and grid of each visible sheet that is not empty."""
    from openpyxl import load_workbook

    for name in archive.names:
        archive.count(name)
    with ExitStack() as stack:
        # A cell has either its value or its formula, by how the workbook was opened.
        books = []
        for values in (True, False) if _has_formulas(archive) else (True,):
            stream = stack.enter_context(archive.source.open())
            with _refusing_damage(reading):
                books.append(load_workbook(stream, read_only=True, data_only=values, keep_links=False))
            stack.callback(books[-1].close)
        for sheets in zip(*(book.worksheets for book in books), strict=True):
            title = sheets[0].title
            if sheets[0].sheet_state != "visible":
                warn(f"{reading.file}: passed over the hidden sheet {shown(title)}.")
                continue
            unit = f"sheet {shown(title)}, row" if len(books[0].worksheets) > 1 else "row"
            try:
                grid = under_header("xlsx", unit, _rows(sheets, unit, reading), reading)
            except NotATranscript:
                continue
            yield title, grid


def _rows(sheets: tuple[Any, ...], unit: str, reading: Reading) -> Rows:
    for sheet in sheets:
        # Other programs than Excel often state a wrong size.
        sheet.reset_dimensions()
    formulas = sheets[1].iter_rows(values_only=True) if len(sheets) > 1 else repeat(())
    rows = zip(sheets[0].iter_rows(), formulas, strict=False)
    width = 0
    for number in range(1, _LAST_ROW + 2):
        with _refusing_damage(reading):
            cells, typed = next(rows, (None, ()))
            if cells is None:
                return
            values = [_value(cell) for cell in cells]
        for index, formula in enumerate(typed):
            # Excel takes a message such as "=) thanks" or "-ok" for a formula, which then has no value.
            if isinstance(formula, str) and formula.startswith("=") and _is_unset(cells[index]):
                values[index] = formula
                reading.note("formulas without a value, read as the text that was typed", f"{unit} {number}")
        while values and values[-1] == "":
            values.pop()
        width = max(width, len(values))
        if values:
            yield number, values + [""] * (width - len(values))
    raise reading.error(f"the sheet has more than Excel's {_LAST_ROW:,} rows", fix="Save it as CSV.")


def _is_unset(cell: Any) -> bool:
    return cell.data_type == "e" or (cell.value is None and cell.data_type == "n")


def _value(cell: Any) -> Any:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        if "_x" in value:
            value = well_formed(_ESCAPE.sub(lambda found: chr(int(found[1], 16)), value))
        return unguard_formula(value.replace("\r\n", "\n"))
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return str(value)
    if type(value) is int and abs(value) >= 10**15:
        # Excel keeps 15 digits. As a float, a rounded id is recognised and refused.
        return float(value)
    if type(value) is int and re.fullmatch("00+", cell.number_format):
        return str(value).zfill(len(cell.number_format))
    return value
