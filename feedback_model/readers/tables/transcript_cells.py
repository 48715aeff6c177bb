"""A table with a row per conversation, all of it in one cell: typed as in Lend an Ear, as JSON, or as a list."""

import re
from collections.abc import Iterator
from typing import Any

from feedback_model.readers.formats.chat import is_pair, message_list, record_draft
from feedback_model.readers.formats.records import kind_of, read_record
from feedback_model.readers.formats.typed import numbered, roles_among, survey, typed_rows, with_reasoning_joined
from feedback_model.readers.io.grid import Grid
from feedback_model.readers.io.json_stream import looks_like_json, parse_json
from feedback_model.readers.reading import Draft, Reading
from feedback_model.readers.tables.columns import candidates, chosen
from feedback_model.readers.values import as_text, is_blank, shown

_SAMPLED = 20_000  # characters of a cell
_BREAK = re.compile(r"<br ?/?>|</?(?:p|div)(?: [^<>]{0,200})?>", re.IGNORECASE)


def _structure(cell: Any) -> Any:
    """The list or object that a cell is or spells, else None. Raises ValueError for JSON that is not valid."""
    if isinstance(cell, list | dict):
        return cell
    return parse_json(cell) if isinstance(cell, str) and looks_like_json(cell) else None


def _lines(text: str) -> list[tuple[int, str]]:
    """A help desk stores a transcript on one line, with HTML's breaks between the turns."""
    return list(numbered(text if "\n" in text else _BREAK.sub("\n", text)))


def _is_labelled(item: Any, reading: Reading) -> bool:
    return is_pair(item) and bool(reading.roles.of(as_text(item[0])))


def _holds_a_conversation(cell: Any, reading: Reading, *, strictly: bool) -> bool:
    try:
        structure = _structure(cell)
    except ValueError:
        return False
    if isinstance(structure, list):
        return bool(structure) and (
            isinstance(structure[0], dict) or _is_labelled(structure[0], reading) or not strictly
        )
    if structure is not None:
        return kind_of(structure) is not None
    _, labels = survey(_lines(as_text(cell)[:_SAMPLED]), reading)
    return len(roles_among(labels, reading)) == 2 if strictly else labels.total() >= 2


def transcript_column(grid: Grid, reading: Reading, *, strictly: bool) -> str | None:
    """The column of whole conversations. Strictly, both roles must be known; otherwise the column's name must be."""
    named = candidates("transcript", grid.header, reading)
    if picked := chosen("transcript", grid.header, reading):
        return picked[0]
    sample = grid.sample(10)
    for name in dict.fromkeys([*named, *grid.header]) if strictly else named:
        index = grid.header.index(name)
        if any(_holds_a_conversation(cells[index], reading, strictly=strictly) for cells in sample):
            return name
    return None


def read_cells(grid: Grid, column: str, reading: Reading) -> Iterator[Draft]:
    reading.remark(f"the conversations are in {shown(column)}")
    for number, cells in grid.rows:
        fields = dict(zip(grid.header, cells, strict=True))
        if draft := _read_cell(fields.pop(column), fields, f"{grid.unit} {number}", reading):
            yield draft


def _read_cell(cell: Any, fields: dict[str, Any], place: str, reading: Reading) -> Draft | None:
    try:
        structure = _structure(cell)
    except ValueError as error:
        reading.invalid(f"the cell's JSON is not valid ({error})", place, "Correct it.")
        return None
    if isinstance(structure, list):
        # ESConv's own name for the list keeps its records recognisable.
        others = {name: value for name, value in fields.items() if not message_list({name: value})}
        return read_record({**others, "dialog": structure}, place, reading)
    if structure is not None:
        return read_record({**fields, **structure}, place, reading)
    unit = f"{place}, transcript line"
    lines = list(with_reasoning_joined(_lines(as_text(cell)), reading))
    rows = typed_rows(lambda: lines, *survey(lines, reading), unit, reading)
    if not rows and not is_blank(cell):
        reading.invalid(f"{shown(cell)} has no speaker labels", place, "Start each turn with a label, as in 'Client:'.")
        return None
    draft = record_draft(fields, rows, place, reading)
    if draft:
        draft.unit, draft.is_typed = unit, True
    return draft
