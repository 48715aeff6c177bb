"""A table with a row per exchange: what the seeker said, and one column of replies for each system."""

import hashlib
import re
from collections.abc import Iterator
from typing import Any

from feedback_model.conversation import COUNSELOR, SEEKER
from feedback_model.readers.formats.chat import is_prompt
from feedback_model.readers.io.grid import Grid
from feedback_model.readers.io.groups import Groups
from feedback_model.readers.reading import Draft, Offer, Reading, Row
from feedback_model.readers.tables.columns import USUAL, candidates, chosen, find, set_aside
from feedback_model.readers.tables.order import order_columns
from feedback_model.readers.tables.rating_columns import Numbered, RatingColumns
from feedback_model.readers.tables.table import Layout, grouped, pooled_strategies
from feedback_model.readers.values import as_text, is_blank, listing, plain, shown

_REPLY = re.compile(
    r"(?:reply|response|answer|output)[\s_.:(-]+(?P<after>[^()]+)\)?|(?P<before>.+?)[\s_.-]+(?:reply|response|answer|output)",
    re.IGNORECASE,
)
_SAID = re.compile(r"(?:message|msg|text|utterance|turn|post|input|query|prompt|question|said|says)$")
_MODELS = re.compile(r"gpt|claude|llama|gemini|gemma|mistral|qwen|deepseek|^human$|^(?:bot|model|system)[\s_-]?\w$")
_SEPARATE = "if each row is a conversation of its own, pass --separate-rows"
_RATES = re.compile(r"^(?:rating|feedback)[\s_.-]|[\s_.-](?:rating|feedback)$", re.IGNORECASE)
_PROSE = re.compile(r"\S \S++ \S|[.?!]$")
_ABOUT = re.compile(r"(?:^|[\s_.-])(?:id|time|ms|date|length|type|score|rating|count|status|label|name|model)s?$", re.I)


def _role(name: str, reading: Reading) -> str | None:
    """The role in a name such as `Client` or `bot_message`."""
    return reading.roles.of(name) or reading.roles.of(_SAID.sub("", plain(name)))


def prose_columns(grid: Grid) -> list[str]:
    """Those that hold sentences."""
    sample = grid.sample()
    return [
        name
        for index, name in enumerate(grid.header)
        if any(isinstance(row[index], str) and _PROSE.search(row[index]) for row in sample)
    ]


def exchange_columns(grid: Grid, reading: Reading) -> tuple[str | None, list[str]]:
    """The seeker's column and the reply columns."""
    sample = grid.sample()
    cells = {name: [as_text(row[index]).strip() for row in sample] for index, name in enumerate(grid.header)}
    # A column called `user` or `model` may hold a name rather than what was said.
    prose = prose_columns(grid)
    wordy = [name for name in cells if len(name) < 200 and any(char.isalpha() for c in cells[name] for char in c[:50])]
    given = {role: [n for n in cells if reading.roles.given(n) == role] for role in (SEEKER, COUNSELOR)}

    seekers = candidates("seeker", grid.header, reading)
    if not chosen("seeker", grid.header, reading):
        named = [name for name in wordy if _role(name, reading) == SEEKER]
        ranked = sorted([*named, *seekers], key=lambda name: (name not in prose, plain(name) == "human"))
        seekers = given[SEEKER] or ranked
    if not seekers:
        return None, []
    if picked := chosen("reply", grid.header, reading):
        return seekers[0], picked
    others = [name for name in wordy if name != seekers[0] and plain(name) not in set_aside(reading)]
    sure = [n for n in others if plain(n) in USUAL["reply"] or (_REPLY.fullmatch(n) and not _ABOUT.search(n))]
    likely = [name for name in others if _role(name, reading) == COUNSELOR or _MODELS.search(name.casefold())]
    likely = [name for name in likely if name in prose and not _ABOUT.search(name)] or ([] if sure else likely)
    return seekers[0], given[COUNSELOR] or [name for name in others if name in sure or name in likely]


def _system(column: str) -> str:
    """`gpt-4o reply` is the system gpt-4o, but `reply_2` stays as it is."""
    found = _REPLY.fullmatch(column)
    name = (found["after"] or found["before"]).strip() if found else column
    return name if len(name) > 1 and not name.isdecimal() else column


def _layout(grid: Grid, own: dict[str, Any], reading: Reading) -> Layout:
    shared = ["strategy"] if reading.options.separate_rows else ["conversation_id", "strategy"]
    if system := find("system", grid.header, reading):
        values = (as_text(cells[grid.header.index(system)]).strip() for cells in grid.sample())
        shared += ["system"] if "system" in reading.mapped or not any(map(is_prompt, values)) else []
    layout = Layout(grid, reading, own, shared=tuple(shared))
    layout.announce(reading)
    if unused := [name for name in prose_columns(grid) if name not in layout.names.values()]:
        reading.remark(f"kept as metadata: {listing(unused)}; if these are replies, list all with --column reply=A,B")
    return layout


