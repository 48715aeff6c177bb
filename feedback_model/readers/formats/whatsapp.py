"""A chat exported from WhatsApp, on Android or iOS and in any locale, or copied from WhatsApp Web."""

import re
from bisect import bisect
from collections.abc import Iterator
from itertools import islice, pairwise

from feedback_model.readers.cleaning.app_text import without_placeholders
from feedback_model.readers.cleaning.markup import without_colours
from feedback_model.readers.formats.labels import label_of
from feedback_model.readers.formats.typed import Turn, numbered
from feedback_model.readers.io.source import Source
from feedback_model.readers.reading import Draft, Reading, Row
from feedback_model.readers.values import shown

_DATE = r"\d{1,4}\u200f?[./-] ?\d{1,2}\u200f?[./-] ?\d{1,4}"
# Words around the clock are whatever the locale has: "klo 20.03", "下午8:03", "8:03 p. m.", "8:03 da noite".
_WORDS = r"[^\d\[\]:\-–]{0,20}?"
_CLOCK = r"\d{1,2}(?:[:.]|\s?h\s?)\d\d(?:[:.]\d\d)?"
_MOMENT = rf"{_DATE}[^\d\[\]:\-–]{{1,20}}{_CLOCK}{_WORDS}|{_CLOCK}{_WORDS}{_DATE}"
_START = re.compile(
    r"[\ufeff\u200e\u200f]*+"
    rf"(?:\[[\u200e\u200f]?(?P<ios>{_MOMENT})\]|(?P<android>{_MOMENT})\s[-–])\s"
)
# A notice has a colon only inside quotation marks, as in a group's name.
_SENDER = re.compile(r"((?:[^:\"“„«\n]|[\"“„«][^:\"“”»]*+[\"“”»]){1,80}?)(?:\s?:(?:\s|$)|：)")
_DIRECTION = re.compile(r"[\u200e\u200f\u202a-\u202e\u2066-\u2069]")
# A message that was delivered late has an earlier time than a notice above it.
_SLACK = 60  # minutes


def is_whatsapp(head: str, reading: Reading) -> bool:
    """Whether the text soon comes to a dated line, and nearly all that name a speaker are dated."""
    lines = [line for _, line in islice(numbered(head), 200) if line.strip()]
    starts = list(map(_START.match, lines))
    if not any(starts[:5]):
        return False
    dated = sum(bool(_sender(start.string[start.end() :], reading)) for start in starts if start)
    undated = (label_of(line, reading.roles) for line, start in zip(lines, starts, strict=True) if not start)
    others = sum(bool(label and reading.roles.of(label.name)) for label in undated)
    return dated > others and dated * 4 >= sum(map(bool, starts))


def _sender(rest: str, reading: Reading) -> tuple[str, str] | None:
    """The name and the text in what follows a line's time, or None for a notice."""
    label = label_of(rest, reading.roles)
    if label and not label.time and reading.roles.of(label.name):
        return label.name, rest[label.end :].lstrip()
    found = _SENDER.match(rest)
    return (_DIRECTION.sub("", found[1]), rest[found.end() :]) if found else None


def _form(start: str) -> str:
    """How a date and time are written, whatever their numbers and the word for the time of day."""
    bare = "".join(_DIRECTION.sub("", start).lstrip("\ufeff").split())
    return re.sub(r"\d\d?", "0", re.sub(r"[^\W\d][^\d\]\-–]*", "a", bare))


def _minutes(start: str, day_first: bool) -> int:
    """A number to order times by. The clock counts only where it has 24 hours, or AM and PM."""
    before, date, after = re.split(f"({_DATE})", start, maxsplit=1)
    a, b, c = map(int, re.findall(r"\d+", date))
    year, month, day = (a, b, c) if a > 31 else (c, b, a) if day_first else (c, a, b)
    hour, minute = map(int, [*re.findall(r"\d+", f"{before} {after}"), 0, 0][:2])
    if words := "".join(filter(str.isalpha, start)).lower():
        hour, minute = (hour % 12 + 12 * (words == "pm"), minute) if words in ("am", "pm") else (0, 0)
    return (((year * 12 + month) * 31 + day) * 24 + hour) * 60 + minute


def _pasted(lines: list[str], reading: Reading) -> set[int]:
    """The numbers of the dated lines without a sender that are no notices, by their date's form or their order."""
    sent: dict[int, str] = {}
    unsent: dict[int, str] = {}
    for number, line in enumerate(lines, 1):
        if start := _START.match(line):
            (sent if _sender(line[start.end() :], reading) else unsent)[number] = start[0]
    numbers, forms = list(sent), set(map(_form, sent.values()))
    times = {day_first: [_minutes(start, day_first) for start in sent.values()] for day_first in (True, False)}
    # With day and month swapped, a chat jumps about. One of a single day may be read either way.
    jumps = {day_first: sum(abs(b - a) for a, b in pairwise(each)) for day_first, each in times.items()}
    orders = [day_first for day_first in times if jumps[day_first] == min(jumps.values())]

    def is_in_order(number: int, day_first: bool) -> bool:
        at, time = bisect(numbers, number), _minutes(unsent[number], day_first)
        around = times[day_first][max(at - 1, 0) : at + 1] or [time]
        return min(around) - _SLACK <= time and (at == len(numbers) or time <= max(around) + _SLACK)

    return {n for n in unsent if _form(unsent[n]) not in forms or not any(is_in_order(n, order) for order in orders)}


def read_whatsapp(source: Source, reading: Reading) -> Iterator[Draft]:
    """Only a dated line starts a message. One without a sender, unless pasted, is a notice with the lines after it."""
    reading.formats["a WhatsApp chat"] = None
    turns: list[Turn] = []
    turn = None
    lines = [without_colours(line).rstrip().rstrip("\x1a") for line in source.lines()]
    pasted = _pasted(lines, reading)
    for number, line in enumerate(lines, 1):
        start = _START.match(line)
        if start and (sent := _sender(line[start.end() :], reading)):
            turn = Turn(number, sent[0], _DIRECTION.sub("", start["ios"] or start["android"]))
            turn.add(sent[1])
            turns.append(turn)
        elif turn and (not start or number in pasted):
            turn.add(line)
            if start:
                what = "dated lines that are out of order or in another form, read as part of the message before"
                reading.note(what, f"line {number}, {shown(line)}")
        elif line:
            turn = None
            reading.note("the app's notices, which have no sender, left out", f"line {number}, {shown(line)}")
    rows = [turn.row() for turn in turns]
    yield Draft(rows if reading.options.raw_text else list(_typed_by_people(rows, reading)), "line")


def _typed_by_people(rows: list[Row], reading: Reading) -> Iterator[Row]:
    for row in rows:
        text = without_placeholders(row.text)
        if text != row.text or not text:
            reading.note("the app's placeholders, left out (--raw-text keeps them)", f"line {row.number}")
        if text:
            row.text = _DIRECTION.sub("", text).strip()
            yield row
