"""Write a run's table or text, so that a bad run never takes the place of a better one."""

import shutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import pandas as pd

from feedback_model.errors import FeedbackModelError
from feedback_model.notices import notice, warn
from feedback_model.outputs.files import write_text
from feedback_model.outputs.places import Place
from feedback_model.outputs.table_files import write_table

# Our tables begin with their key, which tells one command's from another's and from the user's own.
_KEY_COLUMNS = 2
_ROWS_AT_ONCE = 20_000


@dataclass(frozen=True)
class Usable:
    """The rows that a run is for: those whose `column` has one of `values`, or all. `lack` says that there is none."""

    column: str | None = None
    values: tuple[str, ...] = ()
    lack: str = "there is no row to write"

    def count(self, frame: pd.DataFrame) -> int:
        if self.column is None:
            return len(frame)
        return int(frame[self.column].isin(self.values).sum()) if self.column in frame else 0


ANY_ROW = Usable()
ANSWERED = Usable("status", ("ok", "partial"), "the model gave no usable answer")


def write_result(
    table: pd.DataFrame | Iterable[pd.DataFrame], out: Place | None, usable: Usable = ANY_ROW, *, required: bool = True
) -> None:
    """`write_table`, with care for an earlier file at `out`.

    If a usable row is `required` and there is none, this raises FeedbackModelError, and writes only where there was no
    file. An earlier table with more usable rows, or a file that is not such a table, is kept beside the new one.
    """
    earlier = Path(out) if out not in (None, "-") and Path(out).is_file() and Path(out).stat().st_size else None
    rows = good = 0

    def counted() -> Iterator[pd.DataFrame]:
        nonlocal rows, good
        key: list[str] = []
        for frame in [table] if isinstance(table, pd.DataFrame) else table:
            rows, good = rows + len(frame), good + usable.count(frame)
            key = key or list(frame.columns[:_KEY_COLUMNS])
            yield frame
        if earlier and required and not good:
            raise FeedbackModelError(f"{usable.lack}, so {out} was left as it was.")
        if earlier and (reason := _worth_keeping(earlier, key, good, usable.count)):
            warn(f"The earlier {out} {reason}, so it is kept as {_keep(earlier)}.")

    write_table(counted(), out)
    if out not in (None, "-"):
        notice(f"Wrote {rows:,} {'row' if rows == 1 else 'rows'} to {out}.")
    if required and not good:
        raise FeedbackModelError(f"{usable.lack}.{' The table says why.' * bool(rows)}")


def write_document(text: str, out: Place, *, mark: str) -> None:
    """Write a text file. An earlier one that lacks `mark`, and so may be the user's own work, is kept beside it."""
    path = Path(out)
    if path.is_file() and path.stat().st_size and mark not in path.read_text(encoding="utf-8", errors="replace"):
        warn(f"The earlier {out} may be your own work, so it is kept as {_keep(path)}.")
    write_text(text, out)
    notice(f"Wrote {out}.")


def _worth_keeping(path: Path, key: list[str], good: int, count_usable: Callable[[pd.DataFrame], int]) -> str:
    had = 0
    try:
        for frame in _read(path):
            if list(frame.columns[:_KEY_COLUMNS]) != key:
                return "is another kind of table"
            had += count_usable(frame)
    except ValueError:
        return "is not a table that feedback-model wrote"
    return f"has more usable rows ({had:,} against {good:,})" if had > good else ""


def _read(path: Path) -> Iterator[pd.DataFrame]:
    suffix = path.suffix.lower()
    if suffix == ".parquet":
        from pyarrow.parquet import ParquetFile

        with ParquetFile(path) as file:
            yield from (batch.to_pandas() for batch in file.iter_batches(_ROWS_AT_ONCE))
    elif suffix == ".csv":
        with pd.read_csv(path, dtype=str, chunksize=_ROWS_AT_ONCE) as rows:
            yield from rows
    else:
        with pd.read_json(path, lines=True, chunksize=_ROWS_AT_ONCE) as lines:
            yield from lines


def _keep(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem}.previous{f'-{number}' * (number > 1)}") for number in count(1))
    return Path(shutil.copy2(path, next(name for name in names if not name.exists())))
