"""What tables of every layout share: which column is which, and gathering their rows by conversation."""

import hashlib
import re
from bisect import bisect
from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise
from operator import itemgetter
from typing import Any, TypeAlias

from feedback_model.readers.io.grid import Grid
from feedback_model.readers.io.groups import Groups
from feedback_model.readers.reading import Reading
from feedback_model.readers.tables.columns import candidates
from feedback_model.readers.values import as_text, flattened, is_blank, is_free_text, listing, names, plain, shown

Key: TypeAlias = tuple[str, str]
Parts: TypeAlias = dict[str, list[Any]]

_ROUNDED = re.compile(r"[0-9][.,][0-9]+[eE]\+[0-9]{2}")
_SHARED = ("conversation_id", "system", "strategy")
# `reset_index` calls the keys of concatenated frames level_0.
_MODELS = names("model, model name, model id, llm, bot, chatbot, condition, arm, variant, level 0")


class Layout:
    """The place of each of our columns in a grid. `own` are those that the caller has found; the rest is metadata."""

    def __init__(
        self,
        grid: Grid,
        reading: Reading,
        own: Mapping[str, str | None],
        *,
        plain_id: bool = True,
        shared: tuple[str, ...] = _SHARED,
    ) -> None:
        self.names = {ours: theirs for ours, theirs in own.items() if theirs is not None}
        for ours in shared:
            free = [name for name in candidates(ours, grid.header, reading) if name not in self.names.values()]
            if {"type", "role", "content"} <= set(grid.header):
                # Among an API's items, this is a tool's call and no phone call.
                free = [name for name in free if name != "call_id" or ours in reading.mapped]
            if ours == "conversation_id" and plain_id:
                free += [name for name in grid.header if plain(name) == "id"]
            if ours == "conversation_id" and len(free) > 1:
                free.sort(key=lambda name: any(is_free_text(row[grid.header.index(name)]) for row in grid.sample()))
            if free:
                self.names[ours] = free[0]
        self.positions = {ours: grid.header.index(theirs) for ours, theirs in self.names.items()}
        self._others = [(index, name) for index, name in enumerate(grid.header) if name not in self.names.values()]
        self.models = [index for index, name in self._others if plain(name) in _MODELS]
        if grid.header[:2] == ["column_1", "column_2"] and "column_1" not in self.names.values():
            self.models.append(0)  # `to_csv` leaves the keys of concatenated frames, and their rows' numbers, unnamed.
        self._previous: tuple[list[Any], dict[str, Any]] = ([], {})

    def announce(self, reading: Reading) -> None:
        if renamed := [f"{ours} is {shown(theirs)}" for ours, theirs in self.names.items() if ours != theirs]:
            reading.remark(f"columns: {', '.join(renamed)}")

    def getter(self, *ours: str) -> Callable[[list[Any]], list[Any]]:
        """A function from a row's cells to these columns' values, None for a column that the table lacks."""
        positions = [self.positions.get(name) for name in ours]
        return lambda cells: [None if position is None else cells[position] for position in positions]

    def metadata(self, cells: list[Any]) -> dict[str, Any]:
        """The row's other values. Rows that repeat the one before share its mapping."""
        values = [cells[index] for index, _ in self._others]
        if values != self._previous[0] or list(map(type, values)) != list(map(type, self._previous[0])):
            self._previous = values, flattened({name: cells[index] for index, name in self._others})
        return self._previous[1]


def pooled_strategies(copies: list[Any], layout: Layout) -> Any:
    """The strategy in one row, or all those that several annotators' rows give."""
    position = layout.positions.get("strategy")
    if position is None or len(copies) == 1:
        return None if position is None else copies[0][1][position]
    return ";".join(as_text(cells[position]) for _, cells in copies if not is_blank(cells[position]))


def read_id(value: Any, place: str, reading: Reading) -> str | None:
    """An id as text, or None if it is invalid: rounded ids would merge conversations.

    Ids appear in output that is shared, so free text gives way to its digest, which is the same in every file.
    """
    identifier = as_text(value).strip()
    if is_free_text(identifier):
        reading.note("ids that are free text, replaced by a digest of it", place)
        return "text-" + hashlib.sha256(identifier.encode()).hexdigest()[:12]
    if (isinstance(value, float) and abs(value) >= 1e15) or _ROUNDED.fullmatch(identifier):
        fix = "Load or format the id column as text, and export it again from the original."
        reading.invalid(f"the id {shown(identifier)} is a rounded number that has lost digits", place, fix)
        return None
    return identifier


