"""Tell what a table's row stands for: a message, an exchange or a whole conversation."""

import shlex
from collections.abc import Iterator

from feedback_model.errors import InputError
from feedback_model.readers.errors import Choice, NotATranscript, ReadError
from feedback_model.readers.formats.records import KINDS
from feedback_model.readers.io.grid import Grid
from feedback_model.readers.reading import Draft, Reading
from feedback_model.readers.tables.columns import check_mapped, chosen, find, known_names
from feedback_model.readers.tables.exchange_rows import exchange_columns, prose_columns, read_exchanges
from feedback_model.readers.tables.message_rows import read_message_rows, speaker_column
from feedback_model.readers.tables.transcript_cells import read_cells, transcript_column
from feedback_model.readers.unknown_speakers import ALTERNATE
from feedback_model.readers.values import as_text, listing, plain

LAYOUTS = {"table": "a row per message", "exchanges": "a row per exchange", "cells": "a row per conversation"}


def read_grid(grid: Grid, reading: Reading) -> Iterator[Draft]:
    """Raises NotATranscript if the grid has none of the layouts."""
    layout, column = _layout(grid, reading)
    # Among several files a mapping may be meant for another, and in a cell for the JSON inside it.
    if reading.is_only_file and not reading.part and "sheet" not in grid.unit and layout != "cells":
        check_mapped(grid.header, reading)
    if layout is None:
        raise _no_layout(grid, reading)
    reading.formats[f"{grid.kind}, {LAYOUTS[layout]}"] = None
    if layout == "cells":
        return read_cells(grid, column, reading)
    return read_exchanges(grid, reading) if layout == "exchanges" else read_message_rows(grid, reading)


def _allowed(grid: Grid, reading: Reading) -> set[str]:
    """The layouts that the user's options leave open."""
    if reading.options.format in LAYOUTS:
        return {reading.options.format}
    if reading.options.format in KINDS:
        return {"cells"}
    for ours, layout in (
        ("transcript", "cells"),
        ("reply", "exchanges"),
        ("seeker", "exchanges"),
        ("speaker", "table"),
    ):
        if chosen(ours, grid.header, reading):
            return {layout}
    return set(LAYOUTS)


def _layout(grid: Grid, reading: Reading) -> tuple[str | None, str]:
    """The surest sign first: known roles in a speaker column, then what the cells hold, then only columns' names."""
    allowed = _allowed(grid, reading)
    speaker, has_roles = speaker_column(grid, reading)
    has_messages = "table" in allowed and (speaker or reading.options.alternate) and find("text", grid.header, reading)
    if has_messages and has_roles:
        return "table", ""
    names_only = not has_roles or "table" not in allowed
    replies = exchange_columns(grid, reading)[1] if "exchanges" in allowed and names_only else []
    # Beside replies, a transcript is only their context, and an `author` only a name.
    has_speaker = has_messages and plain(speaker or "").startswith(("speaker", "role", "interlocutor"))
    if not has_speaker and set(replies) & set(prose_columns(grid)):
        return "exchanges", ""
    if "cells" in allowed and (column := transcript_column(grid, reading, strictly=True)):
        return "cells", column
    if has_messages and speaker:
        return "table", ""
    if "cells" in allowed and names_only and (column := transcript_column(grid, reading, strictly=False)):
        return "cells", column
    if has_messages:
        return "table", ""
    return "exchanges" if replies else None, ""


def _likely_speaker(grid: Grid) -> str:
    """A column with two short labels in it, or "NAME"."""
    for index, name in enumerate(grid.header):
        labels = {as_text(cells[index]) for cells in grid.sample()}
        if len(labels) == 2 and all(label.isalpha() for label in labels) and name not in prose_columns(grid):
            return name
    return "NAME"


def _no_layout(grid: Grid, reading: Reading) -> InputError:
    if not grid.sample(1) and known_names(grid.header, reading) >= 2:
        return NotATranscript("there are no rows under the header", file=reading.file, fix="Check that it was saved.")
    speaker, has_roles = speaker_column(grid, reading)
    found = {"speaker": speaker, "text": find("text", grid.header, reading)}
    allowed = _allowed(grid, reading)
    needed = ["transcript"] if allowed == {"cells"} else ["seeker", "reply"]
    missing = [ours for ours in found if not found[ours]] if "table" in allowed else needed
    if reading.options.alternate and missing == ["speaker", "text"]:
        missing = ["text"]
    fix = f"Name it with {' '.join(f'--column {ours}=NAME' for ours in missing)}."
    if reading.options.format in KINDS:
        problem = f"this is not in the format {reading.options.format}"
        return NotATranscript(problem, file=reading.file, fix="Leave out --format.")
    if missing == ["speaker"] and {"turn", "system"} <= set(grid.header):
        fix = "If these are alternatives, give them with --replies. Otherwise name it with --column speaker=NAME."
    elif "judge" in grid.header:
        fix = "If `judge` or `appraise` wrote this table, give it to `report` with --judgements or --appraisals."
    elif not has_roles and len(allowed) > 1:
        if missing == ["speaker"]:
            fix = f"Name it with --column speaker={shlex.quote(_likely_speaker(grid))}. {ALTERNATE}"
        fix += (
            " For a row per exchange, pass --column seeker=NAME --column reply=NAME;"
            " for a whole transcript in a cell, --column transcript=NAME."
        )
    problem = f"there is no {' or '.join(missing)} column among {listing(grid.header)}"
    # A table with a column of roles is a transcript, which must not be passed over in a folder.
    choice = Choice("columns", grid.header, missing, {ours: theirs for ours, theirs in found.items() if theirs})
    return (ReadError if has_roles else NotATranscript)(problem, file=reading.file, fix=fix, choice=choice)
