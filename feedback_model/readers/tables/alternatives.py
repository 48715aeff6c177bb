"""Tables of alternatives, as `--replies` takes them: system, conversation_id, turn, text, and any ratings."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from feedback_model.conversation import COUNSELOR, Alternative, Conversation, Rating, mean_rating, ratings_of
from feedback_model.notices import notice, warn
from feedback_model.readers.cleaning.spoken import VERBATIM, spoken
from feedback_model.readers.given import Input, Inputs, as_inputs
from feedback_model.readers.io.groups import Groups
from feedback_model.readers.options import ReadOptions
from feedback_model.readers.ratings import checked_ratings
from feedback_model.readers.reading import RawRatings, Reading, counted
from feedback_model.readers.sheets import open_grid
from feedback_model.readers.tables.columns import find, find_id
from feedback_model.readers.tables.rating_columns import RatingColumns
from feedback_model.readers.tables.table import Layout, read_id
from feedback_model.readers.validate import fits
from feedback_model.readers.values import as_text, listing, shown


class _Row(NamedTuple):
    place: str
    system: str
    id: str
    turn: Any
    text: Any
    source_system: str
    ok: bool
    is_verbatim: bool
    ratings: RawRatings


def count_failed_replies(replies: Inputs | None) -> dict[str, int]:
    """For each system in tables of alternatives, how many rows have a `status` other than `ok`, such as cut replies."""
    failed: Counter[str] = Counter()
    for given in as_inputs(replies):
        for row in _rows(given, Reading(given.label, ReadOptions(skip_invalid=True)).quiet()):
            failed[row.system] += not row.ok
    return dict(failed)


def _rows(given: Input, reading: Reading) -> Iterator[_Row]:
    grid = open_grid(given.value, reading)
    if not grid.header:
        return
    own = {ours: find(ours, grid.header, reading) for ours in ("system", "turn", "source_system", "status", VERBATIM)}
    own["conversation_id"] = find_id(grid.header, reading)
    own["text"] = find("text", grid.header, reading) or find("reply", grid.header, reading)
    if missing := [ours for ours in ("conversation_id", "turn", "text") if own[ours] is None]:
        problem = f"there is no {' or '.join(missing)} column among {listing(grid.header)}"
        raise reading.error(problem, "header", "Alternatives need the columns system, conversation_id, turn, text.")
    ratings = RatingColumns(grid.header, reading)
    cells_of = Layout(grid, reading, own, shared=()).getter(
        "system", "conversation_id", "turn", "text", "source_system", "status", VERBATIM
    )
    for number, cells in grid.rows:
        system, identifier, turn, text, source, status, verbatim = cells_of(cells)
        place = f"{grid.unit} {number}"
        if (identifier := read_id(identifier, place, reading)) is not None:
            system = given.system or as_text(system).strip() or given.stem
            ok = as_text(status).strip().lower() in ("", "ok")
            rated = ratings.of([(number, cells)])
            yield _Row(place, system, identifier, turn, text, as_text(source).strip(), ok, bool(verbatim), rated)


def _turn(value: Any) -> int | None:
    whole, _, fraction = as_text(value).strip().replace(",", ".").partition(".")
    return int(whole) if whole.isdecimal() and len(whole) < 10 and not fraction.strip("0") else None


class _Offers:
    """The rows of all tables by (source system, conversation id), and which conversation took each group."""

    def __init__(self, groups: Groups) -> None:
        self.groups = groups
        self.readings: list[Reading] = []
        self.taken: dict[tuple[str, str], str] = {}
        self.attached: Counter[str] = Counter()

    def load(self, given: Input, options: ReadOptions, mapped: set[str]) -> None:
        columns = {ours: name for ours, name in options.columns.items() if ours == "feedback"}
        reading = Reading(given.label, replace(options, format=None, columns=columns, keep=()))
        reading.mapped = mapped
        failed: Counter[str] = Counter()
        for place, system, identifier, turn, text, source, ok, is_verbatim, raw in _rows(given, reading):
            if not ok:
                failed[system] += 1
            elif _turn(turn) is None:
                reading.invalid(f"the turn {shown(turn)} is not a whole number", place, "Count messages from 0.")
            elif text is None or isinstance(text, list | dict):
                reading.invalid("the row has no text", place, "Fill it in.")
            elif fits(text := as_text(text), place, reading) and (rated := checked_ratings(raw, place, reading)):
                text = text if is_verbatim else spoken(text, COUNSELOR, place, reading)
                if not text.strip():
                    reading.note("alternatives without text, kept as empty replies", place)
                ratings = [(rating.value, rating.rater) for rating in rated[1]]
                row = len(self.readings), place, system, _turn(turn), text, rated[0], ratings
                self.groups.add((source, identifier), row, len(text))
        self.readings.append(reading)
        if failed:
            warn(f"{given.label}: left out replies whose status is not ok: {_by_system(failed)}.")

    def attach(self, conversation: Conversation, former_system: str) -> Conversation:
        sources = dict.fromkeys((conversation.system, former_system, ""))
        keys = [key for source in sources if (key := (source, conversation.id)) in self.groups]
        if not keys:
            return conversation
        speakers = [*(message.speaker for message in conversation.messages), None]
        turns = {turn for turn, role in enumerate(speakers) if role == COUNSELOR and speakers[turn + 1] != COUNSELOR}
        chosen = {(alternative.system, alternative.turn): alternative for alternative in conversation.alternatives}
        for key in keys:
            rows = self.groups[key]
            if key in self.taken:
                systems = f"{shown(self.taken[key])} and {shown(conversation.system)}"
                problem = f"conversation {shown(conversation.id)} exists for both {systems}"
                raise self.readings[rows[0][0]].error(problem, rows[0][1], "Say which in a source_system column.")
            self.taken[key] = conversation.system
            for table, place, system, turn, text, feedback, ratings in rows:
                offered = Alternative(system, turn, text, feedback, tuple(Rating(*pair) for pair in ratings))
                earlier = chosen.get((system, turn))
                if earlier and earlier.text == text and (earlier.feedback is not None or feedback is not None):
                    both = ratings_of(earlier) + ratings_of(offered)
                    chosen[system, turn] = replace(earlier, feedback=mean_rating(both), ratings=both)
                elif fault := _fault(conversation, turns, system, turn, repeated=earlier is not None):
                    self.readings[table].invalid(fault[0], place, fault[1])
                else:
                    chosen[system, turn] = offered
                    self.attached[system] += 1
        return replace(conversation, alternatives=list(chosen.values()))

    def finish(self) -> None:
        for source, identifier in (key for key in self.groups if key not in self.taken):
            problem = f"no input has a conversation {shown(identifier)}" + (f" of {shown(source)}" if source else "")
            fix = "Give the conversations that these replies answer" + (f", as {source}=PATH." if source else ".")
            for table, place, *_ in self.groups[source, identifier]:
                self.readings[table].invalid(problem, place, fix)
        notice(f"Attached {counted(self.attached.total(), 'alternative')}: {_by_system(self.attached) or 'none'}.")
        for reading in self.readings:
            reading.report_notes()


def _by_system(counts: Counter[str]) -> str:
    return ", ".join(f"{count:,} of {shown(system)}" for system, count in counts.items())


def _fault(
    conversation: Conversation, turns: set[int], system: str, turn: int, *, repeated: bool
) -> tuple[str, str] | None:
    """Why an alternative cannot stand at this turn, and the fix."""
    name = f"conversation {shown(conversation.id)} of {shown(conversation.system)}"
    if turn not in turns:
        nearest = ", ".join(map(str, sorted(sorted(turns, key=lambda other: abs(other - turn))[:3]))) or "none"
        fix = f"A turn is the index, from 0, of a reply's last message (nearest: {nearest})."
        return f"no reply ends at turn {turn} of {name}", fix
    if system == conversation.system:
        return f"the alternative has the same system as {name}", "Name it otherwise, as in --replies NAME=FILE."
    if repeated:
        return f"{shown(system)} has a second reply at turn {turn} of {name}", "Keep one, or give each its own system."
    return None


def with_alternatives(
    conversations: Iterable[tuple[Conversation, str]], replies: list[Input], options: ReadOptions, mapped: set[str]
) -> Iterator[Conversation]:
    """Attach the tables' rows. Each conversation comes with the system that it had before `NAME=` renamed it.

    `mapped` gains those of our columns that the user named and that these tables have.
    """
    with Groups() as groups:
        offers = _Offers(groups)
        for given in replies:
            offers.load(given, options, mapped)
        for conversation, former_system in conversations:
            yield offers.attach(conversation, former_system)
        offers.finish()
