"""The transcripts that Teams and Otter save as Word or text files. They are typed text, once Teams' cues are joined."""

import re
from collections.abc import Iterator
from itertools import chain, tee

from feedback_model.readers.formats.labels import label_of, looks_like_a_name, only_a_time
from feedback_model.readers.formats.typed import Lines
from feedback_model.readers.reading import Reading

_SIGNS = {
    "an Otter transcript": re.compile(r"otter\.ai\b|^(?:Unknown Speaker|Speaker \d+)  \d+:\d\d", re.MULTILINE),
    "a Teams transcript": re.compile(r" (?:started|stopped) transcription\W*$|^\d+:\d+:\d+\.\d+ --> ", re.MULTILINE),
}


def service_of(text: str) -> str | None:
    return next((name for name, sign in _SIGNS.items() if sign.search(text)), None)


def has_cues(text: str) -> bool:
    return any(map(_is_range, text.split("\n", 20)[:20]))


def with_cues_joined(lines: Lines, reading: Reading) -> Iterator[tuple[int, str]]:
    """Teams used to give a time range, a name and the text a line each. The first two become one, `time Name:`."""
    written = ((number, line) for number, line in lines if line.strip())
    current, second, third = tee(chain(written, [(0, "")] * 2), 3)
    next(second), next(third), next(third)
    joined = False
    for (number, line), (_, name), (_, text) in zip(current, second, third, strict=False):
        if joined:
            joined = False
        elif _is_range(line) and text and not _is_range(text) and _is_name(name.strip(), reading):
            joined = True
            yield number, f"{line.strip()} {name.strip()}:"
        else:
            yield number, line


def _is_range(line: str) -> bool:
    return "-->" in line and bool(only_a_time(line))


def _is_name(line: str, reading: Reading) -> bool:
    if label_of(line, reading.roles):
        return False
    return bool(reading.roles.of(line)) or (looks_like_a_name(line) and not line.endswith((".", "?", "!", ",")))