class _Exchanges:
    """The first reply column is the conversation's own; the others are alternatives to it."""

    def __init__(self, grid: Grid, reading: Reading) -> None:
        self._unit, self._reading = grid.unit, reading
        self._seeker, replies = exchange_columns(grid, reading)
        self._replies = replies
        systems = [_system(name) for name in replies]
        self._systems = systems if len(set(systems)) == len(systems) else replies
        self.system = self._systems[0] if len(replies) > 1 and plain(replies[0]) not in USUAL["reply"] else ""
        self.ratings = RatingColumns(grid.header, reading, self._systems)
        own = {f"reply {index + 1}" if len(replies) > 1 else "reply": name for index, name in enumerate(replies)}
        self.layout = _layout(grid, {"seeker": self._seeker, **own, **self.ratings.own}, reading)
        self._texts_of = self.layout.getter("seeker", *own)
        self.order = next(iter(order_columns(grid.header, reading)), None)
        if not self.ratings.own and (unread := [name for name in grid.header if _RATES.search(name)]):
            reading.remark(f"kept as metadata: {listing(unread)}; if these are ratings, pass --column feedback=A,B")

    def texts(self, cells: list[Any]) -> tuple[str, ...]:
        """What the seeker said, and each reply."""
        return tuple(map(as_text, self._texts_of(cells)))

    def rows(self, group: list[Numbered]) -> list[Row]:
        rows: list[Row] = []
        for copies in self.ratings.repeats(group, self.texts, self.order):
            number, cells = copies[0]
            place, metadata = f"{self._unit} {number}", self.layout.metadata(cells)
            said, *replies = texts = self.texts(cells)
            if len(copies) > 1:
                self._reading.note("exchanges with a row per annotator, read once", place)
            for name, text in zip((self._seeker, *self._replies), texts, strict=True):
                if is_blank(text):
                    self._reading.note(f"rows with nothing under {shown(name)}", place)
            if not rows and all(map(is_blank, texts)):
                # A row of totals has ratings, but nothing that they could fall on.
                continue
            ratings = self.ratings.of(copies)
            offers = [
                Offer(self._systems[index], text, self.ratings.of(copies, index))
                for index, text in enumerate(replies)
                if index and not is_blank(text)
            ]
            # An alternative stands for a whole reply, so its row's reply must not run into the one before.
            if not is_blank(said) or (len(replies) > 1 and rows):
                rows.append(Row(number, SEEKER, said, metadata=metadata))
            if not is_blank(replies[0]) or offers or ratings:
                strategy = pooled_strategies(copies, self.layout)
                rows.append(Row(number, COUNSELOR, replies[0], ratings, strategy, metadata, offers))
        return rows


def read_exchanges(grid: Grid, reading: Reading) -> Iterator[Draft]:
    table = _Exchanges(grid, reading)
    if not reading.options.separate_rows and ("conversation_id" in table.layout.names or table.order):
        yield from _chained(grid, table, reading)
        return
    if not reading.options.separate_rows:
        reading.remark("with no column for an id or an order, each row is a conversation of its own")
    system_of = table.layout.getter("system")
    for group in _each_exchange(grid, table):
        yield Draft(table.rows(group), grid.unit, system=as_text(system_of(group[0][1])[0]).strip() or table.system)


def _chained(grid: Grid, table: _Exchanges, reading: Reading) -> Iterator[Draft]:
    """The rows of one id follow each other as one conversation."""
    reading.other_fix = f" Or, {_SEPARATE}."
    for (system, identifier), group in grouped(grid, table.layout, reading):
        rows = table.rows(group)
        said = [row.text for row in rows if row.speaker == SEEKER]
        if len(said) > 1 and len(set(said)) == 1:
            reading.note(f"conversations in which the seeker always says the same ({_SEPARATE})", shown(identifier))
        elif len(said) > 1:
            reading.remark(f"rows with one id are read as one conversation; {_SEPARATE}")
        yield Draft(rows, grid.unit, identifier, system or table.system)
    reading.other_fix = ""


def _each_exchange(grid: Grid, table: _Exchanges) -> Iterator[list[Numbered]]:
    """Each row alone, or with the other raters' rows for the same exchange."""
    if not (table.ratings.has_raters and table.ratings.own):
        yield from ([row] for row in grid.rows)
        return
    key_of = table.layout.getter("system", "conversation_id")
    with Groups() as groups:
        for row in grid.rows:
            said = repr((key_of(row[1]), table.texts(row[1])))
            groups.add(hashlib.sha256(said.encode()).digest(), row, len(said))
        for key in groups:
            yield from table.ratings.repeats(groups[key], table.texts)
