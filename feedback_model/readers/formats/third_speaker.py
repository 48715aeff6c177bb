"""Tell a third speaker in typed text from a heading or a sentence with a colon."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from feedback_model.readers.formats.labels import Label, has_colon, is_surely_a_speaker, label_of, looks_like_a_name
from feedback_model.readers.reading import Reading
from feedback_model.readers.speakers import NOT_A_TURN
from feedback_model.readers.values import plain

_MOST_HEADINGS = 3
_PEOPLE = ("mother", "father", "mum", "mom", "dad", "parent", "partner", "wife", "husband", "son", "daughter")
_CONTACT = re.compile(r"\s*+(?:(?:call|text) )?(?:[+(]?\d[\d ()-]{2,20}|(?:https?://|www\.)\S++)\.?", re.I)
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


def _is_a_person(label: str, reading: Reading) -> bool:
    """Whether a label is somebody's however it is cased, as "Client's mother", "co-therapist" and "sam_99" are."""
    last = label.replace("-", " ").split()[-1]
    is_account = label == last and any(map(str.isdecimal, label))
    return is_account or last.lower() in _PEOPLE or speaks(last, reading)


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
    people = {name for name in names if _is_a_person(name, reading)}
    untimed = people.union(filter(_is_cased_like_a_name, names))
    if len(strangers - untimed) > _MOST_HEADINGS:
        untimed = set()
    looks: set[_Look] = set()
    candidates: set[tuple[str, _Look]] = set()
    # The line before, and the stranger on it, who counts if a turn or the end comes next.
    previous, waiting, follows_a_turn = "", None, False
    for line in filter(None, map(str.strip, lines)):
        label = label_of(line, reading.roles, style)
        is_turn = bool(label and speaks(label.name, reading))
        if label and is_turn:
            looks.add(_look(label, line))
            candidates.update(filter(None, [waiting]))
        waiting = None
        if label and label.name in strangers and is_surely_a_speaker(label):
            candidates.add((label.name, _look(label, line)))
        elif label and label.name in untimed and not previous.endswith(":") and not _gives_a_number(label, line):
            if follows_a_turn:
                candidates.add((label.name, _look(label, line)))
            elif not has_colon(previous):
                waiting = label.name, _look(label, line)
        # Where labels have a line of their own, the turn's first line comes next.
        previous, follows_a_turn = line, is_turn or (follows_a_turn and previous.endswith(":") and " " not in previous)
    candidates.update(filter(None, [waiting]))
    return {
        name
        for name, look in candidates
        if look in looks or (name in people and look._replace(is_lower_case=False) in looks)
    }


def _gives_a_number(label: Label, line: str) -> bool:
    """As in "Samaritans: 116 123"."""
    return bool(_CONTACT.fullmatch(line, label.end))
