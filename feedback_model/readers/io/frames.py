"""DataFrames and Parquet files as grids."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, TypeGuard

from feedback_model.readers.io import limits
from feedback_model.readers.io.grid import Grid, Rows, distinct
from feedback_model.readers.io.source import Source, too_large
from feedback_model.readers.reading import Reading
from feedback_model.readers.values import is_blank, well_formed

if TYPE_CHECKING:
    import pandas as pd

_ROWS_AT_ONCE = 2000


def is_frame(value: object) -> TypeGuard[pd.DataFrame]:
    # Whoever has a DataFrame has imported pandas, and reading a file should not have to.
    return "pandas" in sys.modules and isinstance(value, sys.modules["pandas"].DataFrame)


def plain_value(value: Any, depth: int = 0) -> Any:
    """A cell as a string, number, boolean, list or dict. A gap is the empty string, or None inside a list or dict."""
    kind = type(value)
    if kind is str:
        return value if value.isascii() else well_formed(value)
    if kind is int or kind is bool:
        return value
    if value is None or (kind is float and value != value):
        return None if depth else ""
    if kind is float:
        return value
    if depth > limits.NESTING:
        return "..."
    if isinstance(value, dict):
        return {well_formed(str(key)): plain_value(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain_value(item, depth + 1) for item in value]
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if kind.__name__ in ("NAType", "NaTType"):
        return plain_value(None, depth)
    if kind.__module__ == "numpy" and type(native := value.tolist()).__module__ != "numpy":
        return plain_value(native, depth)
    return str(value)


def _numbered(batches: Iterator[list[list[Any]]]) -> Rows:
    """Rows from batches of columns, without the empty ones."""
    number = 0
    for columns in batches:
        for cells in zip(*([plain_value(value) for value in column] for column in columns), strict=True):
            number += 1
            if not all(map(is_blank, cells)):
                yield number, list(cells)


def read_frame(frame: pd.DataFrame, reading: Reading) -> Grid:
    """A named index, as `set_index` or `groupby` leaves it, counts as columns."""
    if named := [name for name in frame.index.names if name is not None and name not in frame.columns]:
        frame = frame.reset_index(named)
    batches = (
        [column.tolist() for _, column in frame.iloc[start : start + _ROWS_AT_ONCE].items()]
        for start in range(0, len(frame), _ROWS_AT_ONCE)
    )
    return Grid(
        "a DataFrame", "row", distinct([well_formed(str(name)) for name in frame.columns], reading), _numbered(batches)
    )


def read_parquet(source: Source, reading: Reading) -> Grid:
    import pyarrow as pa
    import pyarrow.parquet as pq

    def batches() -> Iterator[Any]:
        """The column names, then the batches."""
        try:
            with source.open() as stream, pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False) as file:
                groups = [file.metadata.row_group(index) for index in range(file.num_row_groups)]
                limit = limits.unpacked_limit(source.size)
                if sum(group.total_byte_size for group in groups) > limit:
                    raise too_large(source, limit)
                stored = file.schema_arrow.names
                # An unnamed index only numbers the rows, but the first of two holds the keys of concatenated frames.
                keys = {"__index_level_0__": "level_0"} if "__index_level_1__" in stored else {}
                names = [name for name in stored if name in keys or not name.startswith("__index_level_")]
                yield [keys.get(name, name) for name in names]
                for batch in file.iter_batches(_ROWS_AT_ONCE // 8, use_threads=False):
                    columns = zip(batch.schema.names, batch.columns, strict=True)
                    yield [column.to_pylist() for name, column in columns if name in names]
        except (pa.ArrowException, OSError, UnicodeError, OverflowError) as error:
            raise reading.error(f"the Parquet file is damaged ({error})", fix="Export it again.") from None

    stream = batches()
    return Grid("Parquet", "row", distinct(next(stream), reading), _numbered(stream))
