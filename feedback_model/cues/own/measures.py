"""A table of measures that another program made, such as LIWC's output, joined to the replies as cues."""

import os
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from feedback_model.cues.batch import Batch
from feedback_model.cues.cue import Cue
from feedback_model.cues.own.dictionary import column_names
from feedback_model.errors import InputError
from feedback_model.notices import notice, warn
from feedback_model.readers.given import as_inputs
from feedback_model.readers.tables.columns import USUAL, listing
from feedback_model.readers.user_table import Sheet, open_sheet
from feedback_model.readers.values import is_missing, plain

MeasuresSource: TypeAlias = str | os.PathLike[str] | pd.DataFrame
PREFIX = "measure."

# Ratings, and scores made from them, would give the answer away to a model.
_NOT_MEASURES = {
    plain(name) for name in (*USUAL["feedback"], "score", "low", "high", "turn", "segment", "row id", "id")
}
_TEXT = ("text", "reply", "response", "utterance", "message", "content")
_KEYS = "Give it a column `text`, or the columns `system`, `conversation_id` and `turn` as `cues` writes them."
_ENOUGH_TO_TELL = 20  # replies; if none of so many is in the table, it is the wrong table


def _text_key(text: str) -> str:
    return " ".join(text.split())


@dataclass(frozen=True, eq=False)
class Measures:
    """`rows` maps a key to a row of `values`. The key is made of the fields that `by` names."""

    name: str
    labels: tuple[str, ...]
    values: np.ndarray
    by: tuple[str, ...]
    rows: Mapping[Hashable, int]

    def cues(self) -> dict[str, Cue]:
        """A cue `measure.<column>` for each column."""

        def cue(name: str, index: int) -> Cue:
            return Cue(
                PREFIX + name,
                f"Measure: {self.labels[index]}",
                f"The column {self.labels[index]} of {self.name}.",
                lambda batch: batch.once(self.join)[:, index],
                family="measures",
                unit="",
                source=self.name,
                undefined="the table has no value for the reply",
                input=True,
            )

        return {PREFIX + name: cue(name, index) for index, name in enumerate(column_names(self.labels))}

    def _find(self, batch: Batch, row: int, turn: int, text: str) -> int | None:
        fields = {
            "text": _text_key(text),
            "system": batch.systems[row],
            "conversation_id": batch.conversations[batch.conversation[row]].id,
            "turn": turn,
        }
        return self.rows.get(tuple(fields[name] for name in self.by))

    def _of_reply(self, batch: Batch, row: int) -> np.ndarray | None:
        """The reply's row; or, where each of its messages has one, their mean by words."""
        reply, messages = batch.replies[batch.exchange[row]], batch.conversations[batch.conversation[row]].messages
        if batch.real[row] and reply.start < reply.turn:
            turns = range(reply.start, reply.turn + 1)
            found = [at for turn in turns if (at := self._find(batch, row, turn, messages[turn].text)) is not None]
            if len(found) == len(turns):
                words = [max(len(messages[turn].text.split()), 1) for turn in turns]
                mean = np.average(self.values[found], axis=0, weights=words)
                return np.where([label == "WC" for label in self.labels], self.values[found].sum(axis=0), mean)
        if not batch.real[row] and self.by == ("conversation_id", "turn"):
            return None
        at = self._find(batch, row, reply.turn, batch.texts[row])
        return None if at is None else self.values[at]

    def join(self, batch: Batch) -> np.ndarray:
        """The measures of each row of the batch, NaN where the table has none."""
        if self.by == ("conversation_id", "turn") and len({each.system for each in batch.conversations}) > 1:
            raise InputError("the input has several systems, and this does not say whose", file=self.name, fix=_KEYS)
        joined, missing = np.full((batch.rows, len(self.labels)), np.nan), []
        for row in range(batch.rows):
            if (values := self._of_reply(batch, row)) is None:
                missing.append(row)
            else:
                joined[row] = values
        if missing:
            first = missing[0]
            example = (
                f"system {batch.systems[first]}, conversation {batch.conversations[batch.conversation[first]].id}, "
                f"turn {batch.replies[batch.exchange[first]].turn}"
            )
            if len(missing) == batch.rows >= min(_ENOUGH_TO_TELL, len(self.values)):
                problem = f"no row matches a reply by {' and '.join(self.by)}; the first is {example}"
                raise InputError(problem, file=self.name, fix=f"Check that it measures these transcripts. {_KEYS}")
            warn(f"{self.name} has no row for {len(missing):,} of {batch.rows:,} replies, the first being {example}.")
        return joined


