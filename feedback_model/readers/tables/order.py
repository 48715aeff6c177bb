"""Put a conversation's messages in order, where a column gives one."""

import math
import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from itertools import pairwise
from typing import Any

from feedback_model.readers.reading import Draft, Reading, Row
from feedback_model.readers.tables.columns import chosen, set_aside
from feedback_model.readers.values import as_text, names, plain, shown

_COUNTERS = names(
    "order, message order, turn order, utterance order, message index, message idx, msg index, msg idx, message number,"
    "message no, msg no, utterance index, utterance idx, utterance number, utterance no, sequence, sequence number,"
    "seq, seq no, position, turn, turn index, turn idx, turn number, turn no, turn num, turn id, exchange,"
    "exchange number, line, line number, line no, utterance id"
)
_TIMES = names("timestamp, datetime, date time, created at, sent at, create time, sent, created, time, date")
# These may be arbitrary numbers, so they count only where they run without a gap.
_SERIALS = names("message id, msg id, index, idx, step, number")
_RANK = {name: rank for rank, name in enumerate((*_COUNTERS, *_TIMES, *_SERIALS))}
_CLOCK = re.compile(
    r"(?:(?P<day>[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{1,4}),? )?"
    r"(?P<a>[0-9]{1,3}):(?P<b>[0-9]{2})(?::(?P<c>[0-9]{2}))?(?P<part>[.,][0-9]{1,9})?\s?(?P<half>[AaPp][Mm])?"
)


def order_columns(columns: Iterable[str], reading: Reading) -> list[str]:
    """Those that may give the order: the user's choice, else counters, times and serial numbers."""
    header = list(columns)
    if picked := chosen("order", header, reading):
        return picked
    found = [name for name in header if plain(name) in _RANK]
    return sorted((name for name in found if plain(name) not in set_aside(reading)), key=lambda n: _RANK[plain(n)])


def in_order(draft: Draft, reading: Reading) -> list[Row]:
    """The rows sorted by the first column that gives an order, or as they stand."""
    rows = draft.rows
    for column in order_columns({**rows[0].metadata, **rows[-1].metadata}, reading) if rows else ():
        values = [as_text(row.metadata.get(column)).strip() for row in rows]
        keys = _keys(values, column, draft, reading) if len(set(values)) > 1 else None
        if keys is None:
            continue
        if _rises(keys):
            return rows
        places = range(len(rows))
        if plain(column) not in _TIMES:
            _refuse_restarts(draft, column, keys, reading)
        elif _rises(keys[::-1]):
            # In a file that lists the newest first, messages of the same moment are reversed too.
            places = places[::-1]
        reading.note(f"conversations put in the order of {shown(column)}", f"{draft.unit} {rows[0].number}")
        return [rows[place] for place in sorted(places, key=keys.__getitem__)]
    return rows


def _rises(keys: Sequence[float]) -> bool:
    return all(a <= b for a, b in pairwise(keys))


def _keys(values: list[str], column: str, draft: Draft, reading: Reading) -> list[float] | None:
    """Numbers to sort by, or None if this column gives no sure order."""
    picked, name = bool(chosen("order", [column], reading)), plain(column)
    keys, sure = _numbers(values), True
    if name in _TIMES and not picked:
        # A small number under "time" is a duration.
        keys = [key if key is not None and key >= 1e8 else None for key in keys]
    if None in keys and (picked or name in _TIMES):
        keys, sure = _moments(values)
    known = [key for key in keys if key is not None]
    if len(known) < len(keys):
        if picked or (name in _COUNTERS and not _rises(known)):
            place = keys.index(None)
            problem = f"the {shown(column)} value {shown(values[place])} gives no order"
            fix = "Write a number, a time such as 14:05:00, or a date such as 2024-12-31 14:05." + reading.other_fix
            raise reading.error(problem, f"{draft.unit} {draft.rows[place].number}", fix)
        return None
    if name in _SERIALS:
        sure = max(known) - min(known) + 1 == len(set(known)) == len(known)
    if not (picked or sure or _rises(known)):
        what = f"conversations kept in the file's order, not that of {shown(column)} (--column order=NAME sorts)"
        reading.note(what, f"{draft.unit} {draft.rows[0].number}")
        return None
    return known


def _refuse_restarts(draft: Draft, column: str, keys: list[float], reading: Reading) -> None:
    """A counter that starts again means two conversations under one id, which sorting would shuffle together."""
    seen, previous = set(), None
    for key, row in zip(keys, draft.rows, strict=True):
        if (key, row.speaker) in seen and key != previous:
            raise reading.error(
                f"{shown(column)} is {shown(row.metadata[column])} for the second time in one conversation",
                f"{draft.unit} {row.number}",
                "Give each conversation its own id (--column conversation_id=NAME), or keep the file's order with "
                f"--column metadata={column}.{reading.other_fix}",
            )
        seen.add((key, row.speaker))
        previous = key


def _numbers(values: list[str]) -> list[Any]:
    def number(text: str) -> float | None:
        try:
            found = int(text) if text.isdecimal() and len(text) < 30 else float(text.replace(",", "."))
        except ValueError:
            return None
        return found if math.isfinite(found) else None

    return list(map(number, values))


def _moments(values: list[str]) -> tuple[list[Any], bool]:
    """Seconds, and whether their order is sure. Times without a date are not: a conversation may pass midnight.

    01/02/2024 may be either of two days, so such dates are read only if they are all the same.
    """
    clocks = [found for text in values if (found := _CLOCK.fullmatch(text))]
    if len(clocks) == len(values) and len({found["day"] for found in clocks}) == 1:
        return list(map(_seconds, clocks)), clocks[0]["day"] is not None
    return list(map(_iso_seconds, values)), True


def _seconds(clock: re.Match[str]) -> float:
    first, second = int(clock["a"]), int(clock["b"])
    if clock["half"]:
        first = first % 12 + 12 * (clock["half"].lower() == "pm")
    # Captions write 01:02.500 for minutes and seconds.
    whole = first * 60 + second if clock["part"] and not clock["c"] else first * 3600 + second * 60
    return whole + int(clock["c"] or 0) + float((clock["part"] or "0").replace(",", "."))


def _iso_seconds(text: str) -> float | None:
    try:
        moment = datetime.fromisoformat(text)
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    except (ValueError, OverflowError):
        return None
