"""A table with a row per message: the project's own, and anything like it, such as AnnoMI."""

from collections.abc import Iterator
from statistics import fmean
from typing import Any

from feedback_model.readers.formats.chat import CALLS, content_text
from feedback_model.readers.io.grid import Grid
from feedback_model.readers.reading import Draft, Reading, Row
from feedback_model.readers.tables.columns import candidates, find
from feedback_model.readers.tables.order import order_columns
from feedback_model.readers.tables.table import Layout, grouped
from feedback_model.readers.values import as_text, is_blank, names, parse_rating, plain, shown

_ANNOTATORS = names("annotator id, annotator, rater id, rater, coder id, coder")


def read_message_rows(grid: Grid, reading: Reading) -> Iterator[Draft]:
    speaker, text = speaker_column(grid, reading)[0], find("text", grid.header, reading)
    layout = Layout(grid, reading, {"speaker": speaker, "text": text}, plain_id=_id_repeats(grid))
    layout.announce(reading)
    cells_of = layout.getter("speaker", "text", "feedback", "strategy")
    from_an_api = text == "content" and not grid.kind.startswith(("CSV", "TSV", "xlsx"))
    annotated = any(plain(name) in _ANNOTATORS for name in grid.header)
    order = next(iter(order_columns(grid.header, reading)), None) if annotated else None
    for (system, identifier), group in grouped(grid, layout, reading):
        rows = []
        for number, cells in group:
            label, said, feedback, strategy = cells_of(cells)
            rows.append(Row(number, label, said, feedback, strategy, layout.metadata(cells)))
        if from_an_api:
            rows = _spoken(rows, grid.unit, reading)
        if order:
            rows = _one_row_per_message(rows, order, grid.unit, reading)
        yield Draft(rows, grid.unit, identifier, system)


def _spoken(rows: list[Row], unit: str, reading: Reading) -> list[Row]:
    """Rows of OpenAI-style messages, whose content may be a list of parts, or null in a call to a tool."""
    spoken = []
    for row in rows:
        row.text = content_text(row.text, f"{unit} {row.number}", reading)
        if row.text is None or (row.text == "" and any(name.startswith(CALLS) for name in row.metadata)):
            reading.note("messages without content, such as tool calls, left out", f"{unit} {row.number}")
        else:
            spoken.append(row)
    return spoken


def speaker_column(grid: Grid, reading: Reading) -> tuple[str | None, bool]:
    """Of a `speaker` with names and a `role` with roles, the one whose labels are known; and whether any are."""
    sample = grid.sample()

    def knows(name: str) -> bool:
        labels = {as_text(cells[grid.header.index(name)]).strip() for cells in sample}
        return any(map(reading.roles.of, labels))

    found = candidates("speaker", grid.header, reading)
    known = next(filter(knows, found), None)
    return known or next(iter(found), None), known is not None


def _id_repeats(grid: Grid) -> bool:
    """A column called just `id` numbers the conversations if its values repeat, and otherwise the messages."""
    position = next((index for index, name in enumerate(grid.header) if plain(name) == "id"), None)
    if position is None:
        return False
    values = [as_text(cells[position]) for cells in grid.sample(5000)]
    return len(set(values)) < len(values)


def _one_row_per_message(rows: list[Row], order: str, unit: str, reading: Reading) -> list[Row]:
    """Fold the rows that several annotators have for one message: ratings are averaged and strategies pooled."""
    copies: dict[Any, list[Row]] = {}
    for row in rows:
        key = row.metadata.get(order, ("row", row.number)), as_text(row.speaker), as_text(row.text)
        copies.setdefault(key, []).append(row)
    for first, *others in copies.values():
        if not others:
            continue
        reading.note(f"messages with a row per annotator, read once by {shown(order)}", f"{unit} {first.number}")
        first.strategy = ";".join(as_text(row.strategy) for row in (first, *others) if not is_blank(row.strategy))
        ratings = []
        for row in (first, *others):
            try:
                ratings.append(parse_rating(row.feedback))
            except ValueError as error:
                reading.invalid(f"the rating {shown(row.feedback)} {error}", f"{unit} {row.number}", "Write it as 4.")
        given = [rating for rating in ratings if rating is not None]
        first.feedback = fmean(given) if given else None
    return [same[0] for same in copies.values()]
