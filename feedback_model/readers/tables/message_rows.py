"""A table with a row per message: the project's own, and anything like it, such as AnnoMI."""

from collections.abc import Iterator

from feedback_model.readers.formats.chat import CALLS, ITEMS_LEFT_OUT, MARKS, content_text, is_unspoken
from feedback_model.readers.io.grid import Grid
from feedback_model.readers.reading import Draft, Reading, Row
from feedback_model.readers.tables.columns import candidates, find
from feedback_model.readers.tables.order import order_columns
from feedback_model.readers.tables.rating_columns import RatingColumns
from feedback_model.readers.tables.table import Layout, grouped, pooled_strategies
from feedback_model.readers.values import as_text, plain


def read_message_rows(grid: Grid, reading: Reading) -> Iterator[Draft]:
    speaker, text = speaker_column(grid, reading)[0], find("text", grid.header, reading)
    ratings = RatingColumns(grid.header, reading)
    is_json = not grid.kind.startswith(("CSV", "TSV", "xlsx"))
    has_items = speaker == "role" and (is_json or text == "content") and not MARKS.isdisjoint(grid.header)
    own = {"speaker": speaker, "text": text, **ratings.own}
    layout = Layout(grid, reading, own, plain_id=_id_repeats(grid, has_items=has_items))
    layout.announce(reading)
    if reading.options.separate_rows:
        reading.note("tables with a row per message, to which --separate-rows does not apply")
    cells_of = layout.getter("speaker", "text")
    from_an_api = is_json and text in ("content", "parts")
    order = next(iter(order_columns(grid.header, reading)), None)
    for (system, identifier), group in grouped(grid, layout, reading):
        rows = []
        messages = ratings.repeats(group, lambda cells: tuple(map(as_text, cells_of(cells))), order)
        if len(messages) < len(group) and not (ratings.has_raters or order):
            what = "conversations with a rated message twice in a row (if it is a row per rater, pass --rater COLUMN)"
            reading.note(what, f"{grid.unit} {group[0][0]}")
            messages = [[row] for row in group]
        for copies in messages:
            number, cells = copies[0]
            if len(copies) > 1:
                reading.note("messages with a row per annotator, read once", f"{grid.unit} {number}")
            label, said = cells_of(cells)
            metadata = layout.metadata(cells)
            if has_items and is_unspoken(metadata, as_text(label), reading):
                reading.note(ITEMS_LEFT_OUT, f"{grid.unit} {number}")
            else:
                rows.append(Row(number, label, said, ratings.of(copies), pooled_strategies(copies, layout), metadata))
        yield Draft(_spoken(rows, grid.unit, reading) if from_an_api else rows, grid.unit, identifier, system)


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


def _id_repeats(grid: Grid, *, has_items: bool) -> bool:
    """A column called just `id` numbers the conversations if its values repeat, and otherwise the messages.

    A gap repeats the id above it, as merged cells do; but an API gives no id to the messages that a user wrote.
    """
    position = next((index for index, name in enumerate(grid.header) if plain(name) == "id"), None)
    if position is None:
        return False
    values = [as_text(cells[position]) for cells in grid.sample(5000)]
    if has_items or (values[:1] == [""] and "role" in grid.header):
        values = list(filter(None, values))
    return len(set(values)) < len(values)