def grouped(grid: Grid, layout: Layout, reading: Reading) -> Iterator[tuple[Key, list[Any]]]:
    """Each (system, id) with its numbered rows, in order of first appearance. Either is "" if the table has none."""
    key_of = layout.getter("system", "conversation_id")
    key, given, stated_on_every_row = ("", ""), None, False
    with Groups() as groups:
        for row in grid.rows:
            number, cells = row
            previous, given = given, key_of(cells)
            if given == previous and key[1] and not is_blank(given[1]):
                stated_on_every_row = True
            elif not is_blank(given[1]) or not key[1]:
                identifier = read_id(given[1], f"{grid.unit} {number}", reading)
                if identifier is None:
                    given = None
                    continue
                key = as_text(given[0]).strip(), identifier
            elif stated_on_every_row:
                problem = f"the row has no {shown(layout.names['conversation_id'])}, although the rows above have"
                reading.invalid(problem, f"{grid.unit} {number}", f"Fill it in.{reading.other_fix}")
                given = None
                continue
            else:
                # Merged cells, or an id typed only where a conversation starts.
                reading.note("rows without an id, given that of the row above", f"{grid.unit} {number}")
                key = as_text(given[0]).strip() or key[0], key[1]
            groups.add(key, row, sum([len(cell) + 50 for cell in cells if type(cell) is str]))
        for key, rows in _with_systems(groups, grid, layout, reading):
            _note_models(rows, grid, layout, reading)
            yield key, rows


def _with_systems(groups: Groups, grid: Grid, layout: Layout, reading: Reading) -> Iterator[tuple[Key, list[Any]]]:
    """Logs often name the system on the counselor's rows only, or on the first. That must not split a conversation."""
    unnamed = {identifier for system, identifier in groups if not system} if "system" in layout.names else set()
    systems: dict[str, list[str]] = {}
    for system, identifier in groups:
        if system and identifier in unnamed:
            systems.setdefault(identifier, []).append(system)
    for key in groups:
        if key[1] not in systems:
            yield key, groups[key]
        elif named := systems[key[1]]:
            parts = {system: groups[system, key[1]] for system in ("", *named)}
            systems[key[1]] = []
            for system, rows in _rejoined(parts, grid, layout, reading).items():
                yield (system, key[1]), rows


def _rejoined(parts: Parts, grid: Grid, layout: Layout, reading: Reading) -> Parts:
    """One id's rows by system, where those under "" name none. They stay apart only as a conversation of their own."""
    in_order = dict(sorted(parts.items(), key=lambda part: part[1][0][0]))
    interleaved = any(before[-1][0] > after[0][0] for before, after in pairwise(in_order.values()))
    speaker = layout.positions.get("speaker")
    whole = speaker is None or all(len({as_text(row[1][speaker]) for row in rows}) > 1 for rows in parts.values())
    if whole and not interleaved:
        return in_order
    blank, place = parts[""], f"{grid.unit} {parts[''][0][0]}"
    named = {system: rows for system, rows in in_order.items() if system}
    starts = {system: rows[0][0] for system, rows in named.items()}
    headed = all(len(rows) == 1 for rows in named.values()) and min(starts.values()) < blank[0][0]
    if len(named) > 1 and not headed:
        problem = f"the row has no {shown(layout.names['system'])}, and its id occurs under {listing(list(named))}"
        raise reading.error(problem, place, "Name the system on every row.")
    reading.note("conversations with the system on only some rows, which holds for all", place)
    owners, numbers = list(starts), list(starts.values())
    joined = {system: list(rows) for system, rows in named.items()}
    for row in blank:
        joined[owners[max(bisect(numbers, row[0]) - 1, 0)]].append(row)
    return {system: sorted(rows, key=itemgetter(0)) for system, rows in joined.items()}


def _note_models(rows: list[Any], grid: Grid, layout: Layout, reading: Reading) -> None:
    """Chatbots that share ids would run together if the column that tells them apart is not known as the system."""
    for position in layout.models:
        if len({as_text(cells[position]) for _, cells in rows if not is_blank(cells[position])}) > 1:
            column = shown(grid.header[position])
            what = f"conversations in which {column} changes (if it names the system, pass --column system={column})"
            reading.note(what, f"{grid.unit} {rows[0][0]}")
