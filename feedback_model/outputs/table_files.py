"""Write a table, streaming and atomic, to a file or to standard output."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from feedback_model.errors import InputError
from feedback_model.outputs.files import atomic_file
from feedback_model.outputs.places import Place, check_file
from feedback_model.outputs.table_formats import csv_text, json_lines, waiting_room, write_parquet

if TYPE_CHECKING:
    import pandas as pd

EXTENSIONS = (".csv", ".jsonl", ".parquet")

_ROWS_AT_ONCE = 5000


def check_out(out: Place | None, *, inputs: object = ()) -> None:
    """Refuse, before long work, a table's file that cannot be written or that would harm one of `inputs`."""
    check_file(out, inputs)
    if out is not None and out != "-" and (suffix := Path(out).suffix).lower() not in EXTENSIONS:
        problem = f"cannot write a table as {suffix!r}" if suffix else "the name has no extension"
        raise InputError(problem, file=out, fix=f"End the name with one of {', '.join(EXTENSIONS)}.")


def write_table(table: pd.DataFrame | Iterable[pd.DataFrame], out: str | os.PathLike[str] | None = None) -> None:
    """Write a frame, or batches with the same columns, to `out` by its extension, or as CSV to standard output.

    The index is not written, and numbers keep all their digits. If a batch raises, `out` stays as it was. Batches
    whose columns differ go through `with_all_columns` first.
    """
    import pandas as pd

    check_out(out)
    frames = _slices([table] if isinstance(table, pd.DataFrame) else table)
    if out is None or out == "-":
        print_utf8(csv_text(frames))
        return
    suffix = Path(out).suffix.lower()
    with atomic_file(out) as scratch, scratch.open("wb") as file:
        if suffix == ".parquet":
            write_parquet(frames, file)
        else:
            file.writelines(text.encode() for text in (csv_text if suffix == ".csv" else json_lines)(frames))


def with_all_columns(frames: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    """Give every batch the columns of all batches. They wait in a temporary file until the last has been seen."""
    columns: dict[str, None] = {}
    with waiting_room() as (keep, kept):
        for frame in frames:
            columns.update(dict.fromkeys(frame.columns))
            keep(frame)
        for frame in kept():
            yield frame.reindex(columns=list(columns))


def _slices(frames: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    """Pieces of bounded size with the first batch's columns. A table without rows gives one empty piece."""
    columns, empty = None, None
    for frame in frames:
        if not len(frame):
            empty = frame if empty is None or len(frame.columns) else empty
            continue
        if columns is None:
            columns = frame.columns
        elif not frame.columns.equals(columns):
            if new := list(frame.columns.difference(columns)):
                raise ValueError(f"a later batch has new columns: {new}")
            frame = frame.reindex(columns=columns)
        for start in range(0, len(frame), _ROWS_AT_ONCE):
            yield frame.iloc[start : start + _ROWS_AT_ONCE]
    if columns is None and empty is not None:
        yield empty


def print_utf8(texts: Iterable[str]) -> None:
    # Bytes, so that the table is UTF-8 with the same line ends whatever the console's settings.
    buffer = getattr(sys.stdout, "buffer", None)
    for text in texts:
        if buffer is None:
            sys.stdout.write(text)
        else:
            sys.stdout.flush()
            buffer.write(text.encode())
    sys.stdout.flush()
