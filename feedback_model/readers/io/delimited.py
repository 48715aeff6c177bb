"""CSV and TSV, with whichever separator and line ends they were saved."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

from feedback_model.outputs.table_formats import unguard_formula
from feedback_model.readers.io import limits
from feedback_model.readers.io.grid import HEADER_WITHIN, Grid, Rows, header_index, under_header
from feedback_model.readers.io.source import Source
from feedback_model.readers.reading import Reading
from feedback_model.readers.tables.columns import known_names

_KINDS = {",": "CSV", "\t": "TSV", ";": "CSV with semicolons", "|": "CSV with bars"}
_EXCEL_HINT = re.compile(r'"?sep=([,;\t|])"?\s*[\r\n]', re.IGNORECASE)
# How exporters keep a spreadsheet from reading 007 as a number.
_QUOTED_DIGITS = re.compile(r'="([0-9]+)"')


def first_rows(source: Source, separator: str) -> list[list[str]]:
    # The limit is the whole process's, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE))
    reader = csv.reader(io.StringIO(source.head, newline=""), delimiter=separator, skipinitialspace=True)
    return list(islice((row for row in reader if any(row)), HEADER_WITHIN))


def find_separator(source: Source, reading: Reading) -> str:
    """The separator that gives a header of known names, or failing that the most regular rows."""
    if reading.options.format == "tsv":
        return "\t"
    if hint := _EXCEL_HINT.match(source.head):
        return hint[1]

    def merit(separator: str) -> tuple[int, int, int]:
        rows = first_rows(source, separator)
        start = header_index(rows, reading)
        if not rows or len(rows[start]) < 2:
            return 0, 0, 0
        widths = Counter(map(len, rows[start:]))
        return known_names(rows[start], reading), widths[len(rows[start])], len(rows[start])

    return max(_KINDS, key=merit)


def find_header(source: Source, reading: Reading) -> tuple[list[str], list[str], bool]:
    """If this were a table: the lines above its header, the header, and whether nearly all rows are as wide."""
    separator = find_separator(source, reading)
    rows = first_rows(source, separator) or [[]]
    start = header_index(rows, reading)
    widths = [len(row) for row in rows[start:]]
    regular = widths[0] > 1 and len(widths) > 1 and widths.count(widths[0]) >= 0.9 * len(widths)
    return [separator.join(row) for row in rows[:start]], rows[start], regular


def read_delimited(source: Source, reading: Reading) -> Grid:
    separator = find_separator(source, reading)
    rows = first_rows(source, separator)
    header = rows[header_index(rows, reading)] if rows else []
    # Only a header typed as "id, speaker, text" shows that a space after the separator is not part of the text.
    spaced = len(header) > 1 and re.search(rf'{re.escape(separator)} +"?{re.escape(header[1])}', _top(source, header))
    dialect: dict[str, Any] = {"delimiter": separator, "skipinitialspace": bool(spaced), "strict": True}
    if separator == "\t" and not _quotes_pair_up(source, dialect):
        reading.remark("quotation marks were read as text, since they do not enclose whole cells")
        dialect["quoting"] = csv.QUOTE_NONE
    return under_header(_KINDS[separator], "line", _rows(source, dialect, reading), reading)


def _top(source: Source, header: list[str]) -> str:
    """The line that holds the header."""
    first, second = header[0].strip(), header[1].strip()
    return next((line for line in source.head.splitlines() if first in line and second in line), "")


def _quotes_pair_up(source: Source, dialect: dict[str, Any]) -> bool:
    """TSV is often written without any quoting, and then a message may begin with a quotation mark."""
    try:
        for _ in csv.reader(source.lines(""), **dialect):
            pass
    except csv.Error:
        return False
    return True


def _rows(source: Source, dialect: dict[str, Any], reading: Reading) -> Rows:
    # A file saved with Windows or old Mac line ends has them inside its messages too.
    first_end = re.search(r"\r*\n|\r", source.head)
    ending = first_end[0][-2:] if first_end else "\n"
    size, start, marked = 0, 1, False

    def lines() -> Iterator[str]:
        nonlocal size, marked
        for line in source.lines(""):
            size += len(line)
            if size > limits.LINE:
                problem = f"the row is longer than the limit of {limits.LINE:,} characters"
                raise reading.error(problem, f"line {start}", "Shorten it, or close its quotation mark.")
            marked = marked or "'" in line or "=" in line
            yield line[: -len(ending)] + "\n" if ending != "\n" and line.endswith(ending) else line

    reader = csv.reader(lines(), **dialect)
    if _EXCEL_HINT.match(source.head):
        next(reader)
    while True:
        size, start, marked = 0, reader.line_num + 1, False
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            problem = "a quotation mark is never closed" if "end of data" in str(error) else "a stray quotation mark"
            place = f"line {start}" if reader.line_num == start else f"lines {start} to {reader.line_num}"
            reading.invalid(problem, place, 'Enclose the whole cell in quotes, and write each one inside it as "".')
            continue
        yield start, [_unguarded(cell) if cell[:1] in "'=" else cell for cell in cells] if marked else cells


def _unguarded(cell: str) -> str:
    digits = _QUOTED_DIGITS.fullmatch(cell)
    return digits[1] if digits else unguard_formula(cell)
