"""`--metadata`: a sheet with a row per conversation, joined on its id."""

from dataclasses import replace
from typing import Any

from feedback_model.conversation import Conversation
from feedback_model.notices import notice
from feedback_model.readers.given import Input, as_inputs
from feedback_model.readers.options import ReadOptions
from feedback_model.readers.reading import Reading, counted
from feedback_model.readers.sheets import open_grid
from feedback_model.readers.tables.columns import find, find_id
from feedback_model.readers.tables.table import Layout, read_id
from feedback_model.readers.values import as_text, is_missing, listing, names, plain, shown

_OTHER_IDS = names("participant id, file, file name")


def _ids(conversation: Conversation, file_name: str) -> list[str]:
    """A file that is one conversation is known to its owner by the file's name."""
    stem = file_name.rpartition(".")[0]
    return [conversation.id, stem, file_name] if conversation.id == f"{stem}-0" else [conversation.id]


class MetadataSheet:
    """Rows by (system, id). Without a system column, a row goes to every conversation with its id.

    A system column picks the rows of a system that the inputs name. If it names none of `inputs`, it gives a system to
    the conversations that have only their file's name for one.
    """

    def __init__(self, options: ReadOptions, inputs: list[Input]) -> None:
        (given,) = as_inputs(options.metadata)
        self._reading = reading = Reading(
            given.label, ReadOptions(skip_invalid=options.skip_invalid, encoding=options.encoding)
        )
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
        self._system_column = find("system", grid.header, with_mapping)
        layout = Layout(grid, reading, {"conversation_id": column, "system": self._system_column}, shared=())
        key_of = layout.getter("system", "conversation_id")
        for number, cells in grid.rows:
            place, (system, value) = f"{grid.unit} {number}", key_of(cells)
            identifier, row = read_id(value, place, reading), layout.metadata(cells)
            system = "" if is_missing(system) else as_text(system).strip()
            if identifier == "":
                reading.invalid("the row has no id", place, "Fill it in.")
            elif identifier and self._rows.setdefault((system, identifier), row) != row:
                problem = f"conversation {shown(identifier)} has a second row, with other values"
                reading.invalid(problem, place, "Keep one row per conversation.")
        self._systems: dict[str, list[str]] = {}
        for system, identifier in self._rows:
            self._systems.setdefault(identifier, []).extend([system] if system else [])
        self._names_systems = {system for system, _ in self._rows}.isdisjoint(i.system or i.stem for i in inputs)
        self._mismatch: tuple[str, list[str]] | None = None

    def system_of(self, conversation: Conversation, file_name: str) -> str | None:
        """The system that the sheet gives a conversation whose input names none."""
        systems = self._systems_of(conversation, file_name)
        if not self._names_systems or len(systems) != 1:
            return None
        self._reading.remark(f"its column {shown(self._system_column)} names the conversations' systems")
        return systems[0]

    def _systems_of(self, conversation: Conversation, file_name: str) -> list[str]:
        return [system for name in _ids(conversation, file_name) for system in self._systems.get(name, ())]

    def join(self, conversation: Conversation, former_system: str, file_name: str = "") -> Conversation:
        """The conversation with its row's values on every message, in place of any that it had."""
        systems = conversation.system, former_system, ""
        keys = [(system, name) for name in _ids(conversation, file_name) for system in systems]
        key = next((key for key in keys if key in self._rows), None)
        if key is None:
            what = "conversations without a row"
            if others := self._systems_of(conversation, file_name):
                self._mismatch = self._mismatch or (conversation.system, others)
                what += f", since the row with their id has another {shown(self._system_column)}"
            self._reading.note(what, shown(conversation.id))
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
        if not self._joined and self._mismatch:
            column, (own, others) = shown(self._system_column), self._mismatch
            problem = f"its ids match, but its column {column} has {listing(others)} where the input has {shown(own)}"
            fix = f"Name the input after its system, as in {others[0]}=PATH, or rename the column."
            raise reading.error(problem, fix=fix)
        if not self._joined:
            problem = f"none of its ids ({listing(unused[:3])}) is a conversation's"
            raise reading.error(problem, fix="Run convert to see the conversations' ids.")
        for identifier in unused:
            reading.note("rows that match no conversation", shown(identifier))
        notice(f"Joined {reading.label} to {counted(self._joined, 'conversation')}.")
        reading.report_notes()
