"""Encode batches of a table as CSV, JSON Lines or Parquet, with no text that a spreadsheet would run."""

from __future__ import annotations

import json
import math
import pickle
import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

# Text that already starts with apostrophes gets one more, so that the guard can always be undone.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?")
# A spreadsheet in another locale splits at semicolons or tabs, and would run what follows one.
_NEEDS_QUOTES = re.compile(r'[,;\t"\r\n]|^ ')


def guard_formula(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run. A negative number is left alone."""
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else text


def unguard_formula(text: str) -> str:
    """Undo `guard_formula`."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


@contextmanager
def waiting_room() -> Iterator[tuple[Any, Any]]:
    """Functions to put objects in a private, nameless file, and to take them all out again."""
    with tempfile.TemporaryFile() as file:

        def kept() -> Iterator[Any]:
            end = file.tell()
            file.seek(0)
            while file.tell() < end:
                yield pickle.load(file)

        yield lambda item: pickle.dump(item, file, pickle.HIGHEST_PROTOCOL), kept


def _arrow(column: pd.Series) -> pa.Array:
    """A column as one Arrow array. One that mixes kinds of value becomes text."""
    import pyarrow as pa

    try:
        array = pa.array(column, from_pandas=True)
        # Arrow would read True beside 2.5 as 1.0.
        if column.dtype == object and pa.types.is_floating(array.type) and bool in set(map(type, column)):
            return _mixed(column)
    except (pa.ArrowException, OverflowError, TypeError):
        return _mixed(column)
    if isinstance(array, pa.ChunkedArray):
        array = array.combine_chunks()
    return array.dictionary_decode() if pa.types.is_dictionary(array.type) else array


def _mixed(column: pd.Series) -> pa.Array:
    import pyarrow as pa

    gaps = column.isna()
    return pa.array([None if gap else _spelled(value) for value, gap in zip(column, gaps, strict=True)], pa.string())


def _spelled(value: Any) -> str:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _is_number(kind: pa.DataType) -> bool:
    import pyarrow as pa

    return pa.types.is_floating(kind) or pa.types.is_integer(kind)


def _as_text(array: pa.Array) -> pa.Array:
    import pyarrow as pa

    if _is_number(array.type) or array.type in (pa.string(), pa.large_string()):
        return array.cast(pa.string())
    return pa.array([None if value is None else _spelled(value) for value in array.to_pylist()], pa.string())


def _csv_cell(text: str) -> str:
    text = guard_formula(text)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _csv_column(array: pa.Array) -> pa.Array:
    import pyarrow as pa

    if _is_number(array.type):
        return _as_text(array)
    coded = _as_text(array).dictionary_encode()
    return pa.array([_csv_cell(text) for text in coded.dictionary.to_pylist()], pa.string()).take(coded.indices)


def csv_text(frames: Iterable[pd.DataFrame]) -> Iterator[str]:
    # Arrow spells floats about ten times as fast as DataFrame.to_csv, but its own CSV writer quotes all text.
    import pyarrow.compute as pc

    for number, frame in enumerate(frames):
        if frame.columns.empty:
            continue
        if number == 0:
            yield ",".join(_csv_cell(str(name)) for name in frame.columns) + "\n"
        columns = [_csv_column(_arrow(column)) for _, column in frame.items()]
        lines = pc.binary_join_element_wise(*columns, ",", null_handling="replace").to_pylist()
        yield "".join(f"{line}\n" if line else '""\n' for line in lines)


def _json_values(column: pd.Series) -> list[Any]:
    return [
        None if gap or (isinstance(value, float) and math.isinf(value)) else value
        for value, gap in zip(column.tolist(), column.isna().tolist(), strict=True)
    ]


def json_lines(frames: Iterable[pd.DataFrame]) -> Iterator[str]:
    encode = json.JSONEncoder(
        ensure_ascii=False, default=lambda value: value.tolist() if hasattr(value, "tolist") else str(value)
    ).encode
    # Some programs end a line at these, although JSON does not.
    breaks = re.compile("[\x85\u2028\u2029]")
    for frame in frames:
        names = [str(name) for name in frame.columns]
        rows = zip(*(_json_values(column) for _, column in frame.items()), strict=True)
        text = "".join(encode(dict(zip(names, row, strict=True))) + "\n" for row in rows)
        yield breaks.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _common_type(kinds: set[pa.DataType], empty: pa.DataType) -> pa.DataType:
    import pyarrow as pa

    if len(kinds) <= 1:
        return next(iter(kinds), empty)
    return pa.float64() if all(_is_number(kind) for kind in kinds) else pa.string()


def write_parquet(frames: Iterable[pd.DataFrame], file: IO[bytes]) -> None:
    """A Parquet file has one schema, which is known only after the last batch: an earlier one may be all gaps."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    first: list[tuple[str, pa.DataType]] = []
    kinds: dict[str, set[pa.DataType]] = {}
    with waiting_room() as (keep, kept):
        for frame in frames:
            # Each slice is copied, or it would be stored with the whole of the array that it is part of.
            arrays = {str(name): pa.concat_arrays([_arrow(column)]) for name, column in frame.items()}
            first = first or [(name, array.type) for name, array in arrays.items()]
            for name, array in arrays.items():
                if array.null_count < len(array):
                    kinds.setdefault(name, set()).add(array.type)
            keep(arrays)
        schema = pa.schema([(name, _common_type(kinds.get(name, set()), kind)) for name, kind in first])
        with pq.ParquetWriter(file, schema) as writer:
            for arrays in kept():
                writer.write_table(pa.table([_cast(arrays[field.name], field.type) for field in schema], schema=schema))


def _cast(array: pa.Array, kind: pa.DataType) -> pa.Array:
    import pyarrow as pa

    if array.null_count == len(array):
        return pa.nulls(len(array), kind)
    return _as_text(array) if kind == pa.string() else array.cast(kind, safe=False)