def _candidates(sheet: Sheet) -> list[str]:
    """The columns that may be measures. LIWC repeats its input's columns, and puts its own after them."""
    columns = list(sheet.cells.columns)
    first = sheet.find("Segment", "WC")
    if first and sheet.find("Dic", "Analytic"):
        columns = columns[columns.index(first) :]
    keys = {sheet.find_id("conversation_id"), sheet.find("system"), sheet.find(*_TEXT)}
    return [column for column in columns if column not in keys and plain(column) not in _NOT_MEASURES]


def _numbers(sheet: Sheet) -> pd.DataFrame:
    """The columns that mostly hold numbers. Any other cell in one of them is an error."""
    found = {}
    for column in _candidates(sheet):
        cells = sheet.cells[column]
        values = pd.to_numeric(cells.str.replace(r"^(-?\d+),(\d+)$", r"\1.\2", regex=True), errors="coerce")
        wrong = ~values.abs().lt(np.inf) & ~cells.map(is_missing).astype(bool)
        if values.notna().sum() > wrong.sum():
            sheet.refuse(wrong, column, "is not a number", "Write a number, or leave the cell empty.")
            found[column] = values.astype(float)
    if not found:
        raise InputError("no column holds measures", file=sheet.file, fix="Give a column of numbers for each measure.")
    return pd.DataFrame(found)


def _keys(sheet: Sheet, values: pd.DataFrame) -> pd.DataFrame:
    """The text where that settles a row's values, since it survives a renamed system and other numbers for turns."""
    text, owner, turn = sheet.find(*_TEXT), sheet.find_id("conversation_id"), sheet.find("turn")
    if text:
        keys = pd.DataFrame({"text": sheet.cells[text].map(_text_key)})
        differs = keys.duplicated() & ~pd.concat([keys, values], axis=1, ignore_index=True).duplicated()
        if not differs.any():
            return keys
        if not (owner and turn):
            fix = "Add the columns `system`, `conversation_id` and `turn`, as `cues` writes them."
            sheet.refuse(differs, text, "occurs twice, with different measures", fix)
    if not (owner and turn):
        problem = f"nothing says which reply a row measures, among {listing(list(sheet.cells.columns))}"
        raise InputError(problem, file=sheet.file, fix=_KEYS)
    keys = pd.DataFrame({"conversation_id": sheet.ids(owner, unique=False), "turn": sheet.numbers(turn)})
    if system := sheet.find("system"):
        keys.insert(0, "system", sheet.cells[system].str.strip())
    sheet.refuse(keys.duplicated(), turn, "occurs twice in one conversation", f"Give each reply one row. {_KEYS}")
    return keys


def load_measures(source: MeasuresSource) -> Measures:
    """Read a table with a row per reply or per message, and a column of numbers for each measure."""
    sheet = open_sheet(as_inputs(source)[0])
    values = _numbers(sheet)
    keys = _keys(sheet, values)
    name = os.path.basename(sheet.file)
    notice(f"{name}: joined {listing(list(values.columns))} by {' and '.join(keys.columns)}.")
    rows: dict[Hashable, int] = {key: row for row, key in enumerate(keys.itertuples(index=False, name=None))}
    return Measures(name, tuple(values.columns), values.to_numpy(), tuple(keys.columns), rows)
