"""Any tabular file as a grid or a DataFrame, for tables that are not transcripts: alternatives, metadata, ratings."""

from __future__ import annotations

import os
from dataclasses import replace
from typing import TYPE_CHECKING

from feedback_model.notices import warn
from feedback_model.readers.detect import grids_of
from feedback_model.readers.io.encoding import UTF_8
from feedback_model.readers.io.frames import is_frame, read_frame
from feedback_model.readers.io.grid import Grid
from feedback_model.readers.io.source import Source, open_source, without_gzip
from feedback_model.readers.reading import Reading
from feedback_model.readers.tables.columns import known_names
from feedback_model.readers.values import as_text, shown

if TYPE_CHECKING:
    import pandas as pd


def open_grid(sheet: str | os.PathLike[str] | Source | pd.DataFrame, reading: Reading) -> Grid:
    """A workbook gives its first sheet with a column that we know, such as an id, or else its first."""
    if is_frame(sheet):
        return read_frame(sheet, reading)
    if not isinstance(sheet, str | os.PathLike | Source):
        raise reading.error(f"a {type(sheet).__name__} is not a table", fix="Give a path or a DataFrame.")
    source = without_gzip(open_source(sheet))
    if reading.options.encoding:
        # The tables that we write are in UTF-8, whatever the transcripts are in.
        source = source.saved_as(UTF_8, reading.options.encoding)
    sheets = []
    for title, grid in grids_of(source, reading):
        if not title:
            return grid
        # A sheet can be read only while its workbook is open.
        sheets.append((title, replace(grid, rows=iter(list(grid.rows)))))
    if not sheets:
        raise reading.error("this is empty", fix="Check that it was saved.")
    title, grid = next((pair for pair in sheets if known_names(pair[1].header, reading)), sheets[0])
    if len(sheets) > 1:
        warn(f"{reading.file}: read only the sheet {shown(title)}, of {len(sheets)}.")
    return grid


def read_sheet(sheet: str | os.PathLike[str] | pd.DataFrame) -> pd.DataFrame:
    """A CSV, TSV, xlsx, Parquet, JSON or JSON Lines table as a DataFrame of text, with "" for an empty cell.

    It is read as tolerantly as a transcript, and the apostrophe that guards a formula in our CSV is taken off. The
    index is each row's line or row number in the file, for error messages. `values.parse_rating` reads numbers.
    """
    import pandas as pd

    reading = Reading(os.fspath(sheet) if isinstance(sheet, str | os.PathLike) else "table")
    grid = open_grid(sheet, reading)
    rows = list(grid.rows)
    reading.report_notes()
    cells = [[as_text(cell) for cell in row] for _, row in rows]
    return pd.DataFrame(cells, columns=grid.header, index=[number for number, _ in rows], dtype=str)
