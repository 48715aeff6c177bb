"""DataFrames that `pandas.concat` has stacked, whose parts must not run together where they share ids."""

from __future__ import annotations

from typing import TYPE_CHECKING

from feedback_model.readers.reading import Reading
from feedback_model.readers.tables.columns import find, find_id

if TYPE_CHECKING:
    import pandas as pd


def with_keys_as_systems(frame: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    """The keys of `pd.concat({"human": a, "bot": b})` name the systems, unless a column already tells them apart."""
    index, header = frame.index, [str(name) for name in (*frame.index.names, *frame.columns) if name is not None]
    if not frame.columns.is_unique or not len(frame):
        return frame
    system = find("system", header, reading)
    if system in frame.columns and frame[system].astype(str).nunique() > 1:
        return frame
    if index.nlevels > 1 and index.names[0] is None and "system" not in reading.options.columns:
        keys = index.get_level_values(0)
        if keys.inferred_type in ("string", "categorical"):
            reading.remark("the keys of its index name the systems")
            return frame.assign(**{system or "system": keys})
    if system not in index.names or system is None:
        _note_shared_ids(frame, find_id(header, reading), reading)
    return frame


def _note_shared_ids(frame: pd.DataFrame, column: str | None, reading: Reading) -> None:
    """An index that starts again shows where another frame was appended."""
    numbers = frame.index.get_level_values(-1)
    if column not in frame.columns or numbers.inferred_type != "integer" or numbers.is_unique:
        return
    parts = (numbers.to_series().diff() < 0).cumsum().to_numpy()
    ids = frame[column].astype(str).to_numpy()
    if len(set(zip(ids, parts, strict=True))) > len(set(ids)):
        reading.note(
            "frames that were concatenated and share ids, read as one system (if they are several, give them as "
            '{"human": a, "bot": b}, or add a system column)'
        )
