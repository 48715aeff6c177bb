"""DataFrames that `pandas.concat` has stacked, whose parts must not run together where they share ids."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

from feedback_model.readers.reading import Reading
from feedback_model.readers.tables.columns import find, find_id, known_names
from feedback_model.readers.tables.rating_columns import RATERS
from feedback_model.readers.values import plain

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
    if system in index.names and system is not None:
        return frame
    is_stacked = _shares_ids(frame, find_id(header, reading))
    if index.nlevels > 1 and "system" not in reading.options.columns:
        are_apart = is_stacked and not any(_is_taken(name, reading) for name in index.names[:-1])
        are_names = index.names[0] is None and index.get_level_values(0).inferred_type in ("string", "categorical")
        if are_apart or are_names:
            reading.remark("the keys of its index name the systems")
            keys = ["/".join(map(str, key[:-1] if are_apart else key[:1])) for key in index]
            return frame.assign(**{system or "system": keys})
    if is_stacked:
        reading.note(
            "frames that were concatenated and share ids, read as one system (if they are several, give them as "
            '{"human": a, "bot": b}, or add a system column)'
        )
    return frame


def _is_taken(level: Hashable, reading: Reading) -> bool:
    """Whether a level of the index says something else, such as who spoke or who rated."""
    name = str(level)
    return bool(known_names([name], reading)) or plain(name) in map(plain, (*RATERS, *reading.options.rater_columns))


def _shares_ids(frame: pd.DataFrame, column: str | None) -> bool:
    """Whether an id comes again in a later part. An index that starts again shows where another frame was appended."""
    numbers = frame.index.get_level_values(-1)
    if column not in frame.columns or numbers.inferred_type != "integer" or numbers.is_unique:
        return False
    parts = (numbers.to_series().diff() < 0).cumsum().to_numpy()
    ids = frame[column].astype(str).to_numpy()
    return len(set(zip(ids, parts, strict=True))) > len(set(ids))
