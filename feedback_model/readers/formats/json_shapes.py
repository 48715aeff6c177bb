"""The shapes that JSON files come in, brought to a stream of records, or to a grid if the records are rows."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from feedback_model.readers.formats.chat import is_pair, message_list
from feedback_model.readers.formats.records import kind_of
from feedback_model.readers.formats.typed import numbered, roles_among, survey
from feedback_model.readers.formats.whisperx import is_segment
from feedback_model.readers.io import limits
from feedback_model.readers.io.grid import Grid, Rows, distinct
from feedback_model.readers.io.json_stream import is_json_lines, json_records, looks_like_json, opening, parse_json
from feedback_model.readers.io.source import Source
from feedback_model.readers.reading import Reading
from feedback_model.readers.tables.columns import find, find_id, known_names
from feedback_model.readers.values import as_text, is_blank, listing, names, plain, shown

_WRAPPERS = names("data, records, rows, results, examples, train, sheet1")


def json_grid(source: Source, reading: Reading) -> Grid:
    """The file is gone through twice, since any record may bring a new field.

    Null is an empty cell, except that a null `content` is none at all, as in OpenAI's messages.
    """
    fields: dict[str, None] = {}
    for _, record in unwrapped(source, reading.quiet()):
        if isinstance(record, dict) and not record.keys() <= fields.keys():
            fields.update(dict.fromkeys(record))
        if len(fields) > limits.COLUMNS:
            break
    by_line = is_json_lines(source)
    unit = "line" if by_line else "record"

    def rows() -> Rows:
        for index, (line, record) in enumerate(unwrapped(source, reading), 1):
            number = line if by_line else index
            if not isinstance(record, dict):
                reading.invalid(f"{shown(record)} is not a row", f"{unit} {number}", "Write it as an object.")
            elif not all(map(is_blank, record.values())):
                nulls = {name: "" for name, value in record.items() if value is None and name != "content"}
                yield number, list(map((record | nulls).get, fields))

    return Grid("JSON Lines" if by_line else "JSON", unit, distinct(list(fields), reading), rows())


def unwrapped(source: Source, reading: Reading) -> Iterator[tuple[int, Any]]:
    """A JSON file's records, out of whatever one object wraps them in. A bare list of messages gets an object."""
    records: Iterator[tuple[int, Any]] = ((line, _with_answer(each)) for line, each in json_records(source, reading))
    first = list(islice(records, 2))
    if len(first) == 1 and isinstance(first[0][1], dict) and opening(source).startswith("{"):
        records = ((first[0][0], record) for record in _contents(first[0][1], reading))
    elif first and is_segment(first[0][1]):
        records = iter([(first[0][0], {"segments": [record for _, record in chain(first, records)]})])
    elif first and is_pair(first[0][1]) and reading.roles.of(as_text(first[0][1][0])):
        records = iter([(first[0][0], [record for _, record in chain(first, records)])])
    else:
        records = chain(first, records)
    for line, record in records:
        if isinstance(record, str) and looks_like_json(record):
            with suppress(ValueError):
                record = parse_json(record)
        elif isinstance(record, str) and len(roles_among(survey(numbered(record), reading)[1], reading)) == 2:
            record = {"transcript": record}
        yield line, {"messages": record} if isinstance(record, list) else record


def _with_answer(record: Any) -> Any:
    """The log of a call to OpenAI's Responses has the messages under `input`, and the answer's items under `output`."""
    if not isinstance(record, dict) or not isinstance(answer := record.get("output"), list) or "input" not in record:
        return record
    if kind_of(record) or not answer or not all(isinstance(item, dict) for item in answer):
        return record
    asked = record["input"] if isinstance(record["input"], list) else [{"role": "user", "content": record["input"]}]
    others = {name: value for name, value in record.items() if name not in ("input", "output")}
    return {**others, "messages": asked + answer}


def _contents(whole: dict[str, Any], reading: Reading) -> list[Any]:
    """The records in a file's only object: itself, a list in it, or its values under their ids."""
    lists = [key for key, value in whole.items() if isinstance(value, list) and value and isinstance(value[0], dict)]
    kind = kind_of(whole)
    if kind == "messages" and (key := message_list(whole)) in lists and _is_wrapper(whole, whole[key][0], reading):
        return _only(whole, key, reading)
    if kind or not whole:
        return [whole]
    if {"columns", "data"} <= whole.keys() and all(isinstance(whole[key], list) for key in ("columns", "data")):
        rows, header = whole["data"], list(map(str, whole["columns"]))
        if all(isinstance(row, list) and len(row) == len(header) for row in rows):
            return [dict(zip(header, row, strict=True)) for row in rows]
    if columns := _by_column(whole, reading):
        return columns
    is_row = find("speaker", list(whole), reading)
    only_lists = all(isinstance(value, list) for value in whole.values())
    if len(lists) == 1 and not is_row and (not only_lists or plain(lists[0]) in _WRAPPERS):
        return _only(whole, lists[0], reading)
    if only_lists:
        return [
            record
            for key, value in whole.items()
            for record in (value if value and kind_of(value[0]) else [{"conversation_id": key, "messages": value}])
        ]
    if all(map(kind_of, whole.values())):
        return [value if find_id(list(value), reading) else {"id": key, **value} for key, value in whole.items()]
    inner = [key for key, value in whole.items() if isinstance(value, dict)]
    if len(inner) == len(whole) > 1:
        return list(whole.values())
    if len(inner) == 1 and not is_row:
        return _contents(_only(whole, inner[0], reading), reading)
    return [whole]


def _is_wrapper(whole: dict[str, Any], item: dict[str, Any], reading: Reading) -> bool:
    """Whether a list that is named like one of messages holds conversations, or the messages of several."""
    return bool(kind_of(item) or (find("conversation_id", list(item), reading) and not find_id(list(whole), reading)))


def _only(whole: dict[str, Any], key: str, reading: Reading) -> Any:
    if others := [name for name in whole if name != key]:
        reading.remark(f"read the records under {shown(key)}, and left out {listing(others)}")
    return whole[key]


def _by_column(whole: dict[str, Any], reading: Reading) -> list[dict[str, Any]]:
    """The rows of a table stored as a list or an object for each column, as pandas and R save one."""
    if known_names(whole, reading) < 2 or not all(isinstance(column, list | dict) for column in whole.values()):
        return []
    rows: dict[Any, dict[str, Any]] = {}
    for name, column in whole.items():
        for index, value in column.items() if isinstance(column, dict) else enumerate(column):
            rows.setdefault(index, {})[name] = value
    return list(rows.values())
