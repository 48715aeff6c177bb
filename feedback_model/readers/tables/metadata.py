"""`--metadata`: a sheet with a row per conversation, joined on its id."""

from dataclasses import replace
from typing import Any

from feedback_model.conversation import Conversation
from feedback_model.notices import notice
from feedback_model.readers.given import as_inputs
from feedback_model.readers.options import ReadOptions
from feedback_model.readers.reading import Reading, counted
from feedback_model.readers.sheets import open_grid
from feedback_model.readers.tables.columns import find_id
from feedback_model.readers.tables.table import Layout, read_id
from feedback_model.readers.values import as_text, listing, names, plain, shown

_OTHER_IDS = names("participant id, file, file name")


class MetadataSheet:
    """Rows by (system, id). Without a system column, a row goes to every conversation with its id."""

    def __init__(self, options: ReadOptions) -> None:
        (given,) = as_inputs(options.metadata)
        self._reading = reading = Reading(given.label, ReadOptions(skip_invalid=options.skip_invalid))
        self._rows: dict[tuple[str, str], dict[str, Any]] = {}
        self._used: set[tuple[str, str]] = set()
        self._joined = 0
        grid = open_grid(given.value, reading)
        with_mapping = Reading(given.label, options)
        others = (name for name in grid.header if plain(name) in _OTHER_IDS)
        column = find_id(grid.header, with_mapping) or next(others, None)
        self.mapped = with_mapping.mapped
        if column is None:
            problem = f"there is no id column among {listing(grid.header)}"
            raise reading.error(problem, "header", "Name it conversation_id.")
        layout = Layout(grid, reading, {"conversation_id": column}, shared=("system",))
        key_of = layout.getter("system", "conversation_id")
        for number, cells in grid.rows:
            place, (system, value) = f"{grid.unit} {number}", key_of(cells)
            identifier, row = read_id(value, place, reading), layout.metadata(cells)
            if identifier == "":
                reading.invalid("the row has no id", place, "Fill it in.")
            elif identifier and self._rows.setdefault((as_text(system).strip(), identifier), row) != row:
                problem = f"conversation {shown(identifier)} has a second row, with other values"
                reading.invalid(problem, place, "Keep one row per conversation.")

    def join(self, conversation: Conversation, former_system: str, file_name: str = "") -> Conversation:
        """The conversation with its row's values on every message, in place of any that it had."""
        identifiers = [conversation.id]
        # A file that is one conversation is known to its owner by the file's name.
        stem = file_name.rpartition(".")[0]
        if conversation.id == f"{stem}-0":
            identifiers += [stem, file_name]
        keys = [(system, name) for name in identifiers for system in (conversation.system, former_system, "")]
        key = next((key for key in keys if key in self._rows), None)
        if key is None:
            self._reading.note("conversations without a row", shown(conversation.id))
            return conversation
        self._used.add(key)
        self._joined += 1
        row, own = self._rows[key], conversation.metadata
        for name in row:
            if name in own and as_text(own[name]) != as_text(row[name]):
                self._reading.note(f"conversations whose own {shown(name)} was replaced", shown(conversation.id))
        messages = [
            replace(message, metadata={**message.metadata, **row} if message.metadata else row)
            for message in conversation.messages
        ]
        return replace(conversation, messages=messages)

    def report(self) -> None:
        reading = self._reading
        unused = [identifier for system, identifier in self._rows if (system, identifier) not in self._used]
        if not self._joined:
            problem = f"none of its ids ({listing(unused[:3])}) is a conversation's"
            raise reading.error(problem, fix="Run convert to see the conversations' ids.")
        for identifier in unused:
            reading.note("rows that match no conversation", shown(identifier))
        notice(f"Joined {reading.label} to {counted(self._joined, 'conversation')}.")
        reading.report_notes()
