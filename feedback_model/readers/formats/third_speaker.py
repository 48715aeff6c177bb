"""Tell a third speaker in typed text from a heading or a sentence with a colon."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from feedback_model.readers.formats.labels import Label, has_colon, label_of, looks_like_a_name
from feedback_model.readers.reading import Reading
from feedback_model.readers.speakers import NOT_A_TURN
from feedback_model.readers.values import plain

_MOST_HEADINGS = 3
_PARTICLES = ("al", "bin", "da", "de", "del", "den", "der", "di", "la", "le", "van", "von")


class _Look(NamedTuple):
    """How a label is written."""

    decoration: str
    is_timed: bool
    is_lower_case: bool
    has_own_line: bool


def _look(label: Label, line: str) -> _Look:
    if label.time:
        return _Look("", True, False, False)
    return _Look(re.sub(r"\d+", "", label.lead), False, label.name.islower(), not line[label.end :].strip())


def _is_cased_like_a_name(label: str) -> bool:
    """As "Sam McKay" or "sam" are, and "Bottom line" is not."""
    words = label.partition("(")[0].split()
    return len({word.islower() for word in words if word[0].isalpha() and word not in _PARTICLES}) < 2


def speaks(label: str, reading: Reading) -> bool:
    """A line that starts with "Tool:" or "Observation:" is more likely a heading than a turn."""
    role = reading.roles.of(label)
    return plain(label) == "system" or bool(reading.roles.given(label)) if role == NOT_A_TURN else bool(role)


def third_speakers(lines: Iterable[str], style: int, strangers: set[str], reading: Reading) -> set[str]:
    """Those of the labels without a role that are written like the two speakers', and stand where a turn would.

    That is with a time of their own, or next to a turn and after no line that announces a list. Where the replies are
    full of headings, only a time tells.
    """
    names = set(filter(looks_like_a_name, strangers))
    untimed = set(filter(_is_cased_like_a_name, names))
    if len(strangers - untimed) > _MOST_HEADINGS:
        untimed = set()
    looks: set[_Look] = set()
    candidates: set[tuple[str, _Look]] = set()
    # The line before, and the stranger on it, who counts if a turn or the end comes next.
    previous, waiting, follows_a_turn = "", None, False
    for line in filter(None, map(str.strip, lines if names else ())):
        label = label_of(line, reading.roles, style)
        is_turn = bool(label and speaks(label.name, reading))
        if label and is_turn:
            looks.add(_look(label, line))
            candidates.update(filter(None, [waiting]))
        waiting = None
        if label and label.time and label.name in names:
            candidates.add((label.name, _look(label, line)))
        elif label and label.name in untimed and not previous.endswith(":"):
            if follows_a_turn:
                candidates.add((label.name, _look(label, line)))
            elif not has_colon(previous):
                waiting = label.name, _look(label, line)
        # Where labels have a line of their own, the turn's first line comes next.
        previous, follows_a_turn = line, is_turn or (follows_a_turn and previous.endswith(":") and " " not in previous)
    candidates.update(filter(None, [waiting]))
    return {name for name, look in candidates if look in looks}
