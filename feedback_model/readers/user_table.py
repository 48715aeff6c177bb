"""A table that a user hands to `simulate`, `appraise`, `agreement` or `report`, with errors that name the cell."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from feedback_model.errors import InputError
from feedback_model.readers.given import Input, Inputs, as_inputs
from feedback_model.readers.sheets import read_sheet
from feedback_model.readers.tables.columns import USUAL, listing
from feedback_model.readers.values import parse_rating, plain, shown

# "empathy (0-4)" is the column empathy.
_HINT = re.compile(r"\s*\([^()]*\)\s*$")


@dataclass(frozen=True)
class Sheet:
    """`cells` are text. `name` is the one that the user gave, or the file's stem; `file` is for messages."""

    cells: pd.DataFrame
    name: str
    file: str

    def find(self, *names: str) -> str | None:
        """The column that has the first of these names, in any case and spacing."""
        columns = {plain(_HINT.sub("", column)): column for column in reversed(self.cells.columns)}
        return next((columns[plain(name)] for name in names if plain(name) in columns), None)

    def find_id(self, *names: str) -> str | None:
        return self.find(*names, *(name for name in USUAL["conversation_id"] if name.endswith("id")), "id")

    def require(self, *names: str, fix: str) -> str:
        column = self.find(*names)
        if column is None:
            problem = f"there is no column {names[0]!r} among {listing(list(self.cells.columns))}"
            raise InputError(problem, file=self.file, fix=fix)
        return column

    def refuse(self, wrong: pd.Series, column: str, problem: str, fix: str) -> None:
        """Raise for the first row in which `wrong` is true."""
        if wrong.any():
            position = int(wrong.to_numpy().argmax())
            value, place = self.cells[column].iloc[position], f"row {self.cells.index[position]}"
            raise InputError(f"the {column} {shown(value)} {problem}", file=self.file, place=place, fix=fix)

    def parsed(self, column: str, parse: Callable[[str], Any], *, fix: str) -> pd.Series:
        """`parse` of each cell. It raises ValueError with the end of a sentence, such as "is not a number"."""
        values = {}
        for cell in self.cells[column].unique():
            try:
                values[cell] = parse(cell)
            except ValueError as error:
                self.refuse(self.cells[column] == cell, column, str(error), fix)
        return pd.Series([values[cell] for cell in self.cells[column]], index=self.cells.index, dtype=object)

    def numbers(self, column: str, scale: Sequence[float] | None = None) -> pd.Series:
        """The column as floats, NaN where it is empty."""
        values = self.parsed(column, parse_rating, fix="Write a number, or leave the cell empty.").astype(float)
        if scale:
            off = (values < scale[0]) | (values > scale[1])
            self.refuse(off, column, "is off the scale", f"Use {scale[0]:g} to {scale[1]:g}, or leave the cell empty.")
        return values

    def ids(self, column: str | None, *, unique: bool = True) -> pd.Series:
        """The ids in a column, or `<name>-<index>` without one."""
        if column is None:
            return pd.Series([f"{self.name}-{index}" for index in range(len(self.cells))], index=self.cells.index)
        ids = self.cells[column].str.strip()
        self.refuse(ids == "", column, "is empty", "Give every row an id.")
        self.refuse(ids.duplicated() & unique, column, "occurs twice", "Give every row its own id.")
        return ids

    def check_format(self, known: int) -> None:
        if "format_version" in self.cells:
            newer = self.numbers("format_version") > known
            self.refuse(newer, "format_version", "is from a later release", "Upgrade feedback-model.")


def open_sheet(given: Input) -> Sheet:
    if isinstance(given.value, list):
        raise InputError("conversations were given where a table is needed", fix="Give a path or a DataFrame.")
    sheet = Sheet(read_sheet(given.value), given.system or given.stem, given.label)
    if sheet.cells.empty:
        raise InputError("the table has no rows", file=sheet.file, fix="Check that it is the right file.")
    return sheet


def open_sheets(inputs: Inputs | None) -> list[Sheet]:
    return [open_sheet(given) for given in as_inputs(inputs)]


def sheet_unless_transcripts(given: Input) -> Sheet | None:
    """The input as a plain table, or None if it should go to the transcript readers, which also explain any fault."""
    if isinstance(given.value, list) or (isinstance(given.value, str) and os.path.isdir(given.value)):
        return None
    try:
        sheet = open_sheet(given)
    except InputError:
        return None
    if sheet.find("card") or sheet.find("pid"):
        return sheet
    if sheet.find(*USUAL["speaker"], "dialog", "messages", "conversations"):
        return None
    # A cell may hold a whole transcript, typed or as JSON.
    cells = sheet.cells[sheet.find("text") or sheet.cells.columns[0]].head(20)
    return (
        None
        if cells.str.contains(r"^\{|^[\w -]{1,30}[:：].*\n+[\w -]{1,30}[:：]").all() and not sheet.find("base")
        else sheet
    )
