"""A chat exported from WhatsApp, on Android or iOS and in any locale, or copied from WhatsApp Web."""

import re
from collections.abc import Iterator
from itertools import islice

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


def read_whatsapp(source: Source, reading: Reading) -> Iterator[Draft]:
    """Only a dated line starts a message. One without a sender is the app's notice, and so are the lines after it."""
    reading.formats["a WhatsApp chat"] = None
    turns: list[Turn] = []
    turn = None
    for number, line in enumerate(source.lines(), 1):
        line = without_colours(line).rstrip().rstrip("\x1a")
        start = _START.match(line)
        if start and (sent := _sender(line[start.end() :], reading)):
            turn = Turn(number, sent[0], _DIRECTION.sub("", start["ios"] or start["android"]))
            turn.add(sent[1])
            turns.append(turn)
        elif turn and not start:
            turn.add(line)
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
